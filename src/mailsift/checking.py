"""`check` and `rank`: mail is judged in batches, each by a worker with a bench of its own."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from mailsift.judging import Bench
from mailsift.learning.reading import Read, Reader
from mailsift.reporting import Reporter
from mailsift.results import Result
from mailsift.sources.folder import Folder
from mailsift.store.ledger import Ledger, open_ledger

_held = ExitStack()  # in a worker, which ends before the verb's own ledger is closed


def judged(
    folders: Sequence[Folder], bench: Bench, ledger: Ledger, explain: bool, reporter: Reporter
) -> Iterator[Result]:
    reader, judge = Reader(reporter), _Judge(ledger.home, bench, explain)
    copies = (copy for folder in folders for copy in reader.copies(folder))
    for _, (results, notices) in reader.in_batches(copies, judge, ledger.crew):
        for text in notices:
            reporter.notice(text)
        yield from results


@dataclass
class _Notices(Reporter):
    texts: list[str] = field(default_factory=list)

    def notice(self, text: str) -> None:
        self.texts.append(text)


@dataclass
class _Judge:
    home: Path
    bench: Bench
    explain: bool
    notices: _Notices = field(default_factory=_Notices)

    def __call__(self, read: list[Read]) -> tuple[list[Result], list[str]]:
        results = self.bench.judge_read(read, self.explain)
        texts, self.notices.texts = self.notices.texts, []
        return results, texts

    def __reduce__(self) -> tuple[Any, ...]:
        return _workers_judge, (self.home, *self.bench.methods, self.explain)


@lru_cache(maxsize=1)
def _workers_judge(home: Path, spam: str | None, priority: str | None, explain: bool) -> _Judge:
    notices = _Notices()
    bench = Bench(_held.enter_context(open_ledger(home)), spam, priority, notices)
    return _Judge(home, bench, explain, notices)
