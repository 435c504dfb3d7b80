"""A logistic learner for each view, and naive Bayes on the text, over one table of terms."""

from dataclasses import dataclass, fields
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mailsift.arrays import Floats, Indices, State, sigmoid
from mailsift.mail.hashed import STRETCHES, TERM_BITS, Block
from mailsift.spam.fusion.views import IMAGES, TEXT, VIEWS, Views
from mailsift.spam.lessons import Lessons

Table = NDArray[np.float32]

_FEWEST_BITS = 16
_SCORED_AT_ONCE = 128
# AdaGrad's first step on a term is about 1, unless its gradient is smaller than the root of this.
_ADAGRAD_FLOOR = 1e-4
# Most mail is already right by this much, and costs no step.
_NEGLIGIBLE_ERROR = 0.005
_SMOOTHING = 0.05
# Terms are not independent, so Bayes's evidence grows more slowly than their number.
_LENGTH_POWER = 0.75
_SHORT_TEXT = 5
_SLOWEST_DRIFT = 0.02
# Or the first message in another language would be called spam for that alone.
_MOST_NOVELTY = 0.2
_WITHOUT_SPAM = -0.1  # the highest margin until some spam has been learnt
# Padding dilutes spam, so a run of stretches may stand for the text. It is the worst of many, so it
# must have this many terms, and gives up this margin.
_PASSAGE_TERMS, _PASSAGE_HANDICAP = 150, 5.5
_STARTS, _ENDS = np.triu_indices(STRETCHES + 1, 1)
_EACH = np.arange(STRETCHES)[:, None]
IN_RUN = ((_STARTS <= _EACH) & (_EACH < _ENDS)).astype(np.float64)  # stretches by runs


class Mix(NamedTuple):
    """What each member's log-odds count for."""

    text: float = 1.0
    headers: float = 1.0
    structure: float = 0.4
    images: float = 1.5
    bayes: float = 1.0
    novelty: float = 5.0  # of the share of the text's terms that no good mail has held
    misleading_link: float = 1.5
    passage: float = 1.0  # by which the worst passage outdoes the whole text


_OF_TEXT = [Mix._fields.index(name) for name in ("text", "bayes", "novelty")]


class Evidence(NamedTuple):
    members: Floats  # a row for each message, with a column for each of Mix
    rows: Block
    texts: Block
    novelty: Floats
    worst_runs: Indices  # for each message, a column of IN_RUN


@dataclass
class Learners:
    weights: Table
    squares: Table  # of each weight's gradients
    holders: Table  # how many good messages, and how many spam, hold each term
    sizes: Floats  # of the two classes, as are the next two
    term_totals: Floats
    usual_novelty: Floats
    mix: Floats

    @classmethod
    def blank(cls, terms: int, mix: Mix) -> Self:
        """With room for so many terms."""
        size = 2 ** min(max(terms.bit_length() + 1, _FEWEST_BITS), TERM_BITS)
        weights, squares = np.zeros(size, np.float32), np.zeros(size, np.float32)
        totals = np.zeros(2), np.zeros(2), np.zeros(2)
        return cls(weights, squares, np.zeros((size, 2), np.float32), *totals, np.array(mix))

    @classmethod
    def of(cls, model: State) -> Self:
        """What is learnt goes into the model's own arrays."""
        return cls(*(model[field.name] for field in fields(cls)))

    def margins(self, views: Views) -> Floats:
        """The log-odds of spam."""
        starts = range(0, len(views), _SCORED_AT_ONCE)
        found = (self.fused(self.evidence(views[at : at + _SCORED_AT_ONCE])) for at in starts)
        return np.concatenate([np.zeros(0), *found])

    def evidence(self, views: Views, *, with_passages: bool = True) -> Evidence:
        rows, texts = views.rows.block(len(self.weights)), views.texts.block(len(self.weights))
        logistic = rows.sums(self.weights.take(rows.terms)) * unit_length(rows.lengths)
        ratios, is_new = self.text_terms(texts.terms)
        bayes_scale, novelty_scale = text_scales(texts.lengths)
        novelty = texts.sums(is_new) * novelty_scale
        members = np.column_stack(
            [
                logistic.reshape(-1, len(VIEWS)),
                texts.sums(ratios) * bayes_scale,
                np.minimum(novelty - self.usual_novelty.mean(), _MOST_NOVELTY),
                views.has_misleading_link,
                np.zeros(len(views)),
            ]
        )
        runs = self._run_margins(views, texts, ratios) if with_passages else members[:, -1:].copy()
        worst, whole = (
            runs.max(axis=1) - _PASSAGE_HANDICAP,
            members[:, _OF_TEXT] @ self.mix[_OF_TEXT],
        )
        members[:, -1] = np.where(worst > 0, np.maximum(worst - whole, 0), 0)
        return Evidence(members, rows, texts, novelty, runs.argmax(axis=1))

    def _run_margins(self, views: Views, texts: Block, ratios: Table) -> Floats:
        cells = views.texts.cells()
        lengths, weights, bayes = (
            np.bincount(cells, values, len(views) * STRETCHES).reshape(-1, STRETCHES) @ IN_RUN
            for values in (None, self.weights.take(texts.terms), ratios)
        )
        mix = Mix(*self.mix)
        margins = (
            mix.text * weights * unit_length(lengths) + mix.bayes * bayes * text_scales(lengths)[0]
        )
        return np.where(lengths >= _PASSAGE_TERMS, margins, 0)

    def text_terms(self, terms: Indices) -> tuple[Table, Table]:
        """Each term's log-likelihood ratio, and whether good mail has never held it."""
        good, spam = self.holders.take(terms, axis=0).T
        # Both classes are scaled to their harmonic mean, so that smoothing favours neither.
        good_scale, spam_scale = (
            2 * (self.term_totals[::-1] + 1) / (self.term_totals.sum() + 2)
        ).tolist()
        ratios = np.log((spam * spam_scale + _SMOOTHING) / (good * good_scale + _SMOOTHING))
        return ratios, (good < _NEGLIGIBLE_ERROR).astype(np.float32)

    @property
    def confidence(self) -> float:
        """A model that has hardly seen one of the classes speaks at half strength."""
        return float((self.sizes.min() + 2) / (self.sizes.min() + 4))

    def fused(self, evidence: Evidence) -> Floats:
        margins: Floats = evidence.members @ self.mix * self.confidence
        return margins if self.sizes[1] >= _NEGLIGIBLE_ERROR else np.minimum(margins, _WITHOUT_SPAM)

    def learn(self, views: Views, lessons: Lessons, is_scored: bool) -> tuple[Floats, Floats]:
        """One step. Returns the margins before it, and the receipts that `unlearn` takes.

        The margins are only rough unless it `is_scored`.
        """
        evidence = self.evidence(views, with_passages=is_scored)
        margins, steps = self.fused(evidence), self.correct(evidence, lessons)
        counted = np.column_stack([~lessons.is_spam, lessons.is_spam]) * lessons.weights[:, None]
        self._count(evidence.texts, counted)
        self._follow_novelty(evidence, counted * ~lessons.is_sent[:, None])
        return margins, np.column_stack([counted, steps])

    def correct(self, evidence: Evidence, lessons: Lessons) -> Floats:
        """An AdaGrad step for each view. Returns its gradient on each of the view's terms."""
        # The rarer class counts for more, but not so much that a few messages decide everything.
        balance = np.sqrt((self.sizes.mean() + 1) / (self.sizes + 1))[lessons.is_spam.astype(int)]
        errors = lessons.is_spam[:, None] - sigmoid(evidence.members[:, : len(VIEWS)])
        # Good and bad pictures come with the same captions, so images also mend the others' error.
        errors[:, IMAGES] += lessons.is_spam - sigmoid(self.fused(evidence))
        errors *= (lessons.weights * balance)[:, None]
        # Sent mail shows the owner's words. Its headers would only vouch for a forged From.
        errors[lessons.is_sent, TEXT + 1 :] = 0
        errors[np.abs(errors) < _NEGLIGIBLE_ERROR] = 0
        steps: Floats = errors * unit_length(evidence.rows.lengths).reshape(errors.shape)
        terms, gradients = evidence.rows.spread(steps.ravel())
        # A term of several messages takes one step, by their summed gradient.
        before = self.weights[terms]
        self.weights[terms] = 0
        np.add.at(self.weights, terms, gradients)
        gradients = self.weights[terms]
        self.squares[terms] = squares = self.squares[terms] + gradients**2
        self.weights[terms] = before + gradients / np.sqrt(squares + _ADAGRAD_FLOOR)
        return steps

    def unlearn(self, views: Views, receipts: Floats) -> None:
        """Exact for the counts, and for a weight that no later message has moved."""
        texts = views.texts.block(len(self.weights))
        self._count(texts, -receipts[:, :2])
        self.holders[texts.terms] = np.maximum(self.holders[texts.terms], 0)
        terms, gradients = views.rows.block(len(self.weights)).spread(receipts[:, 2:].ravel())
        np.subtract.at(
            self.weights, terms, gradients / np.sqrt(self.squares[terms] + _ADAGRAD_FLOOR)
        )
        self.squares[terms] = np.maximum(self.squares[terms] - gradients**2, 0)

    def _count(self, texts: Block, counted: Floats) -> None:
        cells = 2 * texts.terms + np.repeat(counted[:, 1] != 0, texts.lengths)
        amounts = np.repeat(counted.sum(axis=1, dtype=np.float32), texts.lengths)
        np.add.at(self.holders.reshape(-1), cells, amounts)
        self.sizes += counted.sum(axis=0)
        self.term_totals += texts.lengths @ counted

    def _follow_novelty(self, evidence: Evidence, counted: Floats) -> None:
        """Ever less is new as mail is learnt, so novelty is measured from its recent level."""
        amounts = counted.sum(axis=0)
        drift = 1 - (1 - np.clip(4 / (self.sizes + 3), _SLOWEST_DRIFT, 1)) ** amounts
        self.usual_novelty += drift * (
            evidence.novelty @ counted / np.maximum(amounts, 1e-9) - self.usual_novelty
        )
        self.usual_novelty[self.sizes == 0] = self.usual_novelty[self.sizes.argmax()]


def unit_length(lengths: Indices | Floats) -> Floats:
    return 1 / np.sqrt(np.maximum(lengths, 1))


def text_scales(lengths: Indices | Floats) -> tuple[Floats, Floats]:
    """What one term of a text counts for in Bayes, and in its novelty."""
    padded = lengths.astype(np.float64) + _SHORT_TEXT
    return padded**-_LENGTH_POWER, 1 / padded
