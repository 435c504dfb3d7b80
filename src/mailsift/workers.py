"""Work spread over the processor's cores, with the same results as on one.

`multiprocessing` would run a library user's main script again in each worker, and leave workers
behind when it is killed. These end when their pipe does.
"""

import os
import pickle
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from mailsift.errors import TryAgainError, UsageError
from mailsift.process import tune_process

if TYPE_CHECKING:
    from concurrent.futures import Future

Item = TypeVar("Item")
Kept = TypeVar("Kept")
Outcome = TypeVar("Outcome")

_COUNT_VARIABLE = "MAILSIFT_WORKERS"
# One process reads and writes for all, and cannot feed more.
_MOST_WORKERS = 8
# About what a worker takes to start.
_WORTH_SECONDS = 0.15
_IDLE_SECONDS = 10
_AHEAD = 3  # jobs for each worker


class WorkerError(Exception):
    """The worker has gone, or the function raised."""


def worker_count() -> int:
    """With 1, all work is done in this process."""
    if given := os.environ.get(_COUNT_VARIABLE):
        if not (given.isascii() and given.isdigit() and int(given)):
            raise UsageError(f"{_COUNT_VARIABLE} is {given!r}, and not a number of processes")
        return int(given)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_WORKERS)


class Worker:
    """A process that makes one call at a time."""

    def __init__(self, idle_seconds: int = _IDLE_SECONDS) -> None:
        from concurrent.futures import ThreadPoolExecutor  # late: small jobs need no worker
        from subprocess import DEVNULL, PIPE, Popen

        settings = {_COUNT_VARIABLE: "1"}
        settings["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
        command = [sys.executable, "-P", "-m", __name__, str(idle_seconds)]
        self._process = Popen(
            command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=os.environ | settings
        )
        self._caller = ThreadPoolExecutor(1)
        self._calls: list[Future[Any]] = []

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    @property
    def load(self) -> int:
        return sum(not call.done() for call in self._calls)

    def start(self, function: Callable[[], Outcome]) -> "Future[Outcome]":
        """After the calls that it has already been given."""
        call = self._caller.submit(self._call, pickle.dumps(function, pickle.HIGHEST_PROTOCOL))
        self._calls = [*(earlier for earlier in self._calls if not earlier.done()), call]
        return call

    def _call(self, request: bytes) -> Any:
        assert self._process.stdin
        assert self._process.stdout
        try:
            self._process.stdin.write(request)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            raise WorkerError from error

    def close(self) -> None:
        self._process.kill()
        self._caller.shutdown(cancel_futures=True)
        with suppress(OSError), self._process:  # closes the pipes, and waits
            pass


class Crew:
    """Workers that start once they are worth it. What one of them fails to do is done here."""

    def __init__(self) -> None:
        self._workers: list[Worker] = []
        self._seconds_alone = 0.0

    def map(
        self, function: Callable[[Item], Outcome], jobs: Iterable[tuple[Kept, Item]]
    ) -> Iterator[tuple[Kept, Outcome]]:
        """In order. The function, the items and the outcomes are pickled; what is kept is not."""
        pending: deque[_Job[Kept, Item]] = deque()
        try:
            for job in self._started(function, jobs):
                pending.append(job)
                while pending and (
                    len(pending) > _AHEAD * len(self._workers) or pending[0].is_done
                ):
                    yield pending.popleft().finished(function)
        except TryAgainError:  # so that a connection that keeps breaking still gets somewhere
            yield from (job.finished(function) for job in pending)
            raise
        while pending:
            yield pending.popleft().finished(function)

    def close(self) -> None:
        while self._workers:
            self._workers.pop().close()

    def _started(
        self, function: Callable[[Item], Outcome], jobs: Iterable[tuple[Kept, Item]]
    ) -> Iterator["_Job[Kept, Item]"]:
        warming: list[Future[bool]] = []
        for kept, item in jobs:
            if not warming and self._seconds_alone > _WORTH_SECONDS:
                # Unpickling the function makes a worker import and load what it needs.
                warming = [worker.start(partial(callable, function)) for worker in self._hired()]
            if any(call.done() for call in warming):
                worker = min(self._workers, key=lambda worker: worker.load)
                yield _Job(kept, item, worker.start(partial(function, item)))
            else:
                started = time.monotonic()
                yield _Job(kept, item, None)
                self._seconds_alone += time.monotonic() - started

    def _hired(self) -> list[Worker]:
        if not all(worker.is_alive for worker in self._workers):
            self.close()
        with suppress(OSError):  # the system will not start another process
            while len(self._workers) < worker_count() > 1:
                self._workers.append(Worker())
        return self._workers


class _Job(NamedTuple, Generic[Kept, Item]):
    kept: Kept
    item: Item
    call: "Future[Any] | None"

    @property
    def is_done(self) -> bool:
        return self.call is None or self.call.done()

    def finished(self, function: Callable[[Item], Outcome]) -> tuple[Kept, Outcome]:
        if self.call is not None:
            with suppress(WorkerError):
                return self.kept, self.call.result()
        return self.kept, function(self.item)


def _serve(idle_seconds: int) -> None:
    requests, replies = sys.stdin.buffer, open(os.dup(1), "wb")  # noqa: SIM115
    tune_process()
    os.dup2(2, 1)  # a library's print must not pass for a reply
    while True:
        leaving = threading.Timer(idle_seconds, os._exit, (0,))
        leaving.daemon = True
        leaving.start()
        function = pickle.load(requests)
        leaving.cancel()
        replies.write(pickle.dumps(function(), pickle.HIGHEST_PROTOCOL))
        replies.flush()


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
