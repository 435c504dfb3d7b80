"""The ledger: everything that is known, from which any model can be fitted again."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Literal, TypeAlias

from mailsift.errors import BusyError
from mailsift.store.accounts import Accounts
from mailsift.store.backlog import Backlog
from mailsift.store.database import connect, transaction
from mailsift.store.home import discard_search_index
from mailsift.store.journal import Journal
from mailsift.store.lookups import Lookups
from mailsift.store.messages import Messages
from mailsift.store.names import Names
from mailsift.store.notes import Notes
from mailsift.store.places import FolderRecord, Places
from mailsift.store.surveys import Surveys
from mailsift.workers import Crew

Task: TypeAlias = Literal["spam", "priority"]


class Ledger:
    def __init__(self, home: Path, database: sqlite3.Connection) -> None:
        self.home = home
        self.crew = Crew()  # its workers open the ledger too, so they must not outlast it
        self.messages = Messages(database)
        self.places = Places(database)
        self.backlog = Backlog(database)
        self.surveys = Surveys(database)
        self.lookups = Lookups(database)
        self.accounts = Accounts(database)
        self.journal = Journal(database)
        self.names = Names(database)
        self.notes = Notes(database)
        self._database = database

    def snapshot(self) -> AbstractContextManager[None]:
        return transaction(self._database, writing=False)

    def writing(self) -> AbstractContextManager[None]:
        return transaction(self._database)

    @contextmanager
    def changing(self) -> Iterator[None]:
        """A write after which the labels must be worked out again, even if we are killed first."""
        with self.writing():
            self._database.execute("UPDATE state SET unsettled = 1")
            yield

    def note_presence(self, folder: FolderRecord, is_present: bool) -> None:
        if folder.missing == is_present:
            with self.changing():
                self.places.update_folder(folder._replace(missing=not is_present))

    def is_unsettled(self) -> bool:
        return bool(self._database.execute("SELECT unsettled FROM state").fetchone()[0])

    def revision(self, task: Task) -> str:
        return str(self._database.execute(f"SELECT {task}_revision FROM state").fetchone()[0])

    def mark_settled(self, spam: str, priority: str) -> None:
        statement = "UPDATE state SET spam_revision = ?, priority_revision = ?, unsettled = 0"
        self._database.execute(statement, (spam, priority))

    def scrub(self) -> None:
        """Take deleted rows out of the write-ahead log too, and their words out of the index."""
        discard_search_index(self.home)
        if self._database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise BusyError("another mailsift keeps the forgotten text on the disk; try again")


@contextmanager
def open_ledger(home: Path) -> Iterator[Ledger]:
    with connect(home) as database:
        ledger = Ledger(home, database)
        with closing(ledger.crew):
            yield ledger
