"""The one form of a message that the ledger keeps and every method sees."""

from dataclasses import dataclass
from typing import NamedTuple


class Image(NamedTuple):
    width: int  # 0 if it cannot be read
    height: int
    size: int  # in bytes
    traits: str  # its format, and marks of the program that wrote it


@dataclass(slots=True, kw_only=True)
class Envelope:
    """Who, when and what about: enough to list a message and to thread it."""

    id: str
    message_id: str | None
    sender: str
    sender_name: str
    reply_to: str
    to: list[str]
    cc: list[str]  # and Bcc, in sent mail
    subject: str
    date: str | None  # ISO 8601, in the sender's time zone
    arrival: int | None  # seconds since 1970; None where no time is believable
    references: list[str]  # Message-IDs, the direct parent last
    automatic: bool  # sent by a program, such as an absence notice

    @property
    def recipients(self) -> list[str]:
        return self.to + self.cc


@dataclass(slots=True, kw_only=True)
class Message(Envelope):
    """An envelope with a bounded extract of the content."""

    headers: list[tuple[str, str]]  # lower-case name, value
    text: str
    links: list[tuple[str, str]]  # target, the text shown for it
    parts: list[tuple[str, str]]  # content type, file name
    images: list[Image]
    hidden_characters: int  # of text that its HTML does not show
    # By `filter` or `serve`. It is no part of the extract, so no method can learn from it.
    is_marked_as_spam: bool = False
