"""The ledger's SQLite file: its format version, its transactions and its failures."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path

from mailsift.errors import BusyError, HomeError
from mailsift.store.home import LEDGER_FILE, prepare_home

FORMAT_VERSION = 1
# Its value is a list in JSON, which may be longer than SQLite's limit on variables.
AMONG = "IN (SELECT value FROM json_each(?))"

_APPLICATION_ID = int.from_bytes(b"sift")
_PATIENCE_SECONDS = 60
_RETRY_SECONDS = 0.02
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_BUSY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)


class DamageError(sqlite3.DatabaseError):
    """Damage that SQLite itself does not notice."""

    sqlite_errorcode = sqlite3.SQLITE_CORRUPT


@contextmanager
def connect(home: Path) -> Iterator[sqlite3.Connection]:
    prepare_home(home)
    try:
        with closing(
            sqlite3.connect(home / LEDGER_FILE, timeout=_PATIENCE_SECONDS, isolation_level=None)
        ) as database:
            if is_blank(database, home / LEDGER_FILE):
                _create(database, home)
            database.executescript(
                "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL"
            )
            yield database
    except sqlite3.DatabaseError as error:
        if _code(error) in _BUSY:
            raise BusyError(f"another mailsift is using the home {home}; try again") from error
        if is_damage(error):
            raise HomeError(
                f"the ledger {home / LEDGER_FILE} is damaged ({error}); move the home aside, then "
                "import a backup or learn your mailbox again"
            ) from error
        if isinstance(error, sqlite3.OperationalError):
            raise HomeError(f"cannot use the home {home}: {error}") from error
        raise


@contextmanager
def transaction(database: sqlite3.Connection, *, writing: bool = True) -> Iterator[None]:
    """All or nothing. Without `writing`, one view of the ledger that blocks nobody."""
    if database.in_transaction:
        yield
        return
    database.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
    with database:
        yield


def is_damage(error: sqlite3.Error) -> bool:
    return _code(error) in _DAMAGED


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def is_ledger(path: Path) -> bool:
    with open(path, "rb") as file:
        header = file.read(72)
    return header.startswith(b"SQLite format 3") and header[68:] == _APPLICATION_ID.to_bytes(4)


def check_whole(database: sqlite3.Connection) -> None:
    if (finding := database.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
        raise DamageError(" ".join(finding.split()))


def is_blank(database: sqlite3.Connection, path: Path) -> bool:
    """Raises unless the file is blank or a ledger that we can read."""
    version, application, tables = database.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_user_version, pragma_application_id"
    ).fetchone()
    if version > FORMAT_VERSION:
        raise HomeError(
            f"{path} is from a newer version of mailsift (format {version}, "
            f"this one reads {FORMAT_VERSION}); upgrade mailsift"
        )
    if tables and application != _APPLICATION_ID:
        raise HomeError(f"{path} is not a mailsift ledger")
    return not tables


def _create(database: sqlite3.Connection, home: Path) -> None:
    # An extract is about half of a default page, which would leave much of each unused.
    database.execute("PRAGMA page_size = 16384")
    _enable_write_ahead_log(database)
    with transaction(database):
        if not is_blank(database, home / LEDGER_FILE):  # another process was quicker
            return
        # Not executescript, which would end the transaction.
        for statement in files(__package__).joinpath("schema.sql").read_text().split(";\n"):
            database.execute(statement)
        database.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _enable_write_ahead_log(database: sqlite3.Connection) -> None:
    """SQLite does not wait for its lock here, so two first runs could fail each other."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            database.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if _code(error) not in _BUSY or time.monotonic() > deadline:
                raise
            time.sleep(_RETRY_SECONDS)
