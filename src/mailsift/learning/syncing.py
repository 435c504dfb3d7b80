"""Make the ledger's copies agree with a folder, reading only what is new."""

import os
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from mailsift.batching import batches
from mailsift.imap.folder import FIRST_MESSAGES, ImapCopy, ImapFolder, Memory
from mailsift.learning.reading import Read, Reader
from mailsift.mail.message import Envelope, Message
from mailsift.sources.files import MessageFiles
from mailsift.sources.folder import Copy, Flags, Folder
from mailsift.sources.mbox import Pipe
from mailsift.sources.presence import is_present
from mailsift.sources.roles import Role
from mailsift.store.labels import OUR_VERDICT
from mailsift.store.ledger import Ledger
from mailsift.store.messages import Packed
from mailsift.store.places import CopyRecord, FolderRecord

_GROWTH = 4
# Unread mail that moves this soon after it arrives was moved by a filter, not by the user.
_FILTER_SECONDS = 60


def _is_there(path: str) -> bool:
    """A disk that is not mounted leaves an empty directory."""
    with suppress(OSError), os.scandir(path) as entries:
        return any(entries)
    return is_present(path)


def _has_vanished(copy: CopyRecord, folder: FolderRecord) -> bool:
    """Only a message that is a file of its own can be looked for."""
    return not os.path.exists(copy.location) and (
        folder.path == Pipe.path or os.path.isdir(folder.path)
    )


def take_named_role(folder: Folder, record: FolderRecord | None) -> None:
    """The user's word on what a folder is for goes before its name."""
    if record and record.role:
        folder.role = record.role


class _Found(NamedTuple):
    copy: Copy
    id: str
    packed: Packed | None = None
    is_reclassed: bool = False


@dataclass
class Sync:
    ledger: Ledger
    reader: Reader
    most_new: int | None = None  # from each folder of an account
    is_behind: bool = False  # so that it left some
    new: int = 0
    # Forgotten mail leaves no copy in the ledger, but must still be listed.
    _forgotten: dict[str, Message] = field(default_factory=dict)
    _forgotten_copies: list[CopyRecord] = field(default_factory=list)
    _synced: list[tuple[Folder, FolderRecord]] = field(default_factory=list)
    # By path, the keys that were not found in the folder, or not named.
    _unseen: dict[str, Collection[str]] = field(default_factory=dict)

    def folders(self, folders: Iterable[Folder]) -> None:
        for folder in folders:
            self.folder(folder)
        for record in self.ledger.places.folders():
            if not os.path.isabs(record.path) and record.path != Pipe.path:  # an account's
                continue
            self.ledger.note_presence(record, is_there := _is_there(record.path))
            if is_there and record.read_at is None and not record.missing:
                self._drop_vanished_files(record)

    def _drop_vanished_files(self, record: FolderRecord) -> None:
        """Files that were named one by one are never listed again."""
        copies = self.ledger.places.copies(record)
        if gone := [key for key, copy in copies.items() if _has_vanished(copy, record)]:
            with self.ledger.changing():
                self.ledger.places.remove(record, gone)

    def folder(self, folder: Folder) -> None:
        known = self.ledger.places.folder(folder.path)
        if not known and isinstance(folder, MessageFiles) and not folder.names:
            return
        if known and os.path.isabs(folder.path) and not _is_there(folder.path):
            return
        record = known or self.ledger.places.add_folder(folder.path)
        take_named_role(folder, record)
        if isinstance(folder, ImapFolder):
            folder = replace(folder, memory=partial(self._memory, record, folder.role))
        self._synced.append((folder, record))
        started, stamp = time.time(), self.reader.stamp(folder)
        if folder.path in self.reader.broken_folders:
            return
        if stamp is None or stamp != record.stamp:
            passed_over = self.reader.failures + len(self._forgotten_copies)
            self._read(folder, record)
            if (
                self._is_unfinished(folder)
                or self.reader.failures + len(self._forgotten_copies) > passed_over
            ):
                stamp = None
        if folder.is_whole:
            self.ledger.places.note_reading(record, stamp, started)

    def _memory(self, record: FolderRecord, role: Role) -> Memory:
        flags = self.ledger.places.flags(record)
        # No verdict is safe until we know everyone whom the owner writes to.
        most_new = None if role is Role.SENT else self.most_new
        return Memory(flags, record.stamp, self.ledger.accounts.id_of_alias, most_new)

    def _is_unfinished(self, folder: Folder) -> bool:
        if not isinstance(folder, ImapFolder):
            return False
        if folder.is_over_budget:
            self.reader.notice(f"{folder.path}: today's share of Gmail's bandwidth is used up")
        self.is_behind |= folder.left_for_later > 0 and not folder.is_over_budget
        return folder.is_over_budget or folder.left_for_later > 0

    def listing(self, folders: Iterable[Folder]) -> Iterator[tuple[CopyRecord, int | None]]:
        """The copies in folders that have been synced, with their arrivals."""
        for folder in folders:
            unseen = self._unseen.get(folder.path, ())
            record = self.ledger.places.folder(folder.path)
            if record and not record.missing:
                for key, copy, arrival in self.ledger.places.listing(record):
                    if key not in unseen:
                        yield copy, arrival
        yield from ((copy, self._forgotten[copy.id].arrival) for copy in self._forgotten_copies)

    def envelope(self, id: str) -> Envelope:
        return self._forgotten.get(id) or self.ledger.messages.envelope(id)

    def message(self, id: str) -> Message:
        """The message of a listed copy."""
        return self._forgotten.get(id) or self.ledger.messages.read(id)

    def originals(self, ids: Collection[str]) -> Iterator[tuple[str, bytes]]:
        """Listed messages, from their sources again."""
        wanted = set(ids)
        for folder, record in self._synced if wanted else ():
            keys = {k: c.id for k, c in self.ledger.places.copies(record).items() if c.id in wanted}
            for copy in self.reader.copies(folder) if keys else ():
                if (id := keys.get(copy.key)) in wanted and (raw := self.reader.original(copy)):
                    wanted.remove(id)
                    yield id, raw

    def packed(self, copies: Iterable[Copy]) -> Iterator[tuple[list[Copy], list[Packed]]]:
        """In batches: the copies that are mail, and their messages."""
        return self.reader.in_batches(copies, _packed, self.ledger.crew)

    def _read(self, folder: Folder, record: FolderRecord) -> None:
        self._unseen[folder.path] = unseen = self.ledger.places.copies(record)
        for batch in self._changes(folder, record, unseen):
            with self.ledger.changing():
                for change in batch:
                    self._store(record, change)
        if unseen and folder.is_whole and folder.path not in self.reader.broken_folders:
            with self.ledger.changing():
                self.ledger.places.remove(record, unseen)
                self._discount_filter_moves(unseen.values(), record.read_at)

    def _changes(
        self, folder: Folder, record: FolderRecord, unseen: dict[str, CopyRecord]
    ) -> Iterator[list[_Found]]:
        """Each copy that is new, with its message, or altered. What is found leaves `unseen`."""
        familiar: list[_Found] = []

        def unread() -> Iterator[Copy]:
            for copy in self.reader.copies(folder):
                copy.role = record.role or copy.role
                if known := unseen.pop(copy.key, None):
                    if _record(known.id, copy) != known:
                        is_reclassed = copy.role is not known.role
                        familiar.append(
                            _Found(replace(copy, read=bytes), known.id, None, is_reclassed)
                        )
                elif isinstance(copy, ImapCopy) and copy.known_id:
                    familiar.append(_Found(copy, copy.known_id))
                else:
                    yield copy

        for copies, packed in self.packed(unread()):
            yield [_Found(copy, p.id.hex(), p) for copy, p in zip(copies, packed, strict=True)]
        yield from batches(familiar)

    def _store(self, folder: FolderRecord, found: _Found) -> None:
        copy, id, packed, is_reclassed = found
        if packed:
            self.new += self.ledger.messages.add(packed)
        if isinstance(copy, ImapCopy) and copy.alias:
            self.ledger.accounts.add_alias(copy.alias, id)
        if is_reclassed and (standing := self.ledger.messages.standing(id)):
            self.ledger.messages.update(id, standing.unplaced())  # a folder's new role is no move
        if not self.ledger.places.put(folder, copy.key, _record(id, copy)) and packed:
            self._forgotten[id] = packed.message()
            self._forgotten_copies.append(_record(id, copy))

    def _discount_filter_moves(self, gone: Iterable[CopyRecord], last_seen: float | None) -> None:
        """Forget the side of unread mail that we last saw within a minute of its arrival."""
        for id in [copy.id for copy in gone if Flags.SEEN not in copy.flags]:
            if last_seen and (standing := self.ledger.messages.standing(id)):
                arrival = self.ledger.messages.envelope(id).arrival
                is_ours = standing.ours & OUR_VERDICT
                if arrival and last_seen - arrival < _FILTER_SECONDS and not is_ours:
                    self.ledger.messages.update(id, standing.unplaced())


class Portions:
    """A large account is read in growing portions, so that its newest mail gives a model soon."""

    def __init__(self) -> None:
        self._next = FIRST_MESSAGES
        self.is_behind = False  # so that more mail is left to read

    def read_next(self, sync: Sync, folders: Iterable[Folder]) -> None:
        sync.most_new, sync.is_behind = self._next, False
        sync.folders(folders)
        self.is_behind = sync.is_behind
        self._next = self._next * _GROWTH if self.is_behind else FIRST_MESSAGES


def _packed(read: list[Read]) -> list[Packed]:
    return [Packed.of(message) for _, message in read]


def _record(id: str, copy: Copy) -> CopyRecord:
    return CopyRecord(id, copy.location, copy.role, copy.flags)
