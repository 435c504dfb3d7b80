"""Copies to messages. One that cannot be read is named, and the rest go on."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence, Sized
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TypeAlias, TypeVar

from mailsift.errors import NotMailError, cause
from mailsift.imap.folder import ImapCopy
from mailsift.mail.message import Message
from mailsift.mail.parse import parse
from mailsift.reporting import Reporter
from mailsift.sources.folder import Copy, Folder
from mailsift.sources.roles import Role
from mailsift.workers import Crew

T = TypeVar("T")
Read: TypeAlias = tuple[Copy, Message]

_BATCH_MESSAGES, _BATCH_BYTES = 300, 4_000_000


class Batch:
    """Messages that have just been read, with their copies."""

    def __init__(self, read: Iterable[Read]) -> None:
        self.by_id = {message.id: (copy, message) for copy, message in read}

    def message(self, id: str) -> Message:
        return self.by_id[id][1]

    def originals(self, ids: Collection[str]) -> Iterator[tuple[str, bytes]]:
        for id in ids:
            with suppress(OSError, NotMailError):  # it has gone since
                yield id, self.by_id[id][0].read()


class Reader:
    def __init__(self, reporter: Reporter) -> None:
        self._reporter, self.notice = reporter, reporter.notice
        self.failures = 0
        self.broken_folders: set[str] = set()

    def stamp(self, folder: Folder) -> str | None:
        try:
            return folder.stamp()
        except OSError as error:
            self.broken_folders.add(folder.path)
            self._skip(folder.path, error)
            return None

    def copies(self, folder: Folder) -> Iterator[Copy]:
        try:
            copies = folder.copies()
            total = len(copies) if isinstance(copies, Sized) else None
            yield from self._reporter.track(copies, f"Reading {folder.path}", total)
        except OSError as error:
            self.broken_folders.add(folder.path)
            self._skip(folder.path, error)

    def original(self, copy: Copy) -> bytes | None:
        try:
            return copy.read()
        except (OSError, NotMailError) as error:
            self._skip(copy.location, error)
            return None

    def messages(self, folders: Sequence[Folder]) -> Iterator[Read]:
        """One at a time, in this process."""
        for folder in folders:
            for copy in self.copies(folder):
                try:
                    message = _parsed(copy)
                except (OSError, NotMailError) as error:
                    self._skip(copy.location, error)
                else:
                    yield copy, message

    def in_batches(
        self, copies: Iterable[Copy], work: Callable[[list[Read]], T], crew: Crew
    ) -> Iterator[tuple[list[Copy], T]]:
        """The copies that are mail, and what `work` makes of their messages on any core."""
        jobs = ((batch, batch) for batch in self._loaded(copies))
        for batch, (refusals, outcome) in crew.map(partial(_worked, work), jobs):
            for place, error in refusals.items():
                self._skip(batch[place].location, error)
            yield [copy for place, copy in enumerate(batch) if place not in refusals], outcome

    def _loaded(self, copies: Iterable[Copy]) -> Iterator[list[Copy]]:
        """With their bytes inside, so that they can be sent."""
        batch, size = list[Copy](), 0
        for copy in copies:
            if (raw := self.original(copy)) is not None:
                batch.append(replace(copy, read=partial(bytes, raw)))
                size += len(raw)
            if len(batch) == _BATCH_MESSAGES or size > _BATCH_BYTES:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def _skip(self, location: str, error: Exception) -> None:
        self.failures += 1
        self._reporter.notice(f"skipped {location}: {cause(error)}")


def _parsed(copy: Copy) -> Message:
    # Copying mail to a new server can restamp it. The owner's own Date is to be believed.
    is_delivered = isinstance(copy, ImapCopy) and copy.role is not Role.SENT
    return parse(copy.read(), copy.filed, copy.filed if is_delivered else None)


def _worked(
    work: Callable[[list[Read]], T], batch: list[Copy]
) -> tuple[dict[int, NotMailError], T]:
    read, refusals = [], {}
    for place, copy in enumerate(batch):
        try:
            read.append((copy, _parsed(copy)))
        except NotMailError as error:
            refusals[place] = error
    return refusals, work(read)
