"""Verdicts and reasons on demand, from the models of one round and the labels as they are now."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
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
    def __init__(self, ledger: Ledger, spam: Bench, priority: Bench) -> None:
        self._ledger, self._spam, self._priority = ledger, spam, priority

    def fill_in(self, results: Sequence[Result]) -> None:
        mail = _Extracts(self._ledger)
        self._spam.judge(results, mail, explain=False)
        self._priority.judge(results, mail, explain=False)

    def reasons(self, result: Result) -> tuple[list[str], list[str]]:
        """For its verdict, and for its priority."""
        [spam], [priority] = (self._reasons(b, [result]) for b in (self._spam, self._priority))
        return spam, priority

    def say_why(self, results: Sequence[Result]) -> None:
        known = [result for result in results if self._ledger.messages.standing(result.id)]
        for bench, is_good in ((self._priority, True), (self._spam, False)):
            asked = [result for result in known if (result.verdict is Verdict.HAM) == is_good]
            for result, reasons in zip(asked, self._reasons(bench, asked), strict=True):
                result.why = next(iter(reasons), "")

    def _reasons(self, bench: Bench, results: Sequence[Result]) -> list[list[str]]:
        copies = [replace(result) for result in results]
        bench.judge(copies, _Extracts(self._ledger), explain=True)
        return [copy.reasons or [] for copy in copies]


@contextmanager
def open_judge(home: Path) -> Iterator[Judge]:
    with (
        open_ledger(home) as ledger,
        closing(Bench(ledger, DEFAULT_SPAM_METHOD, None, Reporter())) as spam,
        closing(Bench(ledger, None, DEFAULT_PRIORITY_METHOD, Reporter())) as priority,
    ):
        yield Judge(ledger, spam, priority)
