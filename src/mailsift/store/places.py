"""The ledger's folders, and the copies in them."""

import json
import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from mailsift.sources.folder import Flags
from mailsift.sources.roles import Role
from mailsift.store.database import AMONG

_ROLES: dict[str | None, Role] = {role.value: role for role in Role}
_FLAGS = [Flags(bits) for bits in range(2 * max(Flags))]


class FolderRecord(NamedTuple):
    number: int
    path: str
    stamp: str | None
    read_at: float | None
    missing: bool
    role: Role | None  # as the user named it


class CopyRecord(NamedTuple):
    id: str  # of the message
    location: str
    role: Role
    flags: Flags


class Places:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def folders(self) -> list[FolderRecord]:
        return self._folders("ORDER BY path")

    def folder(self, path: str) -> FolderRecord | None:
        return next(iter(self._folders("WHERE path = ?", os.fsencode(path))), None)

    def _folders(self, clause: str, *values: bytes | int) -> list[FolderRecord]:
        rows = self._database.execute(f"SELECT * FROM folders {clause}", values)
        return [
            FolderRecord(number, os.fsdecode(path), stamp, read_at, bool(missing), _ROLES.get(role))
            for number, path, stamp, read_at, missing, role in rows
        ]

    def add_folder(self, path: str) -> FolderRecord:
        name = os.fsencode(path)
        self._database.execute("INSERT OR IGNORE INTO folders (path) VALUES (?)", (name,))
        return self._folders("WHERE path = ?", name)[0]

    def update_folder(self, folder: FolderRecord) -> None:
        self._database.execute(
            "UPDATE folders SET stamp = ?, read_at = ?, missing = ?, role = ? WHERE number = ?",
            (folder.stamp, folder.read_at, folder.missing, folder.role, folder.number),
        )

    def note_reading(self, folder: FolderRecord, stamp: str | None, time: float) -> None:
        statement = "UPDATE folders SET stamp = ?, read_at = ? WHERE number = ?"
        self._database.execute(statement, (stamp, time, folder.number))

    def flags(self, folder: FolderRecord) -> dict[str, Flags]:
        """By key."""
        rows = self._database.execute(
            "SELECT key, flags FROM copies WHERE folder = ?", (folder.number,)
        )
        return {os.fsdecode(key): _FLAGS[flags] for key, flags in rows}

    def copies(self, folder: FolderRecord) -> dict[str, CopyRecord]:
        """By key."""
        return {key: copy for key, copy, _ in self.listing(folder)}

    def role_counts(self, folder: FolderRecord) -> dict[str, int]:
        query = "SELECT role, count(*) FROM copies WHERE folder = ? GROUP BY role"
        return dict(self._database.execute(query, (folder.number,)))

    def listing(self, folder: FolderRecord) -> Iterator[tuple[str, CopyRecord, int | None]]:
        """Each copy with its key and its message's arrival."""
        rows = self._database.execute(
            "SELECT key, arrival, id, location, role, flags FROM copies"
            " JOIN messages ON number = message WHERE folder = ?",
            (folder.number,),
        )
        return ((os.fsdecode(key), _record(folder, *copy), arrival) for key, arrival, *copy in rows)

    def copies_by_message(self, numbers: Sequence[int]) -> dict[str, list[CopyRecord]]:
        """A copy in a missing folder counts only for a message that has no other.

        So an unmounted disk takes no label away, and a renamed mailbox does not contradict itself.
        """
        present: defaultdict[str, list[CopyRecord]] = defaultdict(list)
        missing: defaultdict[str, list[CopyRecord]] = defaultdict(list)
        folders = {folder.number: folder for folder in self.folders()}
        rows = self._database.execute(
            "SELECT folder, id, location, role, flags FROM copies JOIN messages ON number = message"
            f" WHERE message {AMONG}",
            (json.dumps(numbers),),
        )
        for number, *values in rows:
            copy = _record(folders[number], *values)
            (missing if folders[number].missing else present)[copy.id].append(copy)
        return {**missing, **present}

    def copies_by_folder(self, id: str) -> dict[str, dict[str, CopyRecord]]:
        """A message's copies by path and key, oldest first. Missing folders come last."""
        rows = self._database.execute(
            "SELECT folder, key, location, copies.role, flags FROM copies"
            " JOIN folders ON folders.number = folder"
            " WHERE message = (SELECT number FROM messages WHERE id = ?)"
            " ORDER BY missing, folder, length(key), key",
            (bytes.fromhex(id),),
        )
        found: defaultdict[str, dict[str, CopyRecord]] = defaultdict(dict)
        for number, key, *copy in rows:
            [folder] = self._folders("WHERE number = ?", number)
            found[folder.path][os.fsdecode(key)] = _record(folder, bytes.fromhex(id), *copy)
        return dict(found)

    def copy_of(self, id: str) -> CopyRecord | None:
        return next(
            (c for copies in self.copies_by_folder(id).values() for c in copies.values()), None
        )

    def put(self, folder: FolderRecord, key: str, copy: CopyRecord) -> bool:
        """Whether the ledger holds the message, and so now the copy."""
        location = os.fsencode(copy.location.removeprefix(folder.path))
        stored = self._database.execute(
            "INSERT OR REPLACE INTO copies SELECT ?, ?, number, ?, ?, ? FROM messages WHERE id = ?",
            (
                folder.number,
                os.fsencode(key),
                location,
                copy.role,
                copy.flags,
                bytes.fromhex(copy.id),
            ),
        )
        return stored.rowcount > 0

    def lose_track_of(self, id: str) -> None:
        """Drop a message's copies, so that the next sync finds them anew."""
        copies = "FROM copies WHERE message = (SELECT number FROM messages WHERE id = ?)"
        for statement in (
            f"UPDATE folders SET stamp = NULL WHERE number IN (SELECT folder {copies})",
            f"DELETE {copies}",
        ):
            self._database.execute(statement, (bytes.fromhex(id),))

    def remove(self, folder: FolderRecord, keys: Iterable[str]) -> None:
        self._database.executemany(
            "DELETE FROM copies WHERE folder = ? AND key = ?",
            ((folder.number, os.fsencode(key)) for key in keys),
        )


def _record(folder: FolderRecord, id: bytes, location: bytes, role: str, flags: int) -> CopyRecord:
    return CopyRecord(id.hex(), folder.path + os.fsdecode(location), _ROLES[role], _FLAGS[flags])
