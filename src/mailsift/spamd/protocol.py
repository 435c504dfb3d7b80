"""Requests and replies, as spamc, Exim and the milters read and write them."""

import re
from enum import IntEnum
from typing import NamedTuple

from mailsift.delivery import codes
from mailsift.delivery.stamping import stamped
from mailsift.delivery.stamps import REQUIRED_POINTS, Stamp

PONG = b"SPAMD/1.5 0 PONG\r\n"

_OK = "SPAMD/1.1 0 EX_OK"
_FIRST_LINE = re.compile(
    rb"(CHECK|SYMBOLS|REPORT|REPORT_IFSPAM|PROCESS|HEADERS|TELL|PING|SKIP) SPAMC/(\d\.\d{1,2})\r?"
)
_HEAD_END = re.compile(rb"\n\r?\n")
# Where spamc --headers joins its own copy of the body to our reply. It knows no mixed line ends.
_BODY_START = re.compile(rb"\n\n|\r\n\r\n")
_LENGTH = re.compile(r"[0-9]{1,18}")
_UNJUDGED = Stamp("unsure", 0.0, (codes.NOT_JUDGED,))


class Exit(IntEnum):
    DATAERR = 65
    NOUSER = 67
    UNAVAILABLE = 69
    TEMPFAIL = 75
    PROTOCOL = 76
    TIMEOUT = 79


class RefusalError(Exception):
    """Its text is a fixed one: nothing that a client sent is echoed."""

    def __init__(self, code: Exit, text: str) -> None:
        super().__init__(text)
        self.reply = f"SPAMD/1.0 {code:d} EX_{code.name} {text}\r\n".encode()


class Request(NamedTuple):
    verb: str
    version: float
    user: str = ""
    length: int | None = None
    is_compressed: bool = False
    lesson: str | None = None  # for TELL; None if it asks only for reports to other services
    message: bytes = b""


def read_head(start: bytes) -> tuple[Request, int] | None:
    """The request and where its message starts, or None if more must come first."""
    if (line_end := start.find(b"\n")) < 0:
        return None
    if not (first := _FIRST_LINE.fullmatch(start, 0, line_end)):
        raise RefusalError(Exit.PROTOCOL, "this is no spamd request")
    verb, version = first[1].decode(), float(first[2])
    if version < (1.5 if verb in ("PING", "SKIP") else 1.1):  # which had no headers yet
        return Request(verb, version), line_end + 1
    if not (end := _HEAD_END.search(start)):
        return None
    headers = {}
    for header in start[: end.start()].decode(errors="replace").split("\n")[1:]:
        name, colon, value = header.partition(":")
        if not colon:
            raise RefusalError(Exit.PROTOCOL, "a header has no colon")
        headers[name.lower()] = value.strip()
    return _request(verb, version, headers), end.end()


def _request(verb: str, version: float, headers: dict[str, str]) -> Request:
    length, compression = headers.get("content-length"), headers.get("compress")
    if length is not None and not _LENGTH.fullmatch(length):
        raise RefusalError(Exit.PROTOCOL, "Content-length is not a number")
    if compression is not None and compression.lower() != "zlib":
        raise RefusalError(Exit.PROTOCOL, "the only compression is zlib")
    return Request(
        verb,
        version,
        user=headers.get("user", ""),
        length=None if length is None else int(length),
        is_compressed=compression is not None,
        lesson=_lesson(headers) if verb == "TELL" else None,
    )


def _lesson(headers: dict[str, str]) -> str | None:
    sets, removes = ("local" in headers.get(name, "").lower() for name in ("set", "remove"))
    kind = headers.get("message-class", "").lower()
    if (sets and removes) or not headers.keys() & {"set", "remove"}:
        raise RefusalError(Exit.PROTOCOL, "TELL takes either Set or Remove")
    if sets and kind not in ("spam", "ham"):
        raise RefusalError(Exit.PROTOCOL, "Message-class is neither spam nor ham")
    return kind if sets else "unlabel" if removes else None


def told_reply(request: Request, is_learnt: bool) -> bytes:
    done = "DidRemove: local" if request.lesson == "unlabel" else "DidSet: local"
    return _head(_OK, *[done] * is_learnt)


def judged_reply(request: Request, stamp: Stamp | None) -> bytes:
    """Mail that was not judged goes back as it came. An error would make Exim defer it for ever."""
    body, stamp = _body(request, stamp), stamp or _UNJUDGED
    words = ("No", "Yes") if request.verb == "REPORT_IFSPAM" else ("False", "True")
    spam = f"Spam: {words[stamp.is_spam]} ; {stamp.points} / {REQUIRED_POINTS}"
    length = f"Content-length: {len(body)}"
    if request.verb == "CHECK":
        return _head(_OK, spam)
    if request.version >= 1.3:
        return _head(_OK, length, spam) + body
    if request.verb not in ("PROCESS", "HEADERS"):  # Exim reads no other header here
        return _head(_OK, spam) + body
    return (_head(_OK, length) if request.version >= 1.2 else b"SPAMD/1.0 0 EX_OK\r\n") + body


def _body(request: Request, stamp: Stamp | None) -> bytes:
    if request.verb in ("PROCESS", "HEADERS"):
        body = _BODY_START.search(request.message) if request.verb == "HEADERS" else None
        message = request.message[: body.end()] if body else request.message
        return stamped(message, stamp) if stamp else message
    stamp = stamp or _UNJUDGED
    if request.verb == "SYMBOLS":
        return ",".join(stamp.codes).encode() + b"\r\n" * (request.version < 1.3)
    if request.verb == "REPORT" or (request.verb == "REPORT_IFSPAM" and stamp.is_spam):
        summary = f"mailsift: {stamp.verdict}, {stamp.points} points, {REQUIRED_POINTS} required\n"
        return (summary + "".join(f"{c:16} {codes.MEANINGS[c]}\n" for c in stamp.codes)).encode()
    return b""


def _head(*lines: str) -> bytes:
    return "\r\n".join([*lines, "", ""]).encode()
