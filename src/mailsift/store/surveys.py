"""Questions about all the messages at once, answered without holding them."""

import hashlib
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mailsift.mail.message import Envelope
from mailsift.sources.folder import Flags
from mailsift.store import extracts
from mailsift.store.labels import Label


class Counts(NamedTuple):
    labels: Counter[Label]
    sent: int
    answered: int

    @property
    def spam(self) -> int:
        return sum(count for label, count in self.labels.items() if label.is_spam)

    @property
    def good(self) -> int:
        return sum(count for label, count in self.labels.items() if label.is_good)


LABEL = "coalesce(act, placed)"
_GOOD = ", ".join(f"'{label}'" for label in Label if label.is_good)
_ENVELOPES = "messages JOIN envelopes ON message = number"


class Surveys:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def counts(self) -> Counts:
        query = f"SELECT {LABEL}, count(*), sum(sent), sum(answered) FROM messages GROUP BY 1"
        rows = self._database.execute(query).fetchall()
        labels = Counter({Label(label): count for label, count, *_ in rows})
        return Counts(labels, sum(row[2] for row in rows), sum(row[3] for row in rows))

    def threads(self) -> int:
        return int(
            self._database.execute("SELECT count(DISTINCT thread) FROM messages").fetchone()[0]
        )

    def size(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM messages").fetchone()[0])

    def last_number(self) -> int:
        return int(self._database.execute("SELECT max(number) FROM messages").fetchone()[0] or 0)

    def arrival_times(self) -> Iterator[int | None]:
        return (time for (time,) in self._database.execute("SELECT arrival FROM messages"))

    def senders_in_sent_folders(self) -> Iterator[str]:
        """Of mail that is there, or was deleted from there."""
        live = f"SELECT message FROM copies WHERE flags & {Flags.DELETED:d} = 0 AND role"
        rows = self._database.execute(
            f"SELECT json_extract(json, '$[0]') FROM {_ENVELOPES} WHERE number IN"
            f" ({live} = 'sent' UNION SELECT number FROM messages WHERE sent AND NOT EXISTS"
            f" ({live} IN ('inbox', 'archive', 'other') AND message = number))"
        )
        return (sender for (sender,) in rows if sender)

    def sent_mail(self) -> Iterator[Envelope]:
        rows = self._database.execute(f"SELECT id, json FROM {_ENVELOPES} WHERE sent")
        return (extracts.unpack_envelope(*row) for row in rows)

    def latest_good_received(self, count: int) -> list[str]:
        rows = self._database.execute(
            f"SELECT id FROM messages WHERE {LABEL} IN ({_GOOD}) AND NOT sent"
            " ORDER BY arrival DESC, id LIMIT ?",
            (count,),
        )
        return [id.hex() for (id,) in rows]

    def revisions(self) -> tuple[str, str]:
        """Digests of what the spam models, and the priority models, learn from."""
        spam = (
            f"SELECT hex(id) || {LABEL} || sent FROM messages"
            f" WHERE {LABEL} NOT IN ('none', 'hazy') ORDER BY number"
        )
        priority = (
            f"SELECT printf('%s %s %s %d %d %d %d', hex(id), {LABEL}, important, handling, sent,"
            " answered, answer_time) FROM messages ORDER BY number"
        )
        named = "SELECT name FROM names WHERE kind = 'named' ORDER BY name"
        return self._digest([spam]), self._digest([priority, named])

    def _digest(self, queries: Iterable[str]) -> str:
        digest = hashlib.sha256()
        for query in queries:
            for (text,) in self._database.execute(query):
                digest.update(text.encode())
        return digest.hexdigest()[:16]
