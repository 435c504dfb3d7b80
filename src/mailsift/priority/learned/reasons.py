"""A priority in words. A group of signals is named only if it pulled, and the words are true."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from mailsift.arrays import Floats
from mailsift.mail.hashed import Spelling
from mailsift.mail.message import Message
from mailsift.priority.learned.facts import passages_of
from mailsift.priority.learned.signals import Moment
from mailsift.spam.wording import Reason, evidence, said

_NEGLIGIBLE, _MOST_REASONS, _PHRASES = 0.1, 4, 3
# Against a fact about this sender or thread, these tell a person little.
_INTEREST = {"habits": 0.1, "addressing": 0.3, "personal": 0.3}
# By the first word of a signal's name.
_GROUP_OF = {
    word: group
    for group, words in {
        "sender": "sender sender_manner series",
        "addressing": "to_owner copied_to_owner place_in_to to recipients manner address audience",
        "bulk": "machine_sender bulk_headers automatic bulk links offering",
        "name": "greets_owner names_owner",
        "asking": "questions ends_in_question subject_asks asking request opinion",
        "personal": "I you chat meeting",
    }.items()
    for word in words.split()
}
_ALWAYS_TRUE = {
    ("flagged", True): "You flagged mail like this",
    ("important", True): "You marked mail like this important",
    ("unimportant", False): "You marked mail like this unimportant",
    ("opened", True): "You open this sender's mail more than most",
    ("ignored", False): "You leave this sender's mail unread more than most",
    ("filed", True): "You file this sender's mail more than most",
    ("trashed", False): "You delete this sender's mail more than most",
}


class Reasons:
    def __init__(
        self, moment: Moment, signals: Mapping[str, Floats], pulls: Mapping[str, Floats]
    ) -> None:
        self._signals = dict(signals)
        for kind in ("sender", "list"):
            for event in ("answered", "settled"):
                self._signals[f"{kind} {event}"] = moment.count(event, kind)
        self._signals["quick"] = moment.count("answered at once", "sender")
        self._pulls: defaultdict[str, Floats] = defaultdict(lambda: np.zeros(1))
        for name, pull in pulls.items():
            group = _GROUP_OF.get(name.split()[0], name.split()[0])
            self._pulls[group] = self._pulls[group] + pull

    def of(self, row: int, message: Message, is_important: bool, word_pulls: Floats) -> list[str]:
        """Those on the side of the outcome come first."""
        seen = {name: float(values[row]) for name, values in self._signals.items()}
        true = _ALWAYS_TRUE | dict(_raising(seen, message)) | dict(_lowering(seen, message))
        pulls = {group: float(pull[row]) for group, pull in self._pulls.items()}
        true["habits", pulls["habits"] > 0] = ""
        told = [group for group, pull in pulls.items() if pull and (group, pull > 0) in true]
        told.sort(
            key=lambda g: ((pulls[g] > 0) != is_important, -abs(pulls[g]) * _INTEREST.get(g, 1))
        )
        told[1:] = [group for group in told[1:] if abs(pulls[group]) >= _NEGLIGIBLE]
        return [
            true[group, pulls[group] > 0] or _habits(message, word_pulls, pulls[group] > 0)
            for group in told[:_MOST_REASONS]
        ] or ["Nothing about it stands out"]


def _raising(seen: dict[str, float], message: Message) -> Iterator[tuple[tuple[str, bool], str]]:
    who, is_quick = _who(message), 2 * seen["quick"] > seen["sender answered"]
    answers = "You answer {who} {rate}" + ", usually within an hour" * is_quick
    written = said("You have written to {who} {times}", who=who, times=_times(seen["written to"]))
    is_reply = seen["is_reply"] or message.references
    statements = [
        ("sender", seen["sender answered"], said(answers, who=who, rate=_rate(seen, "sender"))),
        (
            "list",
            seen["list answered"],
            said("You answer this list {rate}", rate=_rate(seen, "list")),
        ),
        ("written", seen["written to"], written),
        ("thread", is_reply and seen["thread sent"], "You wrote in this thread"),
        ("thread", is_reply and seen["thread started"], "You started this thread"),
        ("thread", is_reply and seen["thread replies to owner"], "It replies to you"),
        ("addressing", seen["to_owner"], "It is addressed to you"),
        ("addressing", seen["to_owner"] and seen["recipients"] == 1, "It is to you alone"),
        ("name", seen["names_owner"], "It names you"),
        ("asking", seen["request"] or seen["opinion"], "It asks something of you"),
        ("asking", seen["questions"] or seen["subject_asks"], "It asks a question"),
        ("deadline", seen["deadline"], "It speaks of a deadline"),
        ("personal", seen["I"] or seen["you"], "It reads like a personal note"),
    ]
    return (((group, True), text) for group, is_true, text in statements if is_true)


def _lowering(seen: dict[str, float], message: Message) -> Iterator[tuple[tuple[str, bool], str]]:
    who, earlier = _who(message), seen["sender settled"]
    is_rare = 3 * seen["sender answered"] < earlier
    rarely = said("You answer {who} only {rate}", who=who, rate=_rate(seen, "sender"))
    never = said("You have never answered {who}", who=who)
    statements = [
        ("sender", earlier and is_rare, rarely),
        ("sender", earlier and not seen["sender answered"], never),
        (
            "written",
            not seen["written to"] and seen["owner sent today"] + earlier,
            said("You have never written to {who}", who=who),
        ),
        (
            "addressing",
            seen["recipients"] > 3,
            said("It went to {count} or more people", count=f"{seen['recipients']:.0f}"),
        ),
        ("addressing", seen["copied_to_owner"], "You are only copied"),
        (
            "bulk",
            seen["machine_sender"] or seen["bulk_headers"] or seen["bulk"],
            "It looks like bulk or machine mail",
        ),
        ("bulk", seen["automatic"], "A program sent it"),
        (
            "asking",
            not (seen["questions"] or seen["subject_asks"] or seen["request"] or seen["asking"]),
            "It asks no question",
        ),
        ("length", seen["length"] > 1000, "It is long"),
    ]
    return (((group, False), text) for group, is_true, text in statements if is_true)


def _habits(message: Message, word_pulls: Floats, is_raising: bool) -> str:
    passages = passages_of(message)
    spelling = Spelling(passages)
    is_wording = np.array([p.field in ("subject", "text") for p in passages])[spelling.passage_of]
    phrases = spelling.phrases(
        spelling.heat(word_pulls) * is_wording * (1 if is_raising else -1), _PHRASES
    )
    claim = said(f"You {'often' if is_raising else 'seldom'} answer mail like this")
    return evidence(claim, phrases=phrases)


def _who(message: Message) -> str:
    return message.sender_name or message.sender.partition("@")[0] or said("this sender")


def _times(count: float) -> Reason:
    return said({1: "once", 2: "twice"}.get(int(count), "{count} times"), count=f"{count:,.0f}")


def _rate(seen: dict[str, float], kind: str) -> Reason:
    times, total = _times(seen[f"{kind} answered"]), seen[f"{kind} settled"]
    return said("{times} in {total}", times=times, total=f"{total:,.0f}")
