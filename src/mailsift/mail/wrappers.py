"""Spam as SpamAssassin delivers it by default: attached to a report."""

from contextlib import suppress
from dataclasses import replace

from mailsift.errors import NotMailError
from mailsift.mail.message import Message
from mailsift.mail.mime import mime_tree
from mailsift.mail.parse import parse

_PARAMETER = "x-spam-type"


def unwrapped(message: Message, raw: bytes) -> Message:
    """The spam itself, under the wrapper's id; or else we would learn only to spot the report.

    Not for mail that awaits a verdict, since anyone can attach something innocent.
    """
    if _PARAMETER.encode() in raw:
        for part in mime_tree(raw).children:
            if part.parameter(_PARAMETER) == "original":
                with suppress(NotMailError):
                    original = parse(part.decoded())
                    return replace(
                        original,
                        id=message.id,
                        arrival=original.arrival or message.arrival,
                        is_marked_as_spam=message.is_marked_as_spam,
                    )
    return message
