"""The questions that the page asks of the ledger."""

import json
import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from mailsift.sources.folder import Flags
from mailsift.store.database import AMONG
from mailsift.store.labels import Handling, Label
from mailsift.store.surveys import LABEL

_SPAM = ", ".join(f"'{label}'" for label in Label if label.is_spam)
_LIVE_COPY = (
    f"SELECT 1 FROM copies WHERE message = messages.number AND NOT flags & {Flags.DELETED:d}"
)


class Entry(NamedTuple):
    number: int
    id: str
    arrival: int | None
    is_sent: bool


class Dealings(NamedTuple):
    """What the owner has done with some received mail."""

    received: int
    answered: int
    unopened: int
    spam: int
    first: int | None  # arrival


class Sender(NamedTuple):
    address: str
    name: str
    received: int
    answered: int


class Lookups:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def entries(self) -> list[Entry]:
        rows = self._database.execute("SELECT number, id, arrival, sent FROM messages")
        return [Entry(number, id.hex(), arrival, bool(sent)) for number, id, arrival, sent in rows]

    def ids_within(
        self, numbers: Sequence[int], folders: Sequence[int], role: str | None
    ) -> list[str]:
        """Of those that lie in one of the folders, in the order given."""
        rows = self._database.execute(
            f"SELECT number, id FROM messages WHERE number {AMONG}"
            f" AND EXISTS ({_LIVE_COPY} AND +folder {AMONG} AND role = coalesce(?, role))",
            (json.dumps(numbers), json.dumps(folders), role),
        )
        found = dict(rows)
        return [found[number].hex() for number in numbers if number in found]

    def thread(self, first: str) -> list[str]:
        """Oldest first."""
        return self._ids("thread = ? ORDER BY arrival, number", bytes.fromhex(first))

    def stuck_in_junk(self, folders: Sequence[int]) -> list[str]:
        """Mail that the user has called good, and that lies only in Junk."""
        here = f"{_LIVE_COPY} AND +folder {AMONG} AND role"
        return self._ids(
            f"act = '{Label.TAUGHT_GOOD}' AND EXISTS ({here} = 'junk')"
            f" AND NOT EXISTS ({here} != 'junk') ORDER BY arrival DESC",
            *[json.dumps(folders)] * 2,
        )

    def _ids(self, condition: str, *values: bytes | int | str) -> list[str]:
        rows = self._database.execute(f"SELECT id FROM messages WHERE {condition}", values)
        return [id.hex() for (id,) in rows]

    def dealings(self, numbers: Sequence[int]) -> Dealings:
        *counts, first = self._database.execute(
            f"SELECT count(*), total(answered), total(handling & {Handling.UNOPENED:d} > 0),"
            f" total({LABEL} IN ({_SPAM})), min(arrival) FROM messages"
            f" WHERE number {AMONG} AND NOT sent",
            (json.dumps(numbers),),
        ).fetchone()
        received, answered, unopened, spam = map(int, counts)
        return Dealings(received, answered, unopened, spam, first)

    def top_senders(self, count: int) -> list[Sender]:
        rows = self._database.execute(
            "SELECT json_extract(json, '$[0]') AS address, json_extract(json, '$[1]'), count(*),"
            " sum(answered) FROM messages JOIN envelopes ON message = number"
            f" WHERE NOT sent AND {LABEL} NOT IN ({_SPAM}) AND address != ''"
            " GROUP BY 1 ORDER BY 3 DESC, 1 LIMIT ?",
            (count,),
        )
        return [Sender(*row) for row in rows]

    def arrivals(self, *, spam: bool) -> list[int]:
        """Of the received mail that is labelled as spam, or of the rest."""
        rows = self._database.execute(
            "SELECT arrival FROM messages WHERE arrival AND NOT sent"
            f" AND ({LABEL} IN ({_SPAM})) = ?",
            (spam,),
        )
        return [arrival for (arrival,) in rows]
