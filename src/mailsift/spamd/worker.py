"""A process that answers requests, and the server's end of the line to it."""

import asyncio
import gc
import multiprocessing
import pickle
import signal
import socket
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.process import BaseProcess
from typing import Any, NamedTuple, Self

from mailsift.process import tune_process
from mailsift.spamd.protocol import Request
from mailsift.spamd.settings import Settings

STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)
# Init scripts send this to make spamd reload, which here happens by itself.
RELOAD_SIGNALS = (signal.SIGHUP,) if hasattr(signal, "SIGHUP") else ()

_LENGTH_BYTES = 8


class Answers(NamedTuple):
    replies: list[bytes]
    notices: list[str]
    records: list[dict[str, Any]]


class Worker:
    def __init__(
        self, process: BaseProcess, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        self._process, self._reader, self._writer = process, reader, writer

    @classmethod
    async def start(cls, settings: Settings) -> Self:
        ours, theirs = socket.socketpair()
        with theirs:
            spawning = multiprocessing.get_context("spawn")
            process = spawning.Process(target=_work, args=(theirs, settings))
            process.start()
        return cls(process, *await asyncio.open_connection(sock=ours, limit=1 << 20))

    @property
    def has_died(self) -> bool:
        return self._reader.at_eof()

    async def answers(self, requests: Sequence[Request]) -> Answers:
        """Raises EOFError or OSError if it dies."""
        self._writer.write(pickle.dumps(requests))
        length = int.from_bytes(await self._reader.readexactly(_LENGTH_BYTES))
        answers: Answers = pickle.loads(await self._reader.readexactly(length))
        return answers

    def close(self) -> None:
        self._writer.transport.abort()
        self._process.kill()
        self._process.join()
        self._process.close()


def _work(line: socket.socket, settings: Settings) -> None:
    """Until the server has gone. It is the server that stops on a signal, when the work is done."""
    for number in (*STOP_SIGNALS, *RELOAD_SIGNALS):
        signal.signal(number, signal.SIG_IGN)
    tune_process()
    from mailsift.spamd.answering import Answerer  # late: the server needs none of it

    answerer = Answerer(settings)
    gc.freeze()  # or each full collection would walk through all that was imported
    with line, line.makefile("rb") as incoming, suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            data = pickle.dumps(answerer.answers(pickle.load(incoming)))
            line.sendall(len(data).to_bytes(_LENGTH_BYTES) + data)
