"""A message cut into its MIME parts, by searching for boundaries.

The standard parser walks every line of every attachment, and takes several times as long.
"""

import binascii
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import count
from typing import TypeAlias

from mailsift.errors import NotMailError
from mailsift.mail import limits
from mailsift.mail.charsets import codec_for, decode
from mailsift.mail.headers import (
    decode_base64,
    decode_words,
    fields_of,
    original_bytes,
    unfolded,
)
from mailsift.mail.mending import looks_like_mail, normalised, with_regular_head

# With RFC 2231's charset, language and bytes as Latin-1, where a value has them.
Parameters: TypeAlias = dict[str, str | tuple[str | None, str | None, str]]

_LONGEST_PARAMETERS = 4096
_PARAMETER = re.compile(r'[;\s]([^\s=;"]++)\s*+=\s*+(?:"((?:\\.|[^"\\])*+)"|([^;]*+))')
_ESCAPED = re.compile(r'\\([\\"])')
_PART_HEAD = re.compile(rb"(?:(?:[!-9;-~]*+:|[ \t]|From )[^\n]*+\n?)*+")
_AFTER_BOUNDARY = re.compile(rb"(--)?[ \t]*+(?=\n|\Z)")
_BASE64_LINES = re.compile(rb"\s*+(?:[A-Za-z0-9+/=]++\s*+(?:(?<=\n)|\Z))*+")
# Lines that only start like a boundary are no parts, so the limit on those does not bound them.
_MOST_BOUNDARY_LINES = 500_000


class Part:
    __slots__ = ("children", "content", "fields", "head", "kind", "parameters")

    def __init__(self, head: bytes, content: memoryview, default_kind: str = "text/plain") -> None:
        self.head, self.fields = head, fields_of(head)
        self.content = content  # still in its transfer encoding
        self.children: list[Part] = []
        kind, self.parameters = _with_parameters(self.field("content-type") or default_kind)
        self.kind = kind if kind.count("/") == 1 else "text/plain"

    def field(self, name: str) -> str:
        return self.fields[name][0][:_LONGEST_PARAMETERS] if name in self.fields else ""

    def parameter(self, name: str) -> str:
        """Of its Content-Type."""
        value = self.parameters.get(name, "")
        return value if isinstance(value, str) else value[2]

    def walk(self) -> Iterator["Part"]:
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def is_text(self) -> bool:
        """A multipart without parts is one whose boundary never came: its content is the text."""
        return self.kind.startswith(("text/", "multipart/")) and self.kind != "text/calendar"

    @property
    def is_attachment(self) -> bool:
        return _with_parameters(self.field("content-disposition"))[0] == "attachment"

    def file_name(self, body_codec: str | None) -> str:
        disposition = _with_parameters(self.field("content-disposition"))[1]
        name = disposition.get("filename") or self.parameters.get("name", "")
        if isinstance(name, tuple):
            data = name[2].encode("latin-1", "surrogateescape")
            return decode(data, codec_for(data, name[0]))
        return name and decode_words(unfolded(name, body_codec))

    def decoded(self, most: int | None = None) -> bytes:
        """The content, or what the `most` bytes at its start hold."""
        data, encoding = bytes(self.content[:most]), self.field("content-transfer-encoding").lower()
        if "quoted-printable" in encoding:
            return binascii.a2b_qp(data)
        if "base64" in encoding and (encoded := _BASE64_LINES.match(data)):
            # Mailing lists add a plain footer below encoded text.
            return decode_base64(encoded[0]) + data[encoded.end() :]
        return data


def mime_tree(raw: bytes) -> Part:
    limits.check_size(len(raw))
    mail = normalised(raw)
    if not looks_like_mail(mail):
        raise NotMailError("it has no mail header" if mail else "it is empty")
    mail, end = with_regular_head(mail)
    root = Part(mail[:end], memoryview(mail)[end + 1 :])
    if not root.kind.startswith("text/"):
        _Cutter(mail).cut(root, end + 1, len(mail), 1)
    return root


class _Cutter:
    def __init__(self, mail: bytes) -> None:
        self._mail, self._numbers, self._lines = mail, count(1), iter(range(_MOST_BOUNDARY_LINES))

    def cut(self, parent: Part, start: int, end: int, depth: int) -> None:
        default_kind = "message/rfc822" if parent.kind == "multipart/digest" else "text/plain"
        for first, last in self._spans(parent, start, end):
            limits.check_parts(next(self._numbers))
            limits.check_nesting(depth)
            found = _PART_HEAD.match(self._mail, first, min(last, first + limits.HEADER_BYTES))
            head = found[0] if found else b""
            inside = first + len(head) + self._mail.startswith(b"\n", first + len(head), last)
            child = Part(head, memoryview(self._mail)[inside:last], default_kind)
            parent.children.append(child)
            self.cut(child, inside, last, depth + 1)

    def _spans(self, parent: Part, start: int, end: int) -> Iterator[tuple[int, int]]:
        if parent.kind.startswith("message/") and parent.kind != "message/delivery-status":
            yield start, end
        elif parent.kind.startswith("multipart/") and "boundary" in parent.parameters:
            line = b"\n--" + original_bytes(parent.parameter("boundary").rstrip())
            yield from self._between(line, start - 1, end)

    def _between(self, line: bytes, at: int, end: int) -> Iterator[tuple[int, int]]:
        opened = None
        while (found := self._mail.find(line, at, end)) >= 0 and next(self._lines, -1) >= 0:
            at = found + len(line)
            if rest := _AFTER_BOUNDARY.match(self._mail, at, end):
                if opened is not None and opened <= found:  # or the line is only repeated
                    yield opened, found
                if rest[1]:
                    return
                opened = min(rest.end() + 1, end)
        if opened is not None:  # the closing line is missing
            yield opened, end


@lru_cache(maxsize=256)
def _with_parameters(value: str) -> tuple[str, Parameters]:
    pairs = [
        (name.lower(), _ESCAPED.sub(r"\1", quoted) if "\\" in quoted else quoted or bare.strip())
        for name, quoted, bare in _PARAMETER.findall(value)
    ]
    parameters: Parameters = dict(reversed(pairs))
    if any("*" in name for name in parameters):
        parameters = _extended(pairs) | parameters
    return value.partition(";")[0].strip().lower(), parameters


def _extended(pairs: list[tuple[str, str]]) -> Parameters:
    from email.utils import decode_params, unquote  # late: little mail follows RFC 2231

    try:
        decoded = decode_params([("", ""), *pairs])[1:]
    except (TypeError, ValueError):  # it cannot sort `name*=` beside `name*0=`
        return {}
    return {
        name: unquote(value) if isinstance(value, str) else (*value[:2], unquote(value[2]))
        for name, value in decoded
    }
