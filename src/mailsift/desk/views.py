"""What a desk shows."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from mailsift.errors import SourceError, TryAgainError
from mailsift.learning.teaching import Lesson
from mailsift.live.correcting import Errand
from mailsift.mail.display import Display
from mailsift.mail.message import Message
from mailsift.results import Estimate, Group, Result, Section, Thread
from mailsift.sources.roles import Role
from mailsift.store.journal import Run
from mailsift.store.lookups import Dealings, Sender
from mailsift.store.surveys import Counts

PAGE = 30


class NotReadyError(TryAgainError):
    def __init__(self) -> None:
        super().__init__("mailsift is still learning; try again in a moment")


class UnknownMessageError(SourceError):
    def __init__(self) -> None:
        super().__init__("mailsift does not know this message")


class Progress(NamedTuple):
    doing: str
    done: int
    total: int | None


@dataclass
class Listing:
    """The Inbox, as one round of learning left it."""

    since: float  # it knows of all that was taught before this time
    threads: dict[Section, list[Thread]]
    left_out: int
    counts: Counts
    roles: dict[str, Role]  # of the mailbox's folders, by path
    listed_roles: set[Role]  # of the copies that it lists


class Corner(NamedTuple):
    """One of the four groups that a label and a score make."""

    is_filed_as_spam: bool
    looks_like_spam: bool
    size: int
    sureness: list[float]  # of a sample, from 0 for a score of a half to 1


class Period(NamedTuple):
    start: int
    good: int
    spam: int


@dataclass
class Survey:
    """What takes a look at all the mail in the home."""

    groups: list[Group]
    corners: list[Corner]
    senders: list[Sender]
    priorities: list[float]  # of recent good mail
    important_above: float
    periods: list[Period]
    period_days: int
    estimates: dict[str, Estimate]


class Moving(StrEnum):
    NO = "no"  # there was nothing to move
    IMPOSSIBLE = "impossible"  # in this kind of mailbox
    NO_JUNK = "no-junk"
    WAITING = "waiting"
    DONE = "done"
    FAILED = "failed"


@dataclass
class Correction:
    number: int
    lesson: Lesson
    errand: Errand
    moving: Moving = Moving.NO
    is_undone: bool = False
    cause: str = ""  # of the last failure to move

    @property
    def ids(self) -> list[str]:
        return list(self.errand.before)


class Found(NamedTuple):
    """A message, wherever it lies."""

    result: Result
    message: Message
    role: Role | None  # None if the mailbox no longer holds it


class Absence(StrEnum):
    """Why only the ledger's extract can be shown."""

    FETCHING = "fetching"
    GONE = "gone"
    UNREADABLE = "unreadable"


class Original(NamedTuple):
    display: Display | None
    absence: Absence | None = None
    cause: str = ""


@dataclass
class Reading:
    found: Found
    original: Original
    is_sent: bool
    spam_reasons: list[str]
    priority_reasons: list[str]
    dealings: Dealings | None  # with its sender; None for the owner, or if it has none
    written_to: int
    earlier: list[Message] = field(default_factory=list)  # in its thread
    later: list[Message] = field(default_factory=list)
    left_out: int = 0


class Moved(NamedTuple):
    run: Run
    samples: list[Result]
