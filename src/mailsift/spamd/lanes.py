"""Queues of requests, each with workers of its own, so that slow work holds up no quick work."""

import asyncio
from contextlib import closing, suppress
from typing import NamedTuple

from mailsift.spamd.log import Log
from mailsift.spamd.protocol import Exit, RefusalError, Request
from mailsift.spamd.settings import Settings
from mailsift.spamd.worker import Worker

LARGE_BYTES = 256_000

# NumPy has a fixed cost for each call, so the requests that are waiting are judged together.
_LARGEST_BATCH = 32
_QUICK_SECONDS = 3
_LEARNING_SECONDS = 600
_STARTING_SECONDS = 60
# So often an idle worker is asked for nothing, to see that it lives and to find new models.
_IDLE_SECONDS = 1
# Before a worker is replaced, in case the next fails as well.
_PAUSE_SECONDS = 0.5


class _Job(NamedTuple):
    request: Request
    reply: asyncio.Future[bytes]


class _Lane:
    """What fails here goes to the `fallback`. Without one, workers start only when needed."""

    def __init__(
        self, settings: Settings, log: Log, seconds: float, fallback: "_Lane | None" = None
    ) -> None:
        self._settings, self._log, self._seconds, self._fallback = settings, log, seconds, fallback
        self.jobs = asyncio.Queue[_Job]()
        self.started = asyncio.Semaphore(0)

    async def keep_a_worker(self) -> None:
        while True:
            batch: list[_Job] = []
            while not batch and not self._fallback:
                batch = await self._next_batch()
            try:
                with closing(await Worker.start(self._settings)) as worker:
                    await self._run(worker, [], _STARTING_SECONDS)
                    self.started.release()
                    while True:
                        await self._run(worker, batch, self._seconds)
                        batch = await self._next_batch()
                        while batch and worker.has_died:  # while idle, so these are not to blame
                            self.jobs.put_nowait(batch.pop())
            except TimeoutError:
                self._log.notice("A worker took too long, and is replaced.")
                self._give_up(batch, Exit.TIMEOUT, "it took too long")
            except (EOFError, OSError):
                self._log.notice("A worker has died, and is replaced.")
                self._give_up(batch, Exit.TEMPFAIL, "the worker has died")
            await asyncio.sleep(_PAUSE_SECONDS)

    async def _next_batch(self) -> list[_Job]:
        batch = []
        if self.jobs.empty():
            with suppress(TimeoutError):
                async with asyncio.timeout(_IDLE_SECONDS):
                    batch.append(await self.jobs.get())
        while len(batch) < (_LARGEST_BATCH if self._fallback else 1) and not self.jobs.empty():
            batch.append(self.jobs.get_nowait())
        return [job for job in batch if not job.reply.done()]

    async def _run(self, worker: Worker, batch: list[_Job], seconds: float) -> None:
        async with asyncio.timeout(seconds):
            answers = await worker.answers([job.request for job in batch])
        for job, reply in zip(batch, answers.replies, strict=True):
            if not job.reply.done():
                job.reply.set_result(reply)
        self._log.take(answers.notices, answers.records)

    def _give_up(self, batch: list[_Job], code: Exit, text: str) -> None:
        for job in batch:
            if self._fallback:
                self._fallback.jobs.put_nowait(job)
            elif not job.reply.done():
                job.reply.set_exception(RefusalError(code, text))


class Lanes:
    def __init__(self, settings: Settings, log: Log) -> None:
        self._settings, self._loop = settings, asyncio.get_running_loop()
        self._deadlines: dict[asyncio.Future[bytes], float] = {}
        self._slow = _Lane(settings, log, settings.timeout)
        self._quick = _Lane(settings, log, _QUICK_SECONDS, fallback=self._slow)
        self._learning = _Lane(settings, log, _LEARNING_SECONDS)

    def start(self, group: asyncio.TaskGroup) -> list[asyncio.Task[None]]:
        workers = self._settings.workers
        lanes = [*[self._quick] * workers, *[self._slow] * max(workers // 2, 2), self._learning]
        chores = [*(lane.keep_a_worker() for lane in lanes), self._end_long_waits()]
        return list(map(group.create_task, chores))

    async def _end_long_waits(self) -> None:
        """Which costs less than a timer for each request."""
        while True:
            await asyncio.sleep(_IDLE_SECONDS)
            now = self._loop.time()
            for reply, deadline in self._deadlines.items():
                if deadline <= now and not reply.done():
                    reply.set_exception(TimeoutError())

    async def until_ready(self) -> None:
        for _ in range(self._settings.workers):
            await self._quick.started.acquire()

    async def answer(self, request: Request) -> bytes:
        job = _Job(request, self._loop.create_future())
        if request.verb == "TELL":
            lane, seconds = self._learning, float(_LEARNING_SECONDS)
        else:
            lane = self._slow if len(request.message) > LARGE_BYTES else self._quick
            seconds = _QUICK_SECONDS + self._settings.timeout
        lane.jobs.put_nowait(job)
        self._deadlines[job.reply] = self._loop.time() + seconds
        try:
            return await job.reply
        finally:
            del self._deadlines[job.reply]
