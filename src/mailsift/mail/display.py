"""The whole of a message, as a person would see it: its texts and its files."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from email.errors import MessageError
from email.message import Message as Part
from typing import NamedTuple

from mailsift.errors import NotMailError
from mailsift.mail import limits, mending
from mailsift.mail.body import _META_CHARSET, _content, _file_name, _parameter
from mailsift.mail.charsets import codec_for, decode
from mailsift.mail.mime import mime_tree


class Text(NamedTuple):
    content: str
    is_html: bool


class Attachment(NamedTuple):
    name: str
    content_type: str
    content_id: str  # by which the HTML may show it
    data: bytes


@dataclass
class Display:
    texts: list[Text] = field(default_factory=list)
    attachments: list[Attachment] = field(default_factory=list)

    @property
    def has_html(self) -> bool:
        return any(text.is_html for text in self.texts)


def display_of(raw: bytes) -> Display:
    limits.check_size(len(raw))
    head, content = mending.head_and_body(mending.normalised(raw))
    try:
        pieces = list(_pieces(mime_tree(head + b"\n\n" + content)))
    except (ValueError, TypeError, LookupError, MessageError) as error:
        raise NotMailError(f"its MIME structure is broken ({error})") from error
    texts = [piece for piece in pieces if isinstance(piece, Text)]
    return Display(texts, [piece for piece in pieces if isinstance(piece, Attachment)])


def _pieces(part: Part) -> Iterator[Text | Attachment]:
    if not part.is_multipart():
        yield from _leaf(part)
        return
    children = [child for child in part.get_payload() if isinstance(child, Part)]
    if part.get_content_type() == "message/rfc822" and children:
        whole = children[0].as_string().encode("utf-8", "surrogateescape")
        yield Attachment(_file_name(part, None) or "message.eml", "message/rfc822", "", whole)
        if part.get_content_disposition() == "attachment":
            return
    groups = [list(_pieces(child)) for child in children]
    with_text = [group for group in groups if any(isinstance(piece, Text) for piece in group)]
    # Of alternatives, the last one's text is shown, which is also the one that the filter reads.
    is_choice = part.get_content_subtype() == "alternative"
    for group in groups:
        is_shown = not is_choice or (with_text and group is with_text[-1])
        yield from (piece for piece in group if is_shown or isinstance(piece, Attachment))


def _leaf(part: Part) -> Iterator[Text | Attachment]:
    kind, name, data = part.get_content_type(), _file_name(part, None), _content(part)
    is_text = kind.startswith(("text/", "multipart/")) and kind != "text/calendar"
    if not is_text or part.get_content_disposition() == "attachment":
        yield Attachment(name, kind, str(part.get("content-id", "")).strip(" <>"), data)
    elif data.strip():
        meta = _META_CHARSET.search(data, 0, 2048) if kind == "text/html" else None
        label = _parameter(part, "charset") or (meta[1].decode() if meta else None)
        yield Text(decode(data, codec_for(data, label)), kind == "text/html")
