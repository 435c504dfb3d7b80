"""Every change that we make to a mailbox, written down before it is made."""

import json
import os
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, NamedTuple

from mailsift.store.labels import Label


class Stage(StrEnum):
    DOING = "doing"
    DONE = "done"
    UNDOING = "undoing"
    UNDONE = "undone"
    LEFT = "left"  # the user has moved it since


class Word(NamedTuple):
    """The part of a message's standing that a correction changes."""

    act: Label | None
    important: bool | None
    ours: int


class Change(NamedTuple):
    """To the copies of one message in one folder."""

    number: int
    run: int
    id: str
    stage: Stage
    folder: str
    junk: str | None  # where a move goes, which for a rescue is the Inbox; None for a mark
    marks: list[str]  # those that we add
    originals: dict[str, str]  # the copies' locations before the change, by key
    # For a move under way, either way: the keys that move, and the live copies at its start.
    moving: list[str]
    at_source: int = 0
    at_target: int = 0
    # For a move that the user asked for: the two folders' roles, the user's word before that,
    # and their word when it set out, either way.
    roles: Sequence[str] = ()
    before: Word | None = None
    meant: Word | None = None


# In the JSON that holds the fields after `stage`.
_ROLES_AT, _WORDS_AT = map(Change._fields[4:].index, ("roles", "before"))


class Run(NamedTuple):
    number: int
    mailbox: str
    time: str  # ISO 8601
    moved: int
    marked: int
    undone: int
    open: int  # changes that can still be undone
    is_correction: bool  # asked for on the page
    is_rescue: bool  # out of Junk


@dataclass(frozen=True)
class Outcome:
    mailbox: str
    succeeded: str | None  # ISO 8601
    error: str | None


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _details(stored: str) -> list[Any]:
    values = json.loads(stored)
    words = [word and Word(word[0] and Label(word[0]), *word[1:]) for word in values[_WORDS_AT:]]
    return [*values[:_WORDS_AT], *words]


class Journal:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def begin_run(self, mailbox: str) -> int:
        statement = "INSERT INTO runs (mailbox, time) VALUES (?, ?)"
        return self._database.execute(statement, (os.fsencode(mailbox), _now())).lastrowid or 0

    def runs(self) -> list[Run]:
        """Newest first."""
        rows = self._database.execute(
            "SELECT run, mailbox, time, sum(is_move), sum(NOT is_move), sum(stage = 'undone'),"
            " sum(stage NOT IN ('undone', 'left')),"
            f" max(json_extract(json, '$[{_ROLES_AT}][0]'))"
            " FROM changes JOIN runs ON runs.number = run GROUP BY run ORDER BY run DESC"
        )
        return [
            Run._make((number, os.fsdecode(mailbox), *rest, bool(source), source == "junk"))
            for number, mailbox, *rest, source in rows
        ]

    def put(self, change: Change) -> Change:
        """One with the number 0 is new."""
        number = self._database.execute(
            "REPLACE INTO changes SELECT nullif(?, 0), ?, number, ?, ?, ?"
            " FROM messages WHERE id = ?",
            (
                *change[:2],
                change.stage,
                bool(change.junk),
                json.dumps(change[4:]),
                bytes.fromhex(change.id),
            ),
        ).lastrowid
        return change._replace(number=number or 0)

    def remove(self, change: Change) -> None:
        self._database.execute("DELETE FROM changes WHERE number = ?", (change.number,))

    def leave_forgotten(self, run: int) -> int:
        """Mail that was forgotten cannot be found again. Returns how much there was."""
        forgotten = "run = ? AND message IS NULL AND stage NOT IN ('left', 'undone')"
        statement = f"UPDATE changes SET stage = 'left' WHERE {forgotten}"
        return self._database.execute(statement, (run,)).rowcount

    def of_run(self, run: int) -> list[Change]:
        return self._changes("run = ?", run)

    def last_run(self) -> int:
        return int(self._database.execute("SELECT max(number) FROM runs").fetchone()[0] or 0)

    def after_run(self, run: int) -> list[Change]:
        return self._changes("run > ?", run)

    def under_way(self, mailbox: str) -> list[Change]:
        return self._changes("stage IN ('doing', 'undoing') AND mailbox = ?", os.fsencode(mailbox))

    def _changes(self, condition: str, value: int | bytes) -> list[Change]:
        rows = self._database.execute(
            "SELECT changes.number, run, id, stage, json FROM changes"
            " JOIN runs ON runs.number = run"
            f" JOIN messages ON messages.number = message WHERE {condition} ORDER BY 1",
            (value,),
        )
        return [
            Change(n, run, id.hex(), Stage(stage), *_details(rest))
            for n, run, id, stage, rest in rows
        ]

    def note_outcome(self, mailbox: str, error: str | None) -> None:
        self._database.execute(
            "INSERT INTO outcomes VALUES (?, ?, ?) ON CONFLICT DO UPDATE"
            " SET succeeded = coalesce(excluded.succeeded, succeeded), error = excluded.error",
            (os.fsencode(mailbox), None if error else _now(), error and os.fsencode(error)),
        )

    def outcomes(self) -> list[Outcome]:
        rows = self._database.execute("SELECT * FROM outcomes ORDER BY mailbox")
        return [
            Outcome(os.fsdecode(name), at, error and os.fsdecode(error)) for name, at, error in rows
        ]
