"""From a spam score to a verdict. Doubt gives `unsure`."""

import math
from enum import StrEnum
from typing import Protocol

from mailsift.learning.trust import Trust
from mailsift.store.labels import Label

# With less to learn from, nothing is called spam.
ENOUGH_GOOD = 100
ENOUGH_SPAM = 20
_SURELY_GOOD = 0.001
_LABEL_REASONS = {
    Label.TAUGHT_SPAM: "You labelled it as spam",
    Label.TAUGHT_GOOD: "You labelled it as good",
    Label.MOVED_TO_JUNK: "You moved it to Junk",
    Label.RESCUED: "You took it out of Junk",
    Label.SENT: "You sent it",
    Label.ANSWERED: "You answered it",
    Label.FLAGGED: "You flagged it",
}


class Verdict(StrEnum):
    HAM = "ham"
    UNSURE = "unsure"
    SPAM = "spam"


class Counts(Protocol):
    """How much there is to learn from."""

    @property
    def good(self) -> int: ...

    @property
    def spam(self) -> int: ...


def is_enough(good: int, spam: int) -> bool:
    return good >= ENOUGH_GOOD and spam >= ENOUGH_SPAM


class VerdictRule:
    def __init__(self, counts: Counts, threshold: float) -> None:
        self.threshold = threshold if is_enough(counts.good, counts.spam) else math.inf

    def judge(self, score: float, label: Label, trust: Trust) -> tuple[Verdict, float]:
        """The verdict, and the score to show. The user's own acts overrule the model."""
        if label.is_certain:
            score, trust = float(label.is_spam), Trust()
        if score <= 0.5:
            return Verdict.HAM, score
        if score >= self.threshold:
            return Verdict.UNSURE if trust.protects else Verdict.SPAM, score
        return Verdict.HAM if trust.is_proven else Verdict.UNSURE, score

    def is_undecided(self, score: float, label: Label) -> bool:
        """Whether more evidence is worth a second or two."""
        return not label.is_certain and _SURELY_GOOD < score < self.threshold < math.inf


def label_reason(label: Label) -> str | None:
    return _LABEL_REASONS.get(label)


def spam_lacks(counts: Counts) -> list[str]:
    """Why nothing is called spam, if so."""
    lacks = []
    if counts.spam < ENOUGH_SPAM:
        lacks.append(
            f"Nothing is called spam yet: that takes {ENOUGH_SPAM} spam messages to learn from, "
            f"and there are {counts.spam}. Put spam in a Junk folder, or use `learn --spam`."
        )
    if counts.good < ENOUGH_GOOD:
        lacks.append(
            f"Nothing is called spam yet: that takes {ENOUGH_GOOD} good messages to learn from, "
            f"and there are {counts.good}. Learn a mailbox with more mail, or use `learn --ham`."
        )
    return lacks
