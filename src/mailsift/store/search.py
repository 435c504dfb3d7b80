"""An index of the ledger's words and people. It can be deleted at any time, and is made again."""

import re
import sqlite3
import unicodedata
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from mailsift.errors import HomeError
from mailsift.mail.addresses import untagged
from mailsift.mail.message import Message
from mailsift.store.database import is_damage
from mailsift.store.home import MODELS_DIRECTORY, discard_search_index
from mailsift.store.lookups import Entry

# Raise the number when the tables or the words change.
_FILE = "search.1.sqlite"
# A row of `words` is numbered by its arrival and then its message, so matches come in order.
_NUMBER_BITS = 28
_SCHEMA = """
PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS entries (place INTEGER PRIMARY KEY, id TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS people (
    address TEXT, is_recipient INTEGER, message INTEGER,
    PRIMARY KEY (address, is_recipient, message)
) WITHOUT ROWID;
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(
    sender, recipient, subject, text, content='', columnsize=0,
    tokenize='unicode61 remove_diacritics 2'
);
"""
_COLUMNS = {"from": "sender", "to": "recipient", "subject": "subject"}
# Each of these is a word by itself, so that any run of them can be found as a phrase.
_UNSPACED = re.compile(
    "[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]+"
)
_TERM = re.compile(r'(?:(from|to|subject):)?(?:["“]([^"”]*)["”]?|([^\s"“]+))', re.IGNORECASE)
# A shorter start would stand for too many words to be quick.
_STARTS_A_WORD = re.compile(r"[^\W_]{4}$")
_MOST_TERMS, _LONGEST_TERM = 12, 100


def terms_of(query: str) -> list[tuple[str, str, bool]]:
    """Each with the field that it names, if any, and whether it was in quotes."""
    found = _TERM.findall(unicodedata.normalize("NFKC", query))
    terms = [
        (field.lower(), (exact or word)[:_LONGEST_TERM], bool(exact))
        for field, exact, word in found
    ]
    return [term for term in terms if any(map(str.isalnum, term[1]))][:_MOST_TERMS]


def query_for_sender(address: str) -> str:
    """An address may hold quotes, or what becomes one when it is normalised."""
    return 'from:"{}"'.format(re.sub('["“”]', " ", unicodedata.normalize("NFKC", address)))


def _spaced(text: str) -> str:
    if text.isascii():
        return text.replace("\0", " ")
    text = unicodedata.normalize("NFKC", text).replace("\0", " ")
    return _UNSPACED.sub(lambda run: f" {' '.join(run[0])} ", text)


def _expression(query: str) -> str:
    """Every term is quoted, so that nothing typed is FTS5's syntax."""
    parts = []
    for field, text, is_exact in terms_of(query):
        words = _spaced(text).replace('"', " ")
        star = "*" if not is_exact and _STARTS_A_WORD.search(words) else ""
        parts.append(f'{_COLUMNS[field] + ":" if field else ""}"{words}"{star}')
    return " AND ".join(parts)


def _place(entry: Entry) -> int:
    return max(entry.arrival or 0, 0) << _NUMBER_BITS | entry.number


class SearchIndex:
    """Messages are known by their numbers in the ledger."""

    def __init__(self, home: Path) -> None:
        self._home, self._path = home, home / MODELS_DIRECTORY / _FILE

    def exists(self) -> bool:
        return self._path.exists()

    def lacking(self, entries: Sequence[Entry]) -> list[Entry]:
        """Newest first. Only this makes the file: anew, if it holds mail that was forgotten."""
        with self._opened() as database:
            held = set(database.execute("SELECT * FROM entries"))
        wanted = {(_place(entry), entry.id): entry for entry in entries}
        if not held <= wanted.keys():
            self._discard()
            held.clear()
        self._path.parent.mkdir(mode=0o700, exist_ok=True)
        if not self.exists():  # SQLite gives its log the mode of this file
            self._path.touch(mode=0o600)
        return [wanted[key] for key in sorted(wanted.keys() - held, reverse=True)]

    def add(self, found: Iterable[tuple[Entry, Message]]) -> None:
        with self._opened() as database, database:
            # FTS5 writes its buffer out whenever a row's number is lower than the last.
            for entry, message in sorted(found, key=lambda pair: _place(pair[0])):
                statement = "INSERT OR IGNORE INTO entries VALUES (?, ?)"
                if database.execute(statement, (_place(entry), entry.id)).rowcount:
                    _add(database, entry, message)

    def matches(self, query: str) -> Generator[int, None, None]:
        """Newest first; all mail, for a blank query."""
        with self._opened() as database:
            if not query.strip():
                rows = database.execute("SELECT place FROM entries ORDER BY 1 DESC")
            elif expression := _expression(query):
                statement = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY rowid DESC"
                rows = database.execute(statement, (expression,))
            else:
                return
            yield from (place & (1 << _NUMBER_BITS) - 1 for (place,) in rows)

    def mail_of(self, address: str, *, as_recipient: bool) -> list[int]:
        """Recipients are known only for the owner's own mail."""
        statement = "SELECT message FROM people WHERE address = ? AND is_recipient = ?"
        with self._opened() as database:
            return [n for (n,) in database.execute(statement, (untagged(address), as_recipient))]

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        """Never for long, since `learn --forget` deletes the file. Without it, an empty one."""
        name = f"{self._path.as_uri()}?mode=rw" if self.exists() else ":memory:"
        try:
            with closing(sqlite3.connect(name, timeout=30, uri=True)) as database:
                database.executescript(_SCHEMA)
                yield database
        except sqlite3.DatabaseError as error:
            if is_damage(error):
                self._discard()
            raise HomeError(f"cannot use the search index {self._path}: {error}") from error

    def _discard(self) -> None:
        with suppress(OSError):  # Windows keeps a file that is open; the next round tries again
            discard_search_index(self._home)


def _add(database: sqlite3.Connection, entry: Entry, message: Message) -> None:
    files = " ".join(name for _, name in message.parts)
    sender, recipients = f"{message.sender_name} {message.sender}", " ".join(message.recipients)
    fields = sender, recipients, message.subject, f"{message.text} {files}"
    database.execute(
        "INSERT INTO words (rowid, sender, recipient, subject, text) VALUES (?, ?, ?, ?, ?)",
        (_place(entry), *map(_spaced, fields)),
    )
    people = message.recipients if entry.is_sent else [message.sender]
    database.executemany(
        "INSERT OR IGNORE INTO people VALUES (?, ?, ?)",
        ((untagged(address), entry.is_sent, entry.number) for address in people),
    )
