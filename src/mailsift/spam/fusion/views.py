"""A message as four views, each of which has a learner of its own."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from mailsift.arrays import Indices, Mask
from mailsift.mail.authentication import Proof, proof_of
from mailsift.mail.hashed import HashedRows, Passage
from mailsift.mail.links import misleading_link
from mailsift.mail.message import Image, Message
from mailsift.mail.subjects import without_verdict_tag

VIEWS = ("text", "headers", "structure", "images")
TEXT, IMAGES = VIEWS.index("text"), VIEWS.index("images")

# The end holds footers, and the spam that follows innocent padding.
_HEAD_CHARACTERS, _TAIL_CHARACTERS = 2200, 800
_CAPTION_CHARACTERS = 200
_RECIPIENTS = 3
_LINKS = 8
_LINK_CHARACTERS = 80
# More than a newsletter's hidden preview line.
_MUCH_HIDDEN_TEXT = 300
_QUEUE_ID = re.compile(r" id \S+")
_RUN = re.compile(r"a+(?=a)|u+(?=u)|n+(?=n)")
_SHAPES = str.maketrans(
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", "a" * 26 + "u" * 26 + "n" * 10
)


@dataclass(frozen=True)
class Views:
    rows: HashedRows  # one for each view of each message
    has_misleading_link: Mask
    pictures: Indices  # tells the images apart, where they are all that a message says

    @classmethod
    def of(cls, messages: Iterable[Message]) -> Self:
        misleading: list[bool] = []
        pictures: list[int] = []

        def rows() -> Iterator[list[Passage]]:
            for message in messages:
                misleading.append(misleading_link(message.links) is not None)
                is_wordless = len(message.text) < _CAPTION_CHARACTERS
                pictures.append(sum(image.size for image in message.images) * is_wordless)
                yield from passages(message)

        return cls(HashedRows.of(rows()), np.array(misleading, bool), np.array(pictures, np.intp))

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        misleading, pictures = [np.zeros(0, bool)], [np.zeros(0, np.intp)]

        def rows() -> Iterator[HashedRows]:
            for part in parts:
                misleading.append(part.has_misleading_link)
                pictures.append(part.pictures)
                yield part.rows

        return cls(HashedRows.joined(rows()), np.concatenate(misleading), np.concatenate(pictures))

    def __len__(self) -> int:
        return len(self.has_misleading_link)

    def __getitem__(self, messages: Indices | slice) -> Self:
        starts, ends = (
            edges.reshape(-1, len(VIEWS))[messages].ravel()
            for edges in (self.rows.starts, self.rows.ends)
        )
        return type(self)(
            HashedRows(self.rows.terms, starts, ends),
            self.has_misleading_link[messages],
            self.pictures[messages],
        )

    @property
    def texts(self) -> HashedRows:
        return self.rows[TEXT :: len(VIEWS)]


def passages(message: Message) -> list[list[Passage]]:
    """For each view. A field's name is shown to the user as a reason."""
    subject, text = without_verdict_tag(message.subject), message.text
    prose = [
        Passage("subject", subject, is_prose=True),
        Passage("text", f"{subject} {text[:_HEAD_CHARACTERS]}", is_prose=True),
        Passage("text", text[_HEAD_CHARACTERS:][-_TAIL_CHARACTERS:], is_prose=True),
    ]
    images = (fact for image in message.images for fact in _image_facts(image))
    facts = (_headers(message), _structure(message), images)
    return [prose, *([Passage(field, text) for field, text in view if text] for view in facts)]


def _headers(message: Message) -> Iterator[tuple[str, str]]:
    if message.sender:
        # A forged name must not borrow its bearer's standing.
        if proof_of(message.headers, message.sender) is not Proof.FORGED:
            yield "From", f"{message.sender_name} {message.sender}"
        yield "number of recipients", _bracket(len(message.recipients))
        yield "a reply", "yes" if message.references else "no"
        yield "replies go elsewhere", "no" if message.reply_to in ("", message.sender) else "yes"
    yield "Reply-To", "" if message.reply_to == message.sender else message.reply_to
    yield "To", " ".join(message.recipients[:_RECIPIENTS])
    yield "time zone", (message.date or "")[len("2000-01-01T00:00:00") :]
    local, at, host = (message.message_id or "").partition("@")
    yield "form of Message-ID", _RUN.sub("", local.translate(_SHAPES)) + at + host
    for name, value in message.headers:
        if name == "received":  # without its date: new is not spam
            yield "relay", _QUEUE_ID.sub("", value.rpartition(";")[0] or value)
        elif not name.startswith("content-"):  # which say how the message was saved
            yield name.title(), value


def _structure(message: Message) -> Iterator[tuple[str, str]]:
    if message.parts != [("text/plain", "")]:
        yield from (("part", f"{kind} {name}".strip()) for kind, name in message.parts)
    yield from (("link", target[:_LINK_CHARACTERS]) for target, _ in message.links[:_LINKS])
    if misleading_link(message.links):
        yield "misleading link", "yes"
    if message.hidden_characters > _MUCH_HIDDEN_TEXT:
        yield "hidden text", "much"


def _image_facts(image: Image) -> Iterator[tuple[str, str]]:
    yield "image format", image.traits
    yield "image size in bytes", _bracket(image.size)
    if pixels := image.width * image.height:
        yield "image width", _bracket(image.width)
        yield "image height", _bracket(image.height)
        yield "image width in % of height", _bracket(100 * image.width / image.height, steps=4)
        # Drawn text compresses far better than a photograph.
        yield "image bytes in 1,000 pixels", _bracket(1000 * image.size / pixels)


@lru_cache(maxsize=256)
def _bracket(number: float, steps: int = 2) -> str:
    """A round number near this one, with so many steps to each doubling."""
    return str(round(2 ** (round(steps * math.log2(number)) / steps))) if number else "0"
