"""The keeper's latest listing, with the corrections that have been made since."""

import time
from bisect import insort
from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path
from threading import RLock
from typing import TypeVar

from mailsift import inbox
from mailsift.desk.judge import Judge, open_judge
from mailsift.desk.posts import Post
from mailsift.desk.views import Listing, NotReadyError
from mailsift.results import Result, Section, Thread
from mailsift.sources.folder import Flags
from mailsift.store.ledger import Ledger, open_ledger
from mailsift.store.places import CopyRecord

T = TypeVar("T")


class Board:
    def __init__(self, home: Path) -> None:
        self._home, self._lock = home, RLock()
        self._current: tuple[Listing, Post[Judge]] | None = None
        self._touched: dict[str, float] = {}  # when each message was last corrected or moved

    @property
    def is_ready(self) -> bool:
        return self._current is not None

    @property
    def listing(self) -> Listing:
        return self._ready()[0]

    def ask(self, question: Callable[[Judge], T]) -> T:
        with self._lock:
            answer = self._ready()[1].submit(question)
        return answer.result()

    def put_up(self, listing: Listing) -> None:
        judge = Post(partial(open_judge, self._home))
        leads = [threads[0].lead for threads in listing.threads.values() if threads]
        try:
            # Loads the models and fills their caches, before anyone has to wait for that.
            judge.submit(lambda judge: judge.say_why(leads)).result()
        except Exception:
            judge.close()
            raise
        with self._lock:
            self.close()
            self._current = listing, judge
            self._touched = {id: at for id, at in self._touched.items() if at >= listing.since}
            self._list_again(self._touched)

    def touch(self, ids: Collection[str]) -> None:
        """Their labels or their places have changed in the ledger."""
        with self._lock:
            self._touched |= dict.fromkeys(ids, time.time())
            if self.is_ready:
                self._list_again(ids)

    def threads(self, section: Section, start: int, count: int) -> list[Thread]:
        threads = self.listing.threads[section][start : start + count]
        if unexplained := [thread.lead for thread in threads if thread.lead.why is None]:
            self.ask(lambda judge: judge.say_why(unexplained))
        return threads

    def copies(self, ledger: Ledger, id: str) -> Iterator[tuple[str, str, CopyRecord]]:
        """Those in this mailbox, each with its folder and key."""
        roles = self.listing.roles
        for folder, copies in ledger.places.copies_by_folder(id).items():
            for key, copy in copies.items() if folder in roles else ():
                if Flags.DELETED not in copy.flags:
                    yield folder, key, copy

    def close(self) -> None:
        if self._current:
            self._current[1].close()

    def _ready(self) -> tuple[Listing, Post[Judge]]:
        if self._current is None:
            raise NotReadyError
        return self._current

    def _list_again(self, ids: Collection[str]) -> None:
        """Only their threads, since a listing can hold tens of thousands."""
        if not ids:
            return
        listing = self.listing
        with open_ledger(self._home) as ledger, ledger.snapshot():
            roots = {s.thread or id for id in ids if (s := ledger.messages.standing(id))} | set(ids)
            old = [t for some in listing.threads.values() for t in some if t.lead.thread in roots]
            results = [
                Result.of(ledger.messages.envelope(id), copy.location, copy.flags)
                for id in {*ids, *(result.id for thread in old for result in thread.results)}
                for _, _, copy in self.copies(ledger, id)
                if copy.role in listing.listed_roles
            ]
        self.ask(lambda judge: judge.fill_in(results))
        threads = {}
        for section, new in inbox.arranged(results, 0).threads.items():
            threads[section] = [t for t in listing.threads[section] if t.lead.thread not in roots]
            for thread in new:
                insort(threads[section], thread, key=inbox.place_in_section)
        listing.threads = threads
