"""The text and links of a MIME tree."""

import re
from dataclasses import dataclass, field

from mailsift.mail.charsets import codec_for, decode
from mailsift.mail.html import read_html
from mailsift.mail.mime import Part

# The extract ends long before this, even in HTML with pictures written into it.
_MOST_BYTES = 20_000_000
_LEAST_COST = 20_000  # of a part, in bytes: finding its charset takes as long as reading so many
# Found by its `://`, since a search for letters of either case is slow.
_URL = re.compile(
    r"://(?:(?<=((?i:http))://)|(?<=((?i:https))://))([^\s<>\"'()\[\]\u3000-\u303f\uff00-\uffef]+)"
)
_META_CHARSET = re.compile(rb"<meta[^<>]{0,200}charset=[\"']?([\w-]+)", re.IGNORECASE)


@dataclass(slots=True)
class Body:
    texts: list[str] = field(default_factory=list)
    links: list[tuple[str, str]] = field(default_factory=list)
    codec: str | None = None  # of the first text
    hidden_characters: int = 0
    bytes_left: int = _MOST_BYTES


def read_body(root: Part) -> Body:
    body = Body()
    _read_part(root, body)
    return body


def text_of(part: Part, most: int | None = None) -> tuple[str, str]:
    """With the codec that it is in."""
    data, label = part.decoded(most), part.parameter("charset")
    if not label and part.kind == "text/html" and (meta := _META_CHARSET.search(data, 0, 2048)):
        label = meta[1].decode()
    codec = codec_for(data, label)
    return decode(data, codec), codec


def _read_part(part: Part, body: Body) -> None:
    if not part.children and part.is_text:
        _read_text(part, body)
    alternatives, texts_before = part.kind == "multipart/alternative", len(body.texts)
    # A client shows the last alternative, and spam puts innocent words in the others.
    for child in reversed(part.children) if alternatives else part.children:
        if alternatives and len(body.texts) > texts_before:
            break
        _read_part(child, body)


def _read_text(part: Part, body: Body) -> None:
    if body.bytes_left <= 0 or (body.texts and part.is_attachment):
        return
    text, codec = text_of(part, body.bytes_left)
    body.bytes_left -= max(len(part.content), _LEAST_COST)
    body.codec = body.codec or codec
    if part.kind == "text/html":
        text, links, hidden = read_html(text)
        body.hidden_characters += hidden
    else:
        text = text.replace("\r\n", "\n") if "\r" in text else text
        links = [(f"{a}{b}://{rest}".rstrip(".,;:!?"), "") for a, b, rest in _URL.findall(text)]
    body.links += links
    if text := text.strip():
        body.texts.append(text)
