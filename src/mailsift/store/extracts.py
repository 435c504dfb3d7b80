"""A Message as the ledger stores it."""

from typing import Any, TypeAlias

import orjson
from zlib_ng import zlib_ng

from mailsift.mail.message import Envelope, Image, Message
from mailsift.store.database import DamageError

Stored: TypeAlias = tuple[bytes, str, bytes]  # id, envelope and content

# The order of these fields, and the dictionary, are part of the home's format.
_ENVELOPE = (
    "sender", "sender_name", "message_id", "reply_to", "to", "cc", "subject", "date", "arrival",
    "references", "automatic",
)  # fmt: skip
# What most extracts hold, so that even its first use is compressed.
_DICTIONARY = (
    b" that have with this from your will about would there which please unsubscribe mailing list"
    b' and the "multipart/alternative",""],["multipart/mixed",""],["text/html",""],["image/'
    b'["content-transfer-encoding","quoted-printable"],["x-mailer","Microsoft Outlook'
    b'["user-agent","Mozilla["x-priority","3"],["dkim-signature","d=["authentication-results","'
    b'; dmarc=pass ; dkim=pass ; spf=pass ["sender","["list-id","["precedence","bulk"],'
    b'["list-unsubscribe","<https://www.<mailto:-request@?subject=unsubscribe>"],'
    b'["content-type","multipart/alternative; boundary=text/plain; charset=utf-8us-ascii'
    b'[["return-path","<["delivered-to","["received","from localhost (localhost [127.0.0.1]) by '
    b' (Postfix) with ESMTPS id  with SMTP id  for <.com>; +0000 (UTC)"],["received","from mail.'
    b'[["http://www.[["text/plain",""]],[],0]'
)


def pack(message: Message) -> tuple[str, bytes]:
    """The envelope, and the compressed content."""
    envelope = orjson.dumps([getattr(message, name) for name in _ENVELOPE]).decode()
    content: list[object] = [message.headers, message.text, message.links, message.parts]
    content += [list(map(tuple, message.images)), message.hidden_characters]
    packer = zlib_ng.compressobj(zdict=_DICTIONARY)
    return envelope, packer.compress(orjson.dumps(content)) + packer.flush()


def _fields(envelope: str) -> dict[str, Any]:
    return dict(zip(_ENVELOPE, orjson.loads(envelope), strict=True))


def unpack_envelope(id: bytes, envelope: str) -> Envelope:
    try:
        return Envelope(id=id.hex(), **_fields(envelope))
    except (ValueError, TypeError) as error:
        raise DamageError(f"message {id.hex()[:8]} cannot be read") from error


def unpack(id: bytes, envelope: str, content: bytes) -> Message:
    try:
        return _unpacked(id, envelope, content)
    except (ValueError, TypeError, zlib_ng.error) as error:  # type: ignore[misc]
        raise DamageError(f"message {id.hex()[:8]} cannot be read") from error


def _unpacked(id: bytes, envelope: str, content: bytes) -> Message:
    headers, text, links, parts, images, hidden_characters = orjson.loads(
        zlib_ng.decompressobj(zdict=_DICTIONARY).decompress(content)
    )
    return Message(
        id=id.hex(),
        **_fields(envelope),
        headers=list(map(tuple, headers)),
        text=text,
        links=list(map(tuple, links)),
        parts=list(map(tuple, parts)),
        images=[Image(*image) for image in images],
        hidden_characters=hidden_characters,
    )
