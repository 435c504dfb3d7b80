"""Repairs to what mail software really saves."""

import re

from mailsift.mail import limits
from mailsift.mail.charsets import UTF_16_MARKS

_FIELD_NAME = rb"[!-9;-~]+"
KNOWN_FIELD = (
    rb"(?i:from|to|cc|subject|date|received|return-path|delivered-to|message-id|mime-version"
    rb"|content-type|reply-to|references|in-reply-to|x-mozilla-status|x-gm-thrid)[ \t]*:"
)
_PREAMBLE = re.compile(rb"(?:\xef\xbb\xbf|\s|>?From (?![ \t]*:)[^\n]*\n)*+")
_FIELD = re.compile(_FIELD_NAME + rb"[ \t]*:")
_KNOWN_FIELD_LINE = re.compile(rb"(?m)^" + KNOWN_FIELD)
_ODD_LINE = re.compile(rb"(?m)^(?![ \t]|" + _FIELD_NAME + rb":).")
_SPACE_BEFORE_COLON = re.compile(rb"(?m)^(" + _FIELD_NAME + rb")[ \t]+:")
_REGULAR_HEAD = re.compile(rb"(?:(?:" + _FIELD_NAME + rb"+:|[ \t])[^\n]*+\n)*+(?=\n)")


def normalised(raw: bytes) -> bytes:
    """The message with LF line ends, from its first header on."""
    if raw.startswith(UTF_16_MARKS):
        raw = raw.decode("utf-16", "replace").encode()
    if b"\r" in raw:
        # CR CR LF is what a second conversion to CRLF leaves behind.
        raw = raw.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    preamble = _PREAMBLE.match(raw)
    return raw[preamble.end() :] if preamble else raw


def looks_like_mail(mail: bytes) -> bool:
    """Whether normalised bytes, or their start, open with a message's header."""
    if _KNOWN_FIELD_LINE.match(mail):
        return True
    end = mail.find(b"\n\n")
    return bool(
        _FIELD.match(mail) and _KNOWN_FIELD_LINE.search(mail, 0, len(mail) if end < 0 else end)
    )


def with_regular_head(mail: bytes) -> tuple[bytes, int]:
    """Normalised bytes in which no broken header line hides the ones after it; and where the
    header ends."""
    if regular := _REGULAR_HEAD.match(mail):
        limits.check_header(regular.end())
        return mail, regular.end()
    head, _, body = mail.partition(b"\n\n")
    limits.check_header(len(head))
    head = _SPACE_BEFORE_COLON.sub(rb"\1:", head)
    last_known = max((field.end() for field in _KNOWN_FIELD_LINE.finditer(head)), default=0)
    if text := _ODD_LINE.search(head, last_known):  # the blank line is missing
        head, body = head[: text.start() - 1], head[text.start() :] + b"\n\n" + body
    head = _ODD_LINE.sub(rb" \g<0>", head)
    return head + b"\n\n" + body, len(head) + 1
