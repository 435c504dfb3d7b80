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
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, BinaryIO, Generic, NamedTuple, TypeVar

from mailsift.errors import TryAgainError, UsageError
from mailsift.process import usable_cores

if TYPE_CHECKING:
    from concurrent.futures import Future
    from subprocess import Popen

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
# Ctrl-C is for the parent, which then stops its children.
_PROGRAM = """
import signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN)
from mailsift.process import tune_process, usable_cores; tune_process()
from {0.__module__} import {0.__name__}; {0.__name__}(*sys.argv[1:])
"""


class WorkerError(Exception):
    """The worker has gone, or the function raised."""


def worker_count() -> int:
    """With 1, all work is done in this process."""
    if given := os.environ.get(_COUNT_VARIABLE):
        if not (given.isascii() and given.isdigit() and int(given)):
            raise UsageError(f"{_COUNT_VARIABLE} is {given!r}, and not a number of processes")
        return int(given)
    return min(usable_cores(), _MOST_WORKERS)


def start_child(
    main: Callable[..., None], *arguments: str, stderr: int | None = None, **settings: str
) -> "Popen[bytes]":
    """A process that runs `main`, which should begin with `pipes_to_parent`."""
    from subprocess import PIPE, Popen  # late: small jobs need no process

    settings["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
    command = [sys.executable, "-P", "-c", _PROGRAM.format(main), *arguments]
    return Popen(command, stdin=PIPE, stdout=PIPE, stderr=stderr, env=os.environ | settings)


def pipes_to_parent() -> tuple[BinaryIO, BinaryIO]:
    """Input and output, out of the reach of a password command or a library's print."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return pipes


class Worker:
    """A process that makes one call at a time."""

    def __init__(self, idle_seconds: int = _IDLE_SECONDS) -> None:
        from concurrent.futures import ThreadPoolExecutor  # late: small jobs need no worker
        from subprocess import DEVNULL

        alone = {_COUNT_VARIABLE: "1"}
        self._process = start_child(_serve, str(idle_seconds), stderr=DEVNULL, **alone)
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
            pickle.dump(request, self._process.stdin, pickle.HIGHEST_PROTOCOL)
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


def _serve(idle_seconds: str) -> None:
    (requests, replies), calls = pipes_to_parent(), SimpleQueue[bytes]()
    threading.Thread(target=_listen, args=(requests, calls), daemon=True).start()
    try:
        while True:
            function = pickle.loads(calls.get(timeout=int(idle_seconds)))
            replies.write(pickle.dumps(function(), pickle.HIGHEST_PROTOCOL))
            replies.flush()
    finally:  # it lay idle, or the function raised
        os._exit(0)


def _listen(requests: BinaryIO, calls: SimpleQueue[bytes]) -> None:
    """In a thread, so that a long call ends too when the parent does."""
    try:
        while True:
            calls.put(pickle.load(requests))
    finally:
        os._exit(0)
