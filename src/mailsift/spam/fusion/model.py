"""Fitting: find the hazy mail, learn the rest in order of arrival, and set the threshold."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from mailsift.arrays import Floats, Indices, Mask, State, sigmoid
from mailsift.mail.message import Message
from mailsift.spam.fusion.folds import folds_of
from mailsift.spam.fusion.learners import Learners, Mix
from mailsift.spam.fusion.noise import Noise
from mailsift.spam.fusion.reasons import reasons
from mailsift.spam.fusion.threshold import spam_margin
from mailsift.spam.fusion.views import VIEWS, Views
from mailsift.spam.lessons import Lessons
from mailsift.spam.method import Study

# A step takes one message of a class at first, and more as each matters less.
_STEP_SHARE, _LARGEST_STEP = 1 / 32, 64
# One class may be ahead of the other by this share of its messages.
_MOST_LEAD = 0.5
# The user's own word is repeated until it holds by this margin.
_FIRM_MARGIN, _REPEATS = 6.0, 3


@dataclass(frozen=True)
class Fusion:
    mix: Mix = field(default_factory=Mix)
    rounds: int = 2  # of looking for hazy mail; the second is not misled by what the first found

    def features(self, messages: Iterable[Message]) -> Views:
        return Views.of(messages)

    def joined(self, parts: Iterable[Views]) -> Views:
        return Views.joined(parts)

    def fit(self, features: Views, lessons: Lessons) -> State:
        return self.study(features, lessons)[0]

    def study(self, features: Views, lessons: Lessons) -> tuple[State, Study]:
        order = _teaching_order(lessons.is_spam)
        model, study = self._study(features[order], lessons[order])
        back = np.argsort(order)
        return model, Study(study.scores[back], study.is_hazy[back], study.receipts[back])

    def _study(self, features: Views, lessons: Lessons) -> tuple[State, Study]:
        held_out, noise = self._screened(features, lessons)
        doubt = _doubt(noise, held_out, lessons)
        learners, forward, receipts = self._pass(features, _without(lessons, doubt > 0.5))
        _insist(learners, features, lessons)

        received = ~lessons.is_sent
        # Misfiled copies of one campaign can fool the folds, but not the look forward as well.
        is_believed = np.maximum(doubt, _doubt(noise, forward, lessons)) <= 0.5
        good = np.flatnonzero(received & ~lessons.is_spam & is_believed)
        recent = good[len(good) // 2 :]
        threshold = spam_margin(
            held_out[received], lessons.is_spam[received], 1 - doubt[received], forward[recent]
        )
        model = {**vars(learners), "noise": np.array(noise), "threshold": float(sigmoid(threshold))}
        # Before the first spam, looking forward is too easy, so the worse of the two scores counts.
        model["recent_good"] = sigmoid(np.maximum(forward, held_out)[recent])
        return model, Study(sigmoid(held_out), doubt > 0.5, receipts)

    def learn(self, model: State, features: Views, lessons: Lessons) -> Study:
        learners = Learners.of(model)
        margins = learners.margins(features)
        is_hazy = _doubt(Noise(*model["noise"]), margins, lessons) > 0.5
        _, receipts = _in_steps(learners, features, _without(lessons, is_hazy))
        _insist(learners, features, lessons)
        return Study(sigmoid(margins), is_hazy, receipts)

    def unlearn(self, model: State, features: Views, receipts: Floats) -> None:
        Learners.of(model).unlearn(features, receipts)

    def score(self, model: State, features: Views) -> Floats:
        return sigmoid(Learners.of(model).margins(features))

    def explain(self, model: State, message: Message, receipt: Floats | None) -> list[str]:
        return reasons(Learners.of(model), message, receipt)

    def _screened(self, features: Views, lessons: Lessons) -> tuple[Floats, Noise]:
        """Each message's margin from a model without it or its near-duplicates."""
        folds = folds_of(features, lessons.is_spam)
        is_hazy, noise, received = np.zeros(len(lessons), bool), Noise(), ~lessons.is_sent
        held_out = self._held_out(features, lessons, folds)
        for round in range(self.rounds):
            if round and is_hazy.any():
                held_out = self._held_out(features, _without(lessons, is_hazy), folds)
            noise = Noise.fit(held_out[received], lessons.is_spam[received])
            is_hazy = _doubt(noise, held_out, lessons) > 0.5
        return held_out, noise

    def _held_out(self, features: Views, lessons: Lessons, folds: Indices) -> Floats:
        margins = np.zeros(len(lessons))
        for fold in np.unique(folds):
            taught, judged = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
            learners, *_ = self._pass(features[taught], lessons[taught], is_scored=False)
            margins[judged] = learners.margins(features[judged])
        return margins

    def _pass(
        self, features: Views, lessons: Lessons, is_scored: bool = True
    ) -> tuple[Learners, Floats, Floats]:
        learners = Learners.blank(int((features.rows.ends - features.rows.starts).sum()), self.mix)
        return learners, *_in_steps(learners, features, lessons, is_scored)


def _teaching_order(is_spam: Mask) -> Indices:
    """As it arrived; but a learner leans to the class that it saw last, so they must be mixed."""
    spam, good = (np.cumsum(side) / max(side.sum(), 1) for side in (is_spam, ~is_spam))
    if np.abs(spam - good).max(initial=0) <= _MOST_LEAD:
        return np.arange(len(is_spam))
    return np.lexsort([is_spam, np.where(is_spam, spam, good)])


def _in_steps(
    learners: Learners, features: Views, lessons: Lessons, is_scored: bool = True
) -> tuple[Floats, Floats]:
    margins, receipts = np.zeros(len(lessons)), np.zeros((len(lessons), 2 + len(VIEWS)))
    spam, good = np.cumsum(lessons.is_spam), np.cumsum(~lessons.is_spam)
    seen = np.where(lessons.is_spam, spam + learners.sizes[1], good + learners.sizes[0])
    steps = np.cumsum(1 / np.clip(seen * _STEP_SHARE, 1, _LARGEST_STEP)).astype(np.intp)
    edges = np.flatnonzero(np.diff(steps, prepend=-1, append=-1)).tolist()
    for rows in map(slice, edges, edges[1:]):
        margins[rows], receipts[rows] = learners.learn(features[rows], lessons[rows], is_scored)
    return margins, receipts


def _insist(learners: Learners, features: Views, lessons: Lessons) -> None:
    weak = np.flatnonzero(lessons.is_certain & ~lessons.is_sent)
    for _ in range(_REPEATS):
        signs = np.where(lessons.is_spam[weak], 1, -1)
        weak = weak[signs * learners.margins(features[weak]) < _FIRM_MARGIN]
        for row in weak[:, None]:
            learners.correct(learners.evidence(features[row]), lessons[row])


def _doubt(noise: Noise, margins: Floats, lessons: Lessons) -> Floats:
    # Only a score on the other side can dispute a label.
    disputed = ~lessons.is_certain & ((margins > 0) != lessons.is_spam)
    return np.where(disputed, noise.doubt(margins, lessons.is_spam), 0)


def _without(lessons: Lessons, is_hazy: Mask) -> Lessons:
    return replace(lessons, weights=lessons.weights * ~is_hazy)
