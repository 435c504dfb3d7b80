"""One client's connection: its request in, and our reply out."""

import asyncio
import socket
import zlib
from collections.abc import Awaitable
from contextlib import suppress
from typing import TypeVar

from mailsift.spamd.lanes import LARGE_BYTES
from mailsift.spamd.protocol import Exit, RefusalError, Request, read_head
from mailsift.spamd.settings import Settings

T = TypeVar("T")

# A client has at least this long, even if we are full or stopping.
GRACE_SECONDS = 1

_LONGEST_HEAD = 8192
_CHUNK_BYTES = 65_536
# All the large messages in hand may take the room of so many of the largest.
_ROOM_IN_MESSAGES = 4
_LINGER_SECONDS = 2


class Room:
    """For messages in memory. Small ones always fit, so that large ones cannot crowd them out."""

    def __init__(self, settings: Settings) -> None:
        self.free = _ROOM_IN_MESSAGES * settings.max_size


class Client:
    def __init__(
        self,
        connection: socket.socket,
        loop: asyncio.AbstractEventLoop,
        settings: Settings,
        room: Room,
    ) -> None:
        self._socket, self._settings, self._room = connection, settings, room
        self._loop, self._held = loop, 0
        self.has_spoken = False
        self._since, self._seconds = self._loop.time(), settings.timeout  # to send, or to read
        self._timer: asyncio.Timeout | None = None

    @property
    def keeps_us_waiting(self) -> bool:
        return self._timer is not None

    def hurry(self) -> None:
        self._seconds = GRACE_SECONDS
        if self._timer and not self._timer.expired():
            self._timer.reschedule(self._since + self._seconds)

    async def _in_time(self, transfer: Awaitable[T]) -> T:
        """Only once the socket would block, since most requests then need no timer."""
        try:
            async with asyncio.timeout_at(self._since + self._seconds) as self._timer:
                return await transfer
        finally:
            self._timer = None

    async def _receive(self) -> bytes:
        try:
            return self._socket.recv(_CHUNK_BYTES)
        except BlockingIOError:
            return await self._in_time(self._loop.sock_recv(self._socket, _CHUNK_BYTES))

    async def request(self) -> Request | None:
        """None if it hangs up without a word, as a health check does."""
        start = b""
        while not (start and (found := read_head(start))):
            if len(start) > _LONGEST_HEAD:
                raise RefusalError(Exit.PROTOCOL, "the headers are too long")
            if not (chunk := await self._receive()):
                if start:
                    raise RefusalError(Exit.PROTOCOL, "the request ends in its headers")
                return None
            start, self.has_spoken = start + chunk, True
        request, end = found
        if request.verb in ("PING", "SKIP"):
            return request
        if request.verb == "TELL" and not self._settings.allow_tell:
            raise RefusalError(Exit.UNAVAILABLE, "TELL needs --allow-tell")
        message = start[end:]
        self._hold(len(message))
        if len(message) != request.length:
            message = await self._body(message, request.length)
        if request.is_compressed:
            message = await self._inflated(message)
        return request._replace(message=message)

    async def _body(self, start: bytes, length: int | None) -> bytes:
        self._check_size(length or 0)
        chunks, size = [start], len(start)
        while length is None or size < length:
            if not (chunk := await self._receive()):
                if length is None:
                    break
                raise RefusalError(Exit.PROTOCOL, "the message is shorter than its Content-length")
            chunks.append(chunk)
            self._hold(size := size + len(chunk))
            if size > LARGE_BYTES:  # a quick sender would otherwise never let go of the loop
                await asyncio.sleep(0)
        body = b"".join(chunks)
        if length is not None:
            _check_surplus(body[length:])
        return body[:length]

    async def _inflated(self, data: bytes) -> bytes:
        """In pieces, so that a bomb takes no more time or room than a message may."""
        inflater, chunks, size = zlib.decompressobj(), [], 0
        for at in range(0, len(data), _CHUNK_BYTES):
            rest = data[at : at + _CHUNK_BYTES]
            while not inflater.eof and (chunk := _inflate(inflater, rest)):
                chunks.append(chunk)
                self._hold(size := size + len(chunk))
                rest = inflater.unconsumed_tail
                await asyncio.sleep(0)
        if not inflater.eof:
            raise RefusalError(Exit.DATAERR, "the zlib data is cut off")
        return b"".join(chunks)

    def _check_size(self, size: int) -> None:
        if size > self._settings.max_size:
            raise RefusalError(Exit.DATAERR, "the message is larger than --max-size")

    def _hold(self, size: int) -> None:
        self._check_size(size)
        if size > max(LARGE_BYTES, self._held):
            if size - self._held > self._room.free:
                raise RefusalError(Exit.TEMPFAIL, "too many large messages are in hand")
            self._room.free, self._held = self._room.free - (size - self._held), size

    def check_nothing_follows(self) -> None:
        """Or a Content-length that is too small would have us return a part of the message."""
        with suppress(BlockingIOError):
            _check_surplus(self._socket.recv(_CHUNK_BYTES))

    async def send(self, reply: bytes) -> None:
        with suppress(BlockingIOError):
            reply = reply[self._socket.send(reply) :]
        if reply:
            self._since, self._seconds = self._loop.time(), self._settings.timeout
            await self._in_time(self._loop.sock_sendall(self._socket, reply))

    async def linger(self) -> None:
        """To close on data that is unread would reset the connection, and lose our reply."""
        self._socket.shutdown(socket.SHUT_WR)
        async with asyncio.timeout(_LINGER_SECONDS):
            while await self._loop.sock_recv(self._socket, _CHUNK_BYTES):
                await asyncio.sleep(0)

    def close(self) -> None:
        self._room.free += self._held
        self._socket.close()


def _check_surplus(surplus: bytes) -> None:
    if surplus not in (b"", b"\n", b"\r\n"):  # some clients end with a line end of their own
        raise RefusalError(Exit.PROTOCOL, "the message is longer than its Content-length")


def _inflate(inflater: "zlib._Decompress", data: bytes) -> bytes:
    try:
        return inflater.decompress(data, LARGE_BYTES)
    except zlib.error:
        raise RefusalError(Exit.DATAERR, "the zlib data is damaged") from None
