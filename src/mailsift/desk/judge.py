"""Verdicts and reasons on demand, from the models of one round and the labels as they are now."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from mailsift.judging import Bench
from mailsift.learning.verdicts import Verdict
from mailsift.mail.message import Message
from mailsift.priority.method import DEFAULT_PRIORITY_METHOD
from mailsift.reporting import Reporter
from mailsift.results import Result
from mailsift.spam.method import DEFAULT_SPAM_METHOD
from mailsift.store.ledger import Ledger, open_ledger


class _Extracts:
    """Offers no originals: reading an image takes seconds, and is left to the keeper."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._read = ledger, dict[str, Message]()

    def message(self, id: str) -> Message:
        if id not in self._read:
            self._read[id] = self._ledger.messages.read(id)
        return self._read[id]

    def originals(self, ids: Collection[str]) -> Iterator[tuple[str, bytes]]:
        return iter(())


class Judge:
    def __init__(self, ledger: Ledger, bench: Bench) -> None:
        self._ledger, self._bench = ledger, bench

    def fill_in(self, results: Sequence[Result]) -> None:
        self._bench.judge(results, _Extracts(self._ledger), explain=False)

    def reasons(self, result: Result) -> tuple[list[str], list[str]]:
        """For its verdict, and for its priority unless it is spam."""
        mail = _Extracts(self._ledger)
        [spam] = self._bench.spam_reasons([result], mail)
        if result.verdict is Verdict.SPAM:
            return spam, []
        [priority] = self._bench.priority_reasons([result], mail)
        return spam, priority

    def say_why(self, results: Sequence[Result]) -> None:
        """Forgotten mail is listed, but has no extract."""
        known = [result for result in results if self._ledger.messages.standing(result.id)]
        self._bench.say_why(known, _Extracts(self._ledger))


@contextmanager
def open_judge(home: Path) -> Iterator[Judge]:
    with (
        open_ledger(home) as ledger,
        closing(Bench(ledger, DEFAULT_SPAM_METHOD, DEFAULT_PRIORITY_METHOD, Reporter())) as bench,
    ):
        yield Judge(ledger, bench)
