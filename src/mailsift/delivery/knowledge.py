"""What a home knows, as its `models/` holds it."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from mailsift.arrays import Floats, State, sigmoid
from mailsift.errors import HomeError
from mailsift.learning.rows import rows_of
from mailsift.learning.spam_scores import SpamScores
from mailsift.learning.verdicts import VerdictRule, is_enough
from mailsift.spam.fusion.learners import Evidence, Learners
from mailsift.spam.fusion.views import Views
from mailsift.spam.lessons import Lessons
from mailsift.spam.method import DEFAULT_SPAM_METHOD
from mailsift.store.labels import Label
from mailsift.store.models import load_model, newest_model
from mailsift.store.name_digests import NAMES, NameDigests

# A model can be replaced while we look for it, or before we read it.
_TRIES = 3


class Opinion(NamedTuple):
    scores: Floats
    labels: list[Label]  # the certain ones; NONE for other mail
    evidence: Evidence


class SpamKnowledge:
    def __init__(self, state: State) -> None:
        self._scores, self.learners = SpamScores(DEFAULT_SPAM_METHOD, state), Learners.of(state)
        self._lessons = Lessons.of_table(state["lessons"])
        self.spam = int(self._lessons.is_spam.sum())
        self.good = len(self._lessons) - self.spam
        self.is_ready = is_enough(self.good, self.spam)
        self.threshold: float = state["threshold"]  # the rule has none until it `is_ready`
        self.rule = VerdictRule(self, self.threshold)
        self.mix = self.learners.mix * self.learners.confidence

    def opinion(self, ids: Sequence[str], views: Views) -> Opinion:
        rows, evidence = rows_of(self._scores.state, ids), self.learners.evidence(views)
        fresh = sigmoid(self.learners.fused(evidence))
        labels = [Label.NONE] * len(ids)
        for place in np.flatnonzero(rows >= 0).tolist():
            if self._lessons.is_certain[rows[place]]:
                is_spam = self._lessons.is_spam[rows[place]]
                labels[place] = Label.TAUGHT_SPAM if is_spam else Label.TAUGHT_GOOD
        return Opinion(self._scores.without_own_lessons(rows, fresh.take), labels, evidence)


class Knowledge(NamedTuple):
    names: NameDigests
    spam: SpamKnowledge | None  # a user's home may hold no more than a list of allowed senders

    @classmethod
    def of(cls, home: Path, *, is_copy: bool = False) -> Self:
        """Without the names there is no verdict, since nothing would protect the user's people."""
        spam = newest_state(home, DEFAULT_SPAM_METHOD)
        if is_copy:  # the next `cp` writes over the file, which a mapping would not survive
            spam = deepcopy(spam)
        if (names := newest_state(home, NAMES)) is None:
            raise no_model(home)
        return cls(NameDigests(names), SpamKnowledge(spam) if spam else None)


def judging_knowledge(home: Path) -> tuple[NameDigests, SpamKnowledge]:
    names, spam = Knowledge.of(home)
    if spam is None:
        raise no_model(home)
    return names, spam


def newest_state(home: Path, method: str) -> State | None:
    """None if there is no such model."""
    for _ in range(_TRIES):
        if (path := newest_model(home, method)) and (state := load_model(path)):
            return state
    if path is None:
        return None
    raise HomeError(f"the model {path} is damaged or cannot be read; `mailsift learn` fits it anew")


def no_model(home: Path) -> HomeError:
    if not home.is_dir():
        return HomeError(f"there is no home at {home}; `mailsift learn` makes one")
    return HomeError(f"the home {home} has no model that can be read; `mailsift learn` fits one")
