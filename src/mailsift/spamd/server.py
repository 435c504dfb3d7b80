"""Take clients until a signal comes, and then finish with those in hand."""

import asyncio
import signal
import socket
from contextlib import suppress
from itertools import islice

from mailsift.spamd.client import GRACE_SECONDS, Client, Room
from mailsift.spamd.lanes import Lanes
from mailsift.spamd.listening import most_connections, name_of
from mailsift.spamd.log import Log
from mailsift.spamd.protocol import PONG, Exit, RefusalError
from mailsift.spamd.settings import Settings
from mailsift.spamd.worker import RELOAD_SIGNALS, STOP_SIGNALS

_PAUSE_SECONDS = 0.005


def serve(listeners: list[socket.socket], settings: Settings, log: Log) -> None:
    for listener in listeners:
        listener.setblocking(False)
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:  # on Windows too
        runner.run(_run(listeners, settings, log))


async def _run(listeners: list[socket.socket], settings: Settings, log: Log) -> None:
    await _Server(listeners, settings, log).run()


class _Server:
    def __init__(self, listeners: list[socket.socket], settings: Settings, log: Log) -> None:
        self._listeners, self._settings, self._log = listeners, settings, log
        self._lanes, self._room = Lanes(settings, log), Room(settings)
        self._most_clients = most_connections(settings.workers)
        self._loop, self._is_stopping = asyncio.get_running_loop(), False
        self._talks: dict[Client, asyncio.Task[None]] = {}  # oldest first

    async def run(self) -> None:
        stop = asyncio.Event()
        for number in STOP_SIGNALS:
            signal.signal(number, lambda *_: self._loop.call_soon_threadsafe(stop.set))
        for number in RELOAD_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        async with asyncio.TaskGroup() as group:
            chores = [*self._lanes.start(group), group.create_task(self._open())]
            await stop.wait()
            await self._finish()
            for chore in chores:
                chore.cancel()
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)

    async def _open(self) -> None:
        await self._lanes.until_ready()
        if not self._is_stopping:
            self._log.notice(f"Listening on {', '.join(map(name_of, self._listeners))}")
        for listener in self._listeners:
            self._listen(listener)

    def _listen(self, listener: socket.socket) -> None:
        if not self._is_stopping:
            self._loop.add_reader(listener, self._accept, listener)

    def _accept(self, listener: socket.socket) -> None:
        try:
            while len(self._talks) < self._most_clients:
                self._take(listener)
        except BlockingIOError:
            return
        except OSError as error:
            self._log.notice(f"A client could not be taken: {error}")
        else:
            self._log.notice("There are too many clients, so the slowest are dropped.")
            slow = (client for client in self._talks if client.keeps_us_waiting)
            for client in islice(slow, 1 + self._most_clients // 20):
                client.hurry()
        self._loop.remove_reader(listener)
        self._loop.call_later(_PAUSE_SECONDS, self._listen, listener)

    def _take(self, listener: socket.socket) -> None:
        connection, _ = listener.accept()
        connection.setblocking(False)
        client = Client(connection, self._loop, self._settings, self._room)
        self._talks[client] = self._loop.create_task(self._talk(client))

    async def _finish(self) -> None:
        self._is_stopping = True
        for listener in self._listeners:
            self._loop.remove_reader(listener)
            with listener, suppress(OSError):
                while True:  # these have connected, and so would not try another host
                    self._take(listener)
        while self._talks:
            await asyncio.wait(self._talks.values(), timeout=GRACE_SECONDS)
            for client in self._talks:
                if not client.has_spoken:
                    client.hurry()

    async def _talk(self, client: Client) -> None:
        try:
            await client.send(await self._reply_to(client))
        except RefusalError as refusal:
            self._log.notice(f"A request was refused: {refusal}")
            with suppress(OSError):
                await client.send(refusal.reply)
                if client.has_spoken:
                    await client.linger()
        except OSError:
            pass  # it has gone, or does not read
        finally:
            del self._talks[client]
            client.close()

    async def _reply_to(self, client: Client) -> bytes:
        try:
            request = await client.request()
            if request is None or request.verb == "SKIP":
                return b""
            reply = PONG if request.verb == "PING" else await self._lanes.answer(request)
        except TimeoutError:
            raise RefusalError(Exit.TIMEOUT, "it took too long") from None
        client.check_nothing_follows()
        return reply
