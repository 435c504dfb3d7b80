"""The ledger's messages, and what is known of each."""

import json
import sqlite3
from collections.abc import Sequence
from typing import Any, NamedTuple

from mailsift.mail.message import Envelope, Message
from mailsift.store import extracts
from mailsift.store.backlog import ties_of
from mailsift.store.database import AMONG, DamageError
from mailsift.store.extracts import Stored
from mailsift.store.labels import Label, Ours


class Standing(NamedTuple):
    """A row of `messages`; schema.sql explains the columns."""

    act: Label | None = None
    placed: Label = Label.NONE
    important: bool | None = None
    junk_copies: int = 0
    good_copies: int = 0
    handling: int = 0
    ours: int = 0
    sent: bool = False
    answered: bool = False
    answer_time: int | None = None
    thread: str | None = None

    @property
    def label(self) -> Label:
        return self.act or self.placed

    def unplaced(self) -> "Standing":
        """Wherever it is found next, that is no move."""
        return self._replace(junk_copies=0, good_copies=0)


class Packed(NamedTuple):
    """A message that is ready to be added."""

    id: bytes
    arrival: int | None
    ties: bytes
    envelope: str
    content: bytes
    is_marked_as_spam: bool

    @classmethod
    def of(cls, message: Message) -> "Packed":
        id, extract = bytes.fromhex(message.id), extracts.pack(message)
        return cls(id, message.arrival, ties_of(message), *extract, message.is_marked_as_spam)

    def message(self) -> Message:
        return extracts.unpack(self.id, self.envelope, self.content)


class Arrival(NamedTuple):
    id: str
    arrival: int | None


_EXTRACT = (
    "SELECT id, json, zlib_json FROM messages JOIN envelopes ON envelopes.message = number"
    " JOIN contents ON contents.message = number WHERE id = ?"
)
_COLUMNS = ", ".join(Standing._fields)
_MARKS = ", ".join("?" * len(Standing._fields))
_LABELS: dict[str | None, Label] = {label.value: label for label in Label}
_TRUTHS = {None: None, 0: False, 1: True}


def _standing(act: str | None, placed: str, important: int | None, *rest: Any) -> Standing:
    junk, good, handling, ours, sent, answered, answer_time, thread = rest
    labels = _LABELS.get(act), _LABELS[placed], _TRUTHS[important]
    history = bool(sent), bool(answered), answer_time, thread and thread.hex()
    return Standing(*labels, junk, good, handling, ours, *history)


class Messages:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def add(self, packed: Packed) -> bool:
        """Whether the message was new. One that was forgotten is not added again."""
        added = self._database.execute(
            "INSERT OR IGNORE INTO messages (id, arrival, ties)"
            " SELECT ?, ?, ? WHERE ? NOT IN forgotten",
            (packed.id, packed.arrival, packed.ties, packed.id),
        )
        if packed.is_marked_as_spam:
            statement = "UPDATE messages SET ours = ours | ? WHERE id = ?"
            self._database.execute(statement, (Ours.FILTERED, packed.id))
        if not added.rowcount:
            return False
        number = added.lastrowid
        self._database.execute("INSERT INTO envelopes VALUES (?, ?)", (number, packed.envelope))
        self._database.execute("INSERT INTO contents VALUES (?, ?)", (number, packed.content))
        return True

    def forget(self, id: str) -> None:
        self._database.execute("DELETE FROM messages WHERE id = ?", (bytes.fromhex(id),))
        self._database.execute("INSERT OR IGNORE INTO forgotten VALUES (?)", (bytes.fromhex(id),))

    def read(self, id: str) -> Message:
        return extracts.unpack(*self._one(_EXTRACT, id))

    def stored(self, ids: Sequence[str]) -> list[Stored]:
        return [self._one(_EXTRACT, id) for id in ids]

    def envelope(self, id: str) -> Envelope:
        query = "SELECT id, json FROM messages JOIN envelopes ON message = number WHERE id = ?"
        return extracts.unpack_envelope(*self._one(query, id))

    def _one(self, query: str, id: str) -> Any:
        if row := self._database.execute(query, (bytes.fromhex(id),)).fetchone():
            return row
        raise DamageError(f"message {id[:8]} is incomplete")

    def numbered(self, numbers: Sequence[int]) -> tuple[list[Envelope], dict[str, Standing]]:
        chosen, listed = f"WHERE number {AMONG}", json.dumps(numbers)
        query = f"SELECT id, json FROM messages JOIN envelopes ON message = number {chosen}"
        rows = self._database.execute(query, (listed,))
        return [extracts.unpack_envelope(*row) for row in rows], self._standings(chosen, listed)

    def arrivals(self) -> list[Arrival]:
        """In order of reading."""
        rows = self._database.execute("SELECT id, arrival FROM messages ORDER BY number")
        return [Arrival(id.hex(), arrival) for id, arrival in rows]

    def ids_starting(self, start: str) -> list[str]:
        """Two at most, which shows whether it is ambiguous."""
        bounds = [bytes.fromhex(start.ljust(32, digit)) for digit in "0f"]
        query = "SELECT id FROM messages WHERE id BETWEEN ? AND ? LIMIT 2"
        return [id.hex() for (id,) in self._database.execute(query, bounds)]

    def standing(self, id: str) -> Standing | None:
        return self.standings_of([id]).get(id)

    def standings_of(self, ids: Sequence[str]) -> dict[str, Standing]:
        """For those that the ledger holds, of a few hundred at most."""
        marks = ", ".join("?" * len(ids))
        return self._standings(f"WHERE id IN ({marks})", *map(bytes.fromhex, ids))

    def standings(self) -> dict[str, Standing]:
        return self._standings("")

    def _standings(self, clause: str, *values: bytes | str) -> dict[str, Standing]:
        rows = self._database.execute(f"SELECT id, {_COLUMNS} FROM messages {clause}", values)
        return {id.hex(): _standing(*row) for id, *row in rows}

    def update(self, id: str, standing: Standing) -> None:
        thread = standing.thread and bytes.fromhex(standing.thread)
        self._database.execute(
            f"UPDATE messages SET ({_COLUMNS}) = ({_MARKS}) WHERE id = ?",
            (*standing[:-1], thread, bytes.fromhex(id)),
        )
