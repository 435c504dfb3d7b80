"""The messages whose labels lag behind their copies. Triggers in schema.sql add most of them."""

import json
import sqlite3
import struct
import zlib
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from mailsift.arrays import Indices, Mask
from mailsift.mail.message import Envelope
from mailsift.mail.subjects import read_subject
from mailsift.store.database import AMONG
from mailsift.store.labels import Handling

# Hashes of what can join a message to others; 0 for what it lacks.
Ties: TypeAlias = NDArray[np.void]
_TIES = np.dtype(
    [*((n, "<u4") for n in ("topic", "itself", "root", "parent")), ("seeks_topic", "?")]
)


def ties_of(envelope: Envelope) -> bytes:
    subject, references = read_subject(envelope.subject), envelope.references or [""]
    names = f"topic {subject.topic}", envelope.message_id or "", references[0], references[-1]
    seeks_topic = (subject.is_reply or subject.is_forward) and not envelope.references
    return struct.pack("<4I?", *(zlib.crc32(name.encode()) for name in names), seeks_topic)


class Backlog:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def add(self, id: str) -> None:
        self._add("id = ?", bytes.fromhex(id))

    def add_all(self) -> None:
        self._add("true")

    def add_unread_before(self, time: int) -> None:
        """Such mail has had no label while it was fresh."""
        unread = "placed = 'none' AND good_copies AND handling & ? AND arrival <= ?"
        self._add(unread, Handling.UNOPENED, time)

    def _add(self, condition: str, *values: int | bytes) -> None:
        statement = f"INSERT OR IGNORE INTO backlog SELECT number FROM messages WHERE {condition}"
        self._database.execute(statement, values)

    def remove(self, numbers: Sequence[int]) -> None:
        statement = f"DELETE FROM backlog WHERE message {AMONG}"
        self._database.execute(statement, (json.dumps(numbers),))

    def is_empty(self) -> bool:
        return not self._database.execute("SELECT 1 FROM backlog").fetchone()

    def ties(self) -> tuple[Indices, Ties, Mask]:
        """For every message: its number, its ties, and whether it is in the backlog."""
        rows = self._database.execute("SELECT number, ties FROM messages").fetchall()
        numbers = np.array([number for number, _ in rows], np.intp)
        stale = np.fromiter(
            (n for (n,) in self._database.execute("SELECT * FROM backlog")), np.intp
        )
        return numbers, np.frombuffer(b"".join(t for _, t in rows), _TIES), np.isin(numbers, stale)
