"""The spam model and the priority model, fitted side by side where that is worth a process."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path

from mailsift.learning.priority_model import PriorityModel
from mailsift.reporting import Reporter
from mailsift.store.ledger import Ledger, open_ledger
from mailsift.store.models import load_newest
from mailsift.workers import Worker, WorkerError, worker_count

_WORTH_MESSAGES = 2000


@contextmanager
def priority_fitted_meanwhile(ledger: Ledger, method: str | None) -> Iterator[None]:
    """If the worker fails, the model is simply fitted when it is next asked for."""
    if not method or worker_count() == 1 or _unranked(ledger, method) < _WORTH_MESSAGES:
        yield
        return
    with closing(Worker()) as worker:
        fitting = worker.start(partial(_fit, ledger.home, method))
        yield
        with suppress(WorkerError):
            fitting.result()


def _unranked(ledger: Ledger, method: str) -> int:
    last = load_newest(ledger.home, method)
    return ledger.surveys.size() - (len(last["ids"]) if last else 0)


def _fit(home: Path, method: str) -> None:
    with open_ledger(home) as ledger:
        PriorityModel(ledger, method, Reporter())
