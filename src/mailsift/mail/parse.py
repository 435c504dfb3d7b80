"""Bytes to Message."""

import re
from itertools import islice

from mailsift.mail import authentication
from mailsift.mail.addresses import addresses, message_ids, name_and_address
from mailsift.mail.body import read_body
from mailsift.mail.dates import first_believable, parse_date, seconds
from mailsift.mail.headers import Headers, decode_base64, decode_words, unfolded
from mailsift.mail.identity import identity
from mailsift.mail.images import describe, encoded_images
from mailsift.mail.marks import is_marked_as_spam
from mailsift.mail.message import Message
from mailsift.mail.mime import Part, mime_tree
from mailsift.mail.subjects import is_automatic_subject

# The bounds of the extract.
MAX_TEXT_CHARACTERS = 20_000
_MAX_SUBJECT_CHARACTERS = 1000
_MAX_VALUE_CHARACTERS = 300
_MAX_REPEATS = 8
_MAX_LINKS = 30
_MAX_PARTS = 30
_MAX_IMAGES = 4
_MAX_RECIPIENTS = 200
_MAX_REFERENCES = 10

# A list of what to keep, since no list could name every filter's verdict and client's flags.
_CHOSEN_HEADERS = (
    "return-path", "delivered-to", "received", "sender",
    "list-id", "list-unsubscribe", "precedence", "auto-submitted", "organization", "x-mailer",
    "user-agent", "x-priority", "importance", "content-type",
)  # fmt: skip
_AUTOMATIC_HEADERS = ("x-autoreply", "x-autorespond", "x-autoresponder", "x-qq-auto-reply")
_SIGNING_DOMAIN = re.compile(r";\s*+(d=[!-:<-~]+)")


def parse(raw: bytes, filed: float | None = None, delivered: float | None = None) -> Message:
    """Read one message. Its folder may say when it was `filed`, or its server when `delivered`."""
    root = mime_tree(raw)
    body, parts = read_body(root), list(root.walk())
    headers = Headers(root.fields, body.codec)
    name, sender = name_and_address(headers.first("from"))
    subject = decode_words(headers.first("subject"))[:_MAX_SUBJECT_CHARACTERS]
    date = parse_date(headers.first("date"))
    received = parse_date(headers.first("received").rpartition(";")[2])
    return Message(
        id=identity(root),
        message_id=next(iter(message_ids(headers.first("message-id"))), None),
        sender=sender[:_MAX_VALUE_CHARACTERS],
        sender_name=name[:_MAX_VALUE_CHARACTERS],
        reply_to=name_and_address(headers.first("reply-to"))[1][:_MAX_VALUE_CHARACTERS],
        to=addresses(",".join(headers.all("to")))[:_MAX_RECIPIENTS],
        cc=addresses(",".join(headers.all("cc") + headers.all("bcc")))[:_MAX_RECIPIENTS],
        subject=subject,
        date=date.isoformat() if date else None,
        arrival=first_believable(seconds(received), delivered, seconds(date), filed),
        references=_references(headers, parts),
        automatic=_is_automatic(headers, root) or is_automatic_subject(subject),
        headers=_chosen(headers, root),
        text="\n\n".join(body.texts)[:MAX_TEXT_CHARACTERS],
        links=_bounded(list(dict.fromkeys(body.links))[:_MAX_LINKS]),
        parts=_bounded(
            [(unfolded(p.kind, None), p.file_name(body.codec)) for p in parts[:_MAX_PARTS]]
        ),
        images=list(map(describe, islice(encoded_images(parts), _MAX_IMAGES))),
        hidden_characters=body.hidden_characters,
        is_marked_as_spam=is_marked_as_spam(root.head),
    )


def images_in(raw: bytes) -> list[bytes]:
    """The files of a message's images, in the order of its extract's."""
    return list(map(decode_base64, islice(encoded_images(mime_tree(raw).walk()), _MAX_IMAGES)))


def _bounded(pairs: list[tuple[str, str]]) -> list[tuple[str, str]]:
    return [(a[:_MAX_VALUE_CHARACTERS], b[:_MAX_VALUE_CHARACTERS]) for a, b in pairs]


def _chosen(headers: Headers, root: Part) -> list[tuple[str, str]]:
    chosen = [
        (name, decode_words(value)[:_MAX_VALUE_CHARACTERS])
        for name in _CHOSEN_HEADERS
        if name in root.fields
        for value in headers.all(name, _MAX_REPEATS)
    ]
    if "dkim-signature" in root.fields:
        signers = _SIGNING_DOMAIN.findall(";".join(["", *root.fields["dkim-signature"]]))
        chosen += _bounded([("dkim-signature", signer) for signer in signers[:_MAX_REPEATS]])
    if authentication.HEADER in root.fields:
        reports = map(authentication.condensed, headers.all(authentication.HEADER, _MAX_REPEATS))
        chosen += _bounded([(authentication.HEADER, report) for report in reports])
    return chosen


def _references(headers: Headers, parts: list[Part]) -> list[str]:
    ancestors = message_ids(headers.first("references"))
    # Old mailers put the author's address in In-Reply-To too, before the Message-ID.
    named = message_ids(headers.first("in-reply-to") or headers.first("x-forwarded-message-id"))
    parent = ([known for known in named if known in ancestors] or named)[-1:]
    if not ancestors and not parent:
        return _attached_message_ids(parts)[:1]
    chain = [ancestor for ancestor in ancestors if ancestor not in parent] + parent
    return chain if len(chain) <= _MAX_REFERENCES else chain[:1] + chain[1 - _MAX_REFERENCES :]


def _attached_message_ids(parts: list[Part]) -> list[str]:
    """A message that is forwarded as an attachment is the parent."""
    return [
        message_id
        for part in parts
        if part.kind == "message/rfc822"
        for attached in part.children
        for message_id in message_ids(Headers(attached.fields, None).first("message-id"))
    ]


def _is_automatic(headers: Headers, root: Part) -> bool:
    return (
        headers.first("auto-submitted").lower().startswith("auto")  # RFC 3834
        or headers.first("precedence").lower() == "auto_reply"
        or root.kind == "multipart/report"  # bounces and read receipts
        or not root.fields.keys().isdisjoint(_AUTOMATIC_HEADERS)
    )
