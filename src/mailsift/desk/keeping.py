"""Keeping up with a mailbox: learn what is new, judge the Inbox, and index the rest."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from threading import Event
from typing import NamedTuple, TypeAlias, TypeVar

from mailsift import inbox
from mailsift.desk.surveying import survey_of
from mailsift.desk.views import PAGE, Listing, Progress, Survey
from mailsift.errors import MailsiftError
from mailsift.judging import Bench
from mailsift.learning.reading import Reader
from mailsift.learning.settling import settle
from mailsift.learning.syncing import Portions, Sync
from mailsift.live.mailbox import Mailbox
from mailsift.live.sharing import named_folders, remembered_folders
from mailsift.live.watching import pause_after, told
from mailsift.mail.message import Message
from mailsift.priority.method import DEFAULT_PRIORITY_METHOD
from mailsift.reporting import Reporter
from mailsift.results import Result
from mailsift.sources.folder import Folder
from mailsift.sources.roles import Role
from mailsift.spam.method import DEFAULT_SPAM_METHOD
from mailsift.store.ledger import Ledger
from mailsift.store.lookups import Entry
from mailsift.store.search import SearchIndex

T = TypeVar("T")

# Only the Inbox is watched. The other folders are read so often.
_ROUND_SECONDS = 60
_REPORT_SECONDS = 0.3
_INDEXED_AT_ONCE = 2000


class Notice(NamedTuple):
    text: str


class Trouble(NamedTuple):
    cause: str  # empty when it is over


class Unindexed(NamedTuple):
    messages: int


News: TypeAlias = Listing | Survey | Progress | Notice | Trouble | Unindexed


class Messenger(Reporter):
    def __init__(self, tell: Callable[[News], None]) -> None:
        self.tell, self._said = tell, set[str]()

    def notice(self, text: str) -> None:
        if text not in self._said:  # or every round would say it again
            self._said.add(text)
            self.tell(Notice(text))

    def track(self, items: Iterable[T], doing: str, total: int | None = None) -> Iterator[T]:
        due = 0.0
        for done, item in enumerate(items):
            if time.monotonic() > due:
                self.tell(Progress(doing, done, total))
                due = time.monotonic() + _REPORT_SECONDS
            yield item


def _knowledge(ledger: Ledger) -> object:
    """What verdicts and priorities rest on."""
    return ledger.revision("spam"), ledger.revision("priority"), ledger.names.all("allowed")


class _Outdated(Event):
    """Set once someone else has taught the ledger, or deleted the index.

    Not on every write, or two pages on one home would wake each other for ever.
    """

    def __init__(self, ledger: Ledger) -> None:
        super().__init__()
        self._ledger, self._known = ledger, _knowledge(ledger)

    def is_set(self) -> bool:
        is_taught = self._ledger.is_unsettled() or _knowledge(self._ledger) != self._known
        return is_taught or not SearchIndex(self._ledger.home).exists()

    def wait(self, timeout: float | None = None) -> bool:
        time.sleep(timeout or 0)
        return self.is_set()


class _Learnt(NamedTuple):
    sync: Sync
    folders: Sequence[Folder]
    fingerprint: object = None  # None if the mailbox cannot be reached
    trouble: str = ""


@dataclass
class Keeper:
    ledger: Ledger
    mailbox: Mailbox
    messenger: Messenger
    give_way: Callable[[], None]  # waits while the user is busy correcting
    _portions: Portions = field(default_factory=Portions)
    _listed: object = None  # all that the last listing rested on
    _retry_at: float = 0
    _pause: float = 0

    def run(self) -> None:
        while True:
            try:
                self._round()
            except Exception as error:  # a bug that one message sets off must not end the page
                self._fail(error)
                time.sleep(min(self._pause, _ROUND_SECONDS))

    def _round(self) -> None:
        self.give_way()
        since = time.time()
        sync, folders, seen, trouble = self._learn()
        self.give_way()
        settle(self.ledger)
        outdated = _Outdated(self.ledger)
        self._publish(sync, folders, since)
        if seen is not None:
            self._pause = 0
            self.messenger.tell(Trouble(trouble))

        def has_news() -> bool:
            is_changed = seen is not None and self.mailbox.fingerprint() != seen
            return outdated.is_set() or sync.is_behind or is_changed

        if not self._index(has_news) or sync.is_behind:
            return
        if seen is not None:
            self.mailbox.wait(seen, _ROUND_SECONDS, outdated)
        while seen is None and time.time() < self._retry_at and not outdated.wait(_REPORT_SECONDS):
            pass

    def _learn(self) -> _Learnt:
        """A sync that broke off lists only what it reached, so a new one lists the ledger's."""
        sync, unused = (Sync(self.ledger, Reader(self.messenger)) for _ in range(2))
        if time.time() >= self._retry_at:
            try:
                folders = named_folders(self.ledger, self.mailbox)
                seen = self.mailbox.fingerprint()
                self._portions.read_next(sync, folders)
            except (MailsiftError, OSError) as error:
                self._fail(error)
            else:
                listed = {folder.path for folder in inbox.listed_folders(folders)}
                if broken := listed & sync.reader.broken_folders:
                    return _Learnt(unused, folders, seen, f"cannot read {min(broken)}")
                return _Learnt(sync, folders, seen)
        return _Learnt(unused, remembered_folders(self.ledger, self.mailbox))

    def _fail(self, error: Exception) -> None:
        self._pause = pause_after(error, self._pause)
        self._retry_at = time.time() + self._pause
        self.mailbox.close()
        self.messenger.notice(told(error))
        self.messenger.tell(Trouble(told(error)))

    def _publish(self, sync: Sync, folders: Sequence[Folder], since: float) -> None:
        ledger, roles = self.ledger, {folder.path: folder.role for folder in folders}
        whole = inbox.inbox_of(sync, folders)
        current = inbox.current(whole)
        basis = _knowledge(ledger), roles, len(whole), hash(tuple(current))
        if basis == self._listed:
            return
        results = [Result.of(sync.envelope(c.id), c.location, c.flags) for c, _ in current]
        bench = Bench(ledger, DEFAULT_SPAM_METHOD, DEFAULT_PRIORITY_METHOD, self.messenger)
        with closing(bench):
            bench.judge(results, sync, explain=False)
            threads = inbox.arranged(results, 0).threads
            bench.say_why(
                [t.lead for some in threads.values() for t in some[: PAGE * 3 // 2]], sync
            )
        left_out, listed_roles = len(whole) - len(current), {c.role for c, _ in whole}
        counts = ledger.surveys.counts()
        self.messenger.tell(
            Listing(since, threads, left_out, counts, roles, listed_roles or {Role.INBOX})
        )
        self.messenger.tell(survey_of(ledger))
        self._listed = basis

    def _index(self, has_news: Callable[[], bool]) -> bool:
        """False if it broke off, for something more urgent."""
        index = SearchIndex(self.ledger.home)
        lacking = index.lacking(self.ledger.lookups.entries())
        while lacking:
            self.messenger.tell(Unindexed(len(lacking)))
            index.add(self._read(lacking[:_INDEXED_AT_ONCE]))
            if (lacking := lacking[_INDEXED_AT_ONCE:]) and has_news():
                return False
        self.messenger.tell(Unindexed(0))
        return True

    def _read(self, entries: Sequence[Entry]) -> Iterator[tuple[Entry, Message]]:
        with self.ledger.snapshot():
            known = (entry for entry in entries if self.ledger.messages.standing(entry.id))
            yield from ((entry, self.ledger.messages.read(entry.id)) for entry in known)
