"""What a message shows by itself: facts for the general model, keys into history, and terms."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mailsift.history.tally import NO_KEY, Keys, key_of
from mailsift.mail.addresses import untagged
from mailsift.mail.authentication import Proof, proof_of
from mailsift.mail.hashed import HashedRows, Passage
from mailsift.mail.likeness import band_keys, sketches
from mailsift.mail.links import site_of
from mailsift.mail.message import Message
from mailsift.mail.quoting import new_and_quoted
from mailsift.mail.subjects import Subject, read_subject
from mailsift.priority.learned.cues import CUES, cue_counts
from mailsift.priority.learned.owner import Owner

_TEXT_CHARACTERS, _NEW_CHARACTERS, _TERM_CHARACTERS = 6000, 1500, 400
_GREETING_CHARACTERS, _ENDING_CHARACTERS = 25, 120
_RECIPIENTS = 20
_MACHINE = re.compile(
    r"no.?reply|do.?not.?reply|mailer|daemon|notif|alert|news|announce|admin|info|support|service"
    r"|bounce|robot|bot\b|system|team|market|update|report"
)
_DIGITS = re.compile(r"\d+")
_HAN = re.compile("[\u4e00-\u9fff]")


class KeySet(NamedTuple):
    """What a message has in common with others."""

    sender: int
    site: int
    list: int
    audience: int  # the same recipients
    address: int  # the first of them
    manner: int  # addressed in the same way, as a reply or not
    sender_manner: int
    series: int  # the same sender and subject, but for numbers
    topic: int
    thread: int
    parent: int
    itself: int


class Heading(NamedTuple):
    to_owner: bool
    copied_to_owner: bool
    place_in_to: int
    to: int
    recipients: int
    same_domain: bool
    from_owner: bool
    machine_sender: bool
    bulk_headers: bool
    automatic: bool
    is_reply: bool
    is_forward: bool
    subject_length: int
    subject_asks: bool
    subject_digits: int
    subject_lower_case: bool
    attachments: int
    hour: int
    weekday: int


class Content(NamedTuple):
    length: int
    quoted_length: int
    lines: int
    greets_owner: bool
    names_owner: bool
    quotes_owner: bool
    ends_in_question: bool
    lower_case_start: bool


FACTS = (*Heading._fields, *Content._fields, *CUES)
# Messages with much the same terms are likely to share one of these keys.
BANDS = tuple(f"band {number}" for number in range(8))
KINDS = (*KeySet._fields, *BANDS)
RATED = KINDS[: KINDS.index("topic")]  # the owner's rate of answering is kept for each of these
_BAND_WIDTH = 3


def column(keys: Keys, kind: str) -> Keys:
    if kind == "all":
        return np.ones(len(keys), np.int64)
    return keys[:, KINDS.index("sender" if kind == "addressee" else kind)].astype(np.int64)


@dataclass(frozen=True)
class Sheet:
    """A row for each message."""

    facts: NDArray[np.float32]
    keys: Keys
    terms: HashedRows
    addressees: Keys  # of sent mail, in pairs: its row, and a recipient's key as a sender

    @classmethod
    def of(cls, messages: Iterable[tuple[Message, bool]], owner: Owner) -> Self:
        """Each message comes with whether the owner sent it, and if so teaches `owner`."""
        facts: list[NDArray[np.float32]] = []
        keys: list[KeySet] = []
        addressees: list[tuple[int, int]] = []

        def rows() -> Iterator[list[Passage]]:
            for row, (message, is_sent) in enumerate(messages):
                subject = read_subject(message.subject)
                new, quoted = new_and_quoted(message.text[:_TEXT_CHARACTERS])
                heading = _heading(message, subject, owner)
                keys.append(_keys(message, subject, heading))
                if is_sent:
                    owner.note(message, new)
                    named = set(map(untagged, message.recipients[:_RECIPIENTS]))
                    addressees.extend((row, key_of(address)) for address in sorted(named))
                wording = (
                    [0] * (len(FACTS) - len(heading)) if is_sent else _wording(new, quoted, owner)
                )
                facts.append(np.array([*heading, *wording], np.float32))
                yield [] if is_sent else _passages(message, new)

        terms = HashedRows.of(rows())
        table = np.array(keys, np.int64).reshape(-1, len(KeySet._fields))
        is_genuine = table[:, :1] != NO_KEY
        bands = band_keys(sketches(terms), _BAND_WIDTH)[:, : len(BANDS)] >> 8 & 2**31 - 1
        return cls(
            np.array(facts, np.float32).reshape(-1, len(FACTS)),
            np.column_stack([table, bands * is_genuine]),
            terms,
            np.array(addressees, np.int64).reshape(-1, 2),
        )


def passages_of(message: Message) -> list[Passage]:
    return _passages(message, new_and_quoted(message.text[:_TEXT_CHARACTERS])[0])


def _passages(message: Message, new_text: str) -> list[Passage]:
    return [
        Passage("subject", message.subject[:200]),
        Passage("text", new_text[:_TERM_CHARACTERS]),
        Passage("from", _sender(message)),
        Passage("to", " ".join(message.recipients[:4])),
    ]


def _sender(message: Message) -> str:
    """A forged sender earns nothing from the name."""
    return (
        ""
        if proof_of(message.headers, message.sender) is Proof.FORGED
        else untagged(message.sender)
    )


def _keys(message: Message, subject: Subject, heading: Heading) -> KeySet:
    sender = _sender(message)
    audience = min(heading.recipients, 8).bit_length()
    manner = f"{heading.to_owner} {heading.copied_to_owner} {audience} {heading.is_reply}"
    names = (
        sender,
        site_of(sender.rpartition("@")[2]),
        next((value for name, value in message.headers if name == "list-id"), ""),
        " ".join(sorted(message.recipients[:_RECIPIENTS])),
        next(iter(message.recipients), ""),
        manner,
        sender and f"{sender} {manner}",
        sender and f"{sender} {_DIGITS.sub('', subject.topic)[:12]}",
        subject.topic,
        next(iter(message.references), message.message_id or ""),
        message.references[-1] if message.references else "",
        message.message_id or "",
    )
    return KeySet(*map(key_of, names))


def _heading(message: Message, subject: Subject, owner: Owner) -> Heading:
    place = next(
        (n for n, to in enumerate(message.recipients) if untagged(to) in owner.addresses), -1
    )
    local, _, domain = _sender(message).rpartition("@")
    date = datetime.fromisoformat(message.date) if message.date else None
    return Heading(
        to_owner=0 <= place < len(message.to),
        copied_to_owner=place >= len(message.to),
        place_in_to=place,
        to=len(message.to),
        recipients=len(set(message.recipients)),
        same_domain=domain in owner.domains,
        from_owner=f"{local}@{domain}" in owner.addresses,
        machine_sender=bool(_MACHINE.search(local)),
        bulk_headers=any(name in ("list-unsubscribe", "precedence") for name, _ in message.headers),
        automatic=message.automatic,
        is_reply=subject.is_reply,
        is_forward=subject.is_forward,
        subject_length=_length(subject.topic),
        subject_asks="?" in subject.topic,
        subject_digits=len(_DIGITS.findall(message.subject)),
        subject_lower_case=message.subject.rpartition(":")[2].strip()[:1].islower(),
        attachments=sum(bool(name) for _, name in message.parts),
        hour=date.hour if date else 12,
        weekday=date.weekday() if date else 2,
    )


def _wording(new: str, quoted: str, owner: Owner) -> list[int]:
    start = new[:_NEW_CHARACTERS]
    name = owner.name.search(start.lower())
    content = Content(
        length=_length(new),
        quoted_length=len(quoted),
        lines=new.count("\n"),
        greets_owner=bool(name and name.start() < _GREETING_CHARACTERS),
        names_owner=bool(name),
        quotes_owner=bool(owner.name.search(quoted[:150].lower())),
        ends_in_question=any(mark in new[-_ENDING_CHARACTERS:] for mark in "?？"),
        lower_case_start=new[:1].islower(),
    )
    return [*content, *cue_counts(start)]


def _length(text: str) -> int:
    """A Chinese character says about as much as three letters."""
    return len(text) if text.isascii() else len(text) + 2 * len(_HAN.findall(text))
