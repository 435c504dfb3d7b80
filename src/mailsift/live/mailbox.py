"""What a mailbox offers to those who watch it and change it."""

import time
from collections.abc import Collection, Mapping, Sequence
from enum import StrEnum
from threading import Event
from typing import Protocol, TypeAlias, runtime_checkable

from mailsift.sources.folder import Copy, Flags, Folder

Locations: TypeAlias = Mapping[str, str]  # of some copies, by key
# Where copies have got to, by their old keys, if a mailbox can tell without a look.
Arrived: TypeAlias = Mapping[str, Copy]

# Mail with one of these is never moved to Junk. With our keyword, it has been taken out of there.
PROTECTED = Flags.FLAGGED | Flags.ANSWERED | Flags.NOT_JUNK | Flags.SORTED | Flags.DELETED


_POLL_SECONDS = 0.2


class Mark(StrEnum):
    IMPORTANT = "important"
    STAR = "star"


class Mailbox(Protocol):
    """Folders are given by their paths."""

    @property
    def name(self) -> str: ...

    def folders(self) -> Sequence[Folder]: ...

    def read(self, folder: str, key: str, location: str) -> bytes:
        """The whole of a copy. Raises FileNotFoundError if it has gone."""

    def fingerprint(self) -> object:
        """Of the Inbox."""

    def wait(self, seen: object, seconds: float, stop: Event) -> None:
        """Until the fingerprint is no longer `seen`."""

    def close(self) -> None: ...


@runtime_checkable
class LiveMailbox(Mailbox, Protocol):
    """One that can be changed. A copy that has changed or gone is passed over."""

    def move(self, folder: str, copies: Locations, target: str) -> Arrived:
        """Moves them; or only copies them, which `Copying.remove` completes."""

    def send_to_junk(self, folder: str, copies: Locations, junk: str) -> None:
        """The same on our own verdict, so that what is protected stays."""

    def bring_back(self, junk: str, copies: Mapping[str, tuple[str, str]], folder: str) -> Arrived:
        """The same. Each key has its copy's location, and the one that it had in `folder`."""

    def can_mark(self, folder: str) -> bool: ...

    def mark(self, folder: str, copies: Locations, mark: Mark, *, on: bool) -> None: ...


@runtime_checkable
class Copying(Protocol):
    """A mailbox where a move can take two steps."""

    def remove(self, folder: str, keys: Collection[str]) -> bool:
        """False if they could only be marked as deleted."""

    def restore(self, folder: str, keys: Collection[str]) -> None:
        """Takes away what a move, or the start of one, left on them."""


def poll(mailbox: Mailbox, seen: object, seconds: float, stop: Event) -> None:
    """`wait`, for a mailbox whose fingerprint is cheap."""
    end = time.monotonic() + seconds
    while mailbox.fingerprint() == seen and time.monotonic() < end:
        if stop.wait(_POLL_SECONDS):
            return
