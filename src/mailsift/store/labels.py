"""A message's label, named for where it came from. The ledger stores these values."""

from enum import IntFlag, StrEnum


class Handling(IntFlag):
    """What the owner did with a message, besides answering it."""

    NONE = 0
    FLAGGED = 1
    OPENED = 2
    UNOPENED = 4
    FILED = 8
    TRASHED = 16
    DRAFT = 32


class Ours(IntFlag):
    """What mailsift has done to a message, which is no act of the user's."""

    MOVED = 1  # to Junk
    MOVED_BY_ANOTHER = 2  # home
    UNDONE = 4
    MARKED = 8
    STARRED = 16
    STAR_SEEN = 32  # so that its absence means that it was taken off
    LEFT_JUNK = 64  # by whatever means, so we do not put it there; schema.sql sets this
    FILTERED = 128  # called spam at delivery, so a rule may have filed it in Junk


SORTED = int(Ours.MOVED | Ours.MOVED_BY_ANOTHER)  # to Junk, by any home


class Label(StrEnum):
    TAUGHT_SPAM = "taught-spam"
    TAUGHT_GOOD = "taught-good"
    MOVED_TO_JUNK = "moved-to-junk"
    RESCUED = "rescued"
    SENT = "sent"
    ANSWERED = "answered"
    FLAGGED = "flagged"
    IN_JUNK = "in-junk"
    KEPT = "kept"
    UNOPENED = "unopened"
    HAZY = "hazy"
    NONE = "none"

    @property
    def is_spam(self) -> bool:
        return self in _SPAM

    @property
    def is_good(self) -> bool:
        return self in _GOOD

    @property
    def is_certain(self) -> bool:
        """Whether it rests on an act of the user's, rather than on where the message lies."""
        return self not in _UNCERTAIN

    @property
    def weight(self) -> float:
        """How much the message counts in learning."""
        if self is Label.UNOPENED:  # mail that nobody opened hides the most spam
            return 0.3
        return 1.0 if self.is_spam or self.is_good else 0.0


_SPAM = {Label.TAUGHT_SPAM, Label.MOVED_TO_JUNK, Label.IN_JUNK}
_GOOD = set(Label) - _SPAM - {Label.HAZY, Label.NONE}
_UNCERTAIN = {Label.IN_JUNK, Label.KEPT, Label.UNOPENED, Label.HAZY, Label.NONE}
