"""Header values as text."""

import binascii
import re
from typing import TypeAlias

from mailsift.mail.charsets import codec_for, declared_codec, decode, detected_codec

# Values by lower-case name. Their 8-bit bytes stand as surrogates.
Fields: TypeAlias = dict[str, list[str]]

# A longer value is cut. This holds about 2,000 recipients.
MAX_VALUE_CHARACTERS = 65_536

_FIELD = re.compile(r"\n([!-9;-~]++):[ \t]*+([^\n]*+(?:\n[ \t][^\n]*+)*+)")
# Mailers leave a ? unescaped inside a word, and cut a long word off before its closing ?=.
_WORD = (
    r"=\?([^?\s*]{0,40})(?:\*[\w-]{0,40})?\?([BbQq])\?"
    r"((?:[^?=]++|=(?!\?[\w-]{1,40}\?[BbQq]\?)|\?(?!=|$))*+)(?:\?=?)?"
)
_ENCODED_WORD = re.compile(_WORD)
_ENCODED_RUN = re.compile(rf"{_WORD}(?:\s*{_WORD})*")
_NOT_BASE64 = re.sub(rb"[A-Za-z0-9+/=]", b"", bytes(range(256)))
# Mailers declare these for the body by default, so they say nothing of a raw header.
_DEFAULT_CODECS = {None, "utf-8", "cp1252"}


def fields_of(head: bytes) -> Fields:
    fields: Fields = {}
    for name, value in _FIELD.findall("\n" + head.decode("ascii", "surrogateescape")):
        if (name := name.lower()) in fields:
            fields[name].append(value)
        else:
            fields[name] = [value]
    return fields


class Headers:
    """The fields of one header, with raw 8-bit text decoded."""

    __slots__ = ("_body_codec", "_fields")

    def __init__(self, fields: Fields, body_codec: str | None) -> None:
        self._fields, self._body_codec = fields, body_codec

    def all(self, name: str, most: int | None = None) -> list[str]:
        return [unfolded(value, self._body_codec) for value in self._fields.get(name, ())[:most]]

    def first(self, name: str) -> str:
        return unfolded(self._fields[name][0], self._body_codec) if name in self._fields else ""


def original_bytes(value: str) -> bytes:
    return value.encode("utf-8", "surrogateescape")


def unfolded(value: str, body_codec: str | None) -> str:
    """A field's value as one line of text."""
    value = value[:MAX_VALUE_CHARACTERS]
    if not value.isascii() or "\x1b" in value:
        data = original_bytes(value)
        value = decode(data, _raw_codec(data, body_codec))
    return " ".join(value.split())


def _raw_codec(data: bytes, body_codec: str | None) -> str:
    """RFC 6532 makes raw headers UTF-8. Older mailers use the body's charset."""
    if not data.isascii() and data.decode("utf-8", "ignore").encode() == data:
        return "utf-8"
    if body_codec and body_codec not in _DEFAULT_CODECS:
        return body_codec
    return detected_codec(data)


def decode_words(value: str) -> str:
    """Decode RFC 2047 words, also where a mailer has split a character between two."""
    if "=?" not in value:
        return value
    value = _ENCODED_RUN.sub(_decode_run, value)
    if _ENCODED_WORD.match(value):  # a gateway has encoded it a second time
        value = _ENCODED_RUN.sub(_decode_run, value)
    return " ".join(value.split())


def _decode_run(run: re.Match[str]) -> str:
    pieces: list[tuple[str, bytearray]] = []
    for label, encoding, text in _ENCODED_WORD.findall(run[0]):
        if not pieces or pieces[-1][0] != label.lower():
            pieces.append((label.lower(), bytearray()))
        # Some mailers leave 8-bit text in a word, and that has been decoded already.
        data = text.encode(
            "ascii" if text.isascii() else declared_codec(label) or "utf-8", "replace"
        )
        pieces[-1][1].extend(
            decode_base64(data) if encoding in "Bb" else binascii.a2b_qp(data, header=True)
        )
    return "".join(decode(bytes(data), codec_for(bytes(data), label)) for label, data in pieces)


def decode_base64(data: bytes) -> bytes:
    """Decode what can be decoded: padding may be missing or inside, and the end cut off."""
    runs = data.translate(None, _NOT_BASE64).split(b"=")
    return b"".join(
        binascii.a2b_base64((run[:-1] if len(run) % 4 == 1 else run) + b"==") for run in runs if run
    )
