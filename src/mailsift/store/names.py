"""The ledger's sets of addresses and other names. schema.sql explains the kinds."""

import sqlite3
from collections.abc import Iterable
from typing import Literal, Protocol, TypeAlias

from mailsift.store.labels import Label

Kind: TypeAlias = Literal["named", "owner", "correspondent", "allowed", "sent-id", "server"]

_MOST_CLEARED = 1000
_SENDERS = (
    "SELECT json_extract(json, '$[0]') AS sender FROM envelopes WHERE message IN (SELECT number"
    f" FROM messages WHERE act IN (?, ?) ORDER BY number DESC LIMIT {_MOST_CLEARED})"
)


class KnownNames(Protocol):
    def any_of(self, kind: Kind, names: Iterable[str]) -> bool: ...


class Names:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def all(self, kind: Kind) -> set[str]:
        rows = self._database.execute("SELECT name FROM names WHERE kind = ?", (kind,))
        return {name for (name,) in rows}

    def any_of(self, kind: Kind, names: Iterable[str]) -> bool:
        query = "SELECT 1 FROM names WHERE kind = ? AND name = ?"
        return any(self._database.execute(query, (kind, name)).fetchone() for name in names)

    def everything(self) -> list[tuple[str, str]]:
        return self._database.execute("SELECT kind, name FROM names ORDER BY 1, 2").fetchall()

    def cleared(self) -> list[str]:
        """The senders of mail that the user has lately called good, and of none called spam."""
        acts = Label.TAUGHT_GOOD, Label.RESCUED, Label.TAUGHT_SPAM, Label.MOVED_TO_JUNK
        rows = self._database.execute(f"{_SENDERS} EXCEPT {_SENDERS} ORDER BY 1", acts)
        return [sender for (sender,) in rows if sender]

    def add(self, kind: Kind, names: Iterable[str]) -> None:
        rows = ((kind, name) for name in names)
        self._database.executemany("INSERT OR IGNORE INTO names VALUES (?, ?)", rows)

    def remove(self, kind: Kind, names: Iterable[str]) -> None:
        rows = ((kind, name) for name in names)
        self._database.executemany("DELETE FROM names WHERE kind = ? AND name = ?", rows)

    def replace(self, kind: Kind, names: set[str]) -> None:
        before = self.all(kind)
        self.remove(kind, before - names)
        self.add(kind, names - before)
