"""A thread that owns what only one thread may use, such as a connection."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager, ExitStack
from queue import SimpleQueue
from threading import Thread
from typing import Any, Generic, TypeVar

Tool = TypeVar("Tool")
T = TypeVar("T")


class Post(Generic[Tool]):
    """Does jobs in order. Unlike an executor's, its thread cannot keep the program from ending."""

    def __init__(self, opened: Callable[[], AbstractContextManager[Tool]]) -> None:
        self._opened = opened
        self._jobs: SimpleQueue[tuple[Callable[[Tool], Any], Future[Any]] | None] = SimpleQueue()
        self._thread = Thread(target=self._work, daemon=True)
        self._thread.start()

    def submit(self, job: Callable[[Tool], T]) -> Future[T]:
        future: Future[T] = Future()
        self._jobs.put((job, future))
        return future

    def close(self, patience: float = 0) -> None:
        """After the jobs that it has."""
        self._jobs.put(None)
        self._thread.join(patience)

    def _work(self) -> None:
        with ExitStack() as stack:
            tool = None
            for job, future in iter(self._jobs.get, None):
                try:
                    tool = tool or stack.enter_context(self._opened())
                    future.set_result(job(tool))
                except Exception as error:
                    future.set_exception(error)
