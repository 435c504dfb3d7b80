"""The whole of a message, as a person would see it: its texts and its files."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from mailsift.mail.body import text_of
from mailsift.mail.mime import Part, mime_tree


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
    texts: list[Text]
    attachments: list[Attachment]


def display_of(raw: bytes) -> Display:
    pieces = list(_pieces(mime_tree(raw)))
    texts = [piece for piece in pieces if isinstance(piece, Text)]
    return Display(texts, [piece for piece in pieces if isinstance(piece, Attachment)])


def _pieces(part: Part) -> Iterator[Text | Attachment]:
    if not part.is_text or (part.is_attachment and not part.children):
        name = part.file_name(None) or "message.eml" * (part.kind == "message/rfc822")
        yield Attachment(name, part.kind, part.field("content-id").strip("<> \t\n"), part.decoded())
        if part.is_attachment:
            return
    elif not part.children and (text := text_of(part)[0]).strip():
        yield Text(text, part.kind == "text/html")
    groups = [list(_pieces(child)) for child in part.children]
    with_text = [group for group in groups if any(isinstance(piece, Text) for piece in group)]
    # Of alternatives, the last one's text is shown, which is also the one that the filter reads.
    for group in groups:
        is_shown = part.kind != "multipart/alternative" or (with_text and group is with_text[-1])
        yield from (piece for piece in group if is_shown or isinstance(piece, Attachment))
