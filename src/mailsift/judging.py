"""Verdicts and priorities for messages, from a home's models and the user's own word."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple, TypeAlias

from mailsift.batching import batches
from mailsift.learning.fitting import priority_fitted_meanwhile
from mailsift.learning.image_text import ImageTexts, Mail
from mailsift.learning.priority_model import PriorityModel
from mailsift.learning.reading import Batch
from mailsift.learning.spam_model import SpamModel
from mailsift.learning.trust import Trust, trust_in
from mailsift.learning.verdicts import Verdict, VerdictRule, label_reason
from mailsift.mail.message import Message
from mailsift.reporting import Reporter
from mailsift.results import Result
from mailsift.sources.folder import Copy
from mailsift.spam.wording import quoted
from mailsift.store.labels import Label
from mailsift.store.ledger import Ledger
from mailsift.store.messages import Standing

Standings: TypeAlias = Mapping[str, Standing]

_UNKNOWN = Standing()
# Less is a sign or a caption in a photograph.
_FEWEST_IMAGE_CHARACTERS = 30


class Bench:
    """The judges of one run. A method that is None is not asked."""

    def __init__(
        self, ledger: Ledger, spam: str | None, priority: str | None, reporter: Reporter
    ) -> None:
        self._ledger, self._images = ledger, ImageTexts(ledger, reporter)
        self.methods = spam, priority
        with priority_fitted_meanwhile(ledger, spam and priority):
            self._spam = SpamJudge(ledger, spam, self._images, reporter) if spam else None
        self._priority = PriorityJudge(ledger, priority, reporter) if priority else None

    def judge(self, results: Sequence[Result], mail: Mail, explain: bool) -> None:
        for batch, standings in self._batches(results):
            for result in batch:
                result.reasons = [] if explain else None
            for judge in (self._spam, self._priority):
                if judge:
                    judge.fill_in(batch, standings, mail)

    def spam_reasons(self, results: Sequence[Result], mail: Mail) -> Iterator[list[str]]:
        assert self._spam
        for batch, standings in self._batches(results):
            yield from self._spam.reasons(batch, standings, mail)

    def priority_reasons(self, results: Sequence[Result], mail: Mail) -> Iterator[list[str]]:
        assert self._priority
        for batch, standings in self._batches(results):
            yield from self._priority.reasons(batch, standings, mail)

    def say_why(self, results: Sequence[Result], mail: Mail) -> None:
        """The one reason that tells most: for good mail's priority, or for another verdict."""
        good = [result for result in results if result.verdict is Verdict.HAM]
        doubted = [result for result in results if result.verdict is not Verdict.HAM]
        found = chain(self.priority_reasons(good, mail), self.spam_reasons(doubted, mail))
        for result, reasons in zip(good + doubted, found, strict=True):
            result.why = next(iter(reasons), "")

    def judge_read(self, read: Sequence[tuple[Copy, Message]], explain: bool) -> list[Result]:
        results = [Result.of(message, copy.location, copy.flags) for copy, message in read]
        self.judge(results, Batch(read), explain)
        self._images.keep()
        return results

    def close(self) -> None:
        self._images.close()

    def _batches(self, results: Sequence[Result]) -> Iterator[tuple[list[Result], Standings]]:
        for batch in batches(results):
            yield batch, self._ledger.messages.standings_of([result.id for result in batch])


class _Scored(NamedTuple):
    result: Result
    label: Label
    score: float
    image_reason: str = ""


class SpamJudge:
    def __init__(self, ledger: Ledger, method: str, images: ImageTexts, reporter: Reporter) -> None:
        self._ledger, self._images = ledger, images
        self._model = SpamModel(ledger, method, reporter)
        self._rule = VerdictRule(ledger.surveys.counts(), self._model.state["threshold"])

    def fill_in(self, results: Sequence[Result], standings: Standings, mail: Mail) -> None:
        for scored in self._scored(results, standings, mail):
            result, label, score, _ = scored
            is_asked = (score > 0.5 and not label.is_certain) or result.reasons is not None
            trust = trust_in(mail.message(result.id), self._ledger.names) if is_asked else Trust()
            result.verdict, result.spam_score = self._rule.judge(score, label, trust)
            if result.reasons is not None:
                result.reasons += self._reasons(scored, trust, mail.message(result.id))

    def reasons(
        self, results: Sequence[Result], standings: Standings, mail: Mail
    ) -> Iterator[list[str]]:
        for scored in self._scored(results, standings, mail):
            message = mail.message(scored.result.id)
            yield self._reasons(scored, trust_in(message, self._ledger.names), message)

    def _reasons(self, scored: _Scored, trust: Trust, message: Message) -> list[str]:
        first = label_reason(scored.label), trust.reason, scored.image_reason
        return [*filter(None, first), *self._model.reasons(message)]

    def _scored(
        self, results: Sequence[Result], standings: Standings, mail: Mail
    ) -> Iterator[_Scored]:
        scores = self._model.scores([result.id for result in results], mail.message).tolist()
        labels = [standings.get(result.id, _UNKNOWN).label for result in results]
        undecided = (
            result.id
            for result, score, label in zip(results, scores, labels, strict=True)
            if self._rule.is_undecided(score, label)
        )
        image_texts = self._images.of(undecided, mail)
        for scored in map(_Scored, results, labels, scores):
            text = image_texts.get(scored.result.id, "")
            is_telling = len(text) >= _FEWEST_IMAGE_CHARACTERS
            yield self._with_image_text(scored, text, mail) if is_telling else scored

    def _with_image_text(self, scored: _Scored, text: str, mail: Mail) -> _Scored:
        """It can only raise the score, or an image of innocent words would clear spam."""
        message = replace(mail.message(scored.result.id), text=text)
        [seen] = self._model.fresh_scores([message]).tolist()
        if seen <= max(scored.score, 0.5):
            return scored
        reason = f"The text in its images is like your spam: {quoted(text)}"
        return scored._replace(score=seen, image_reason=reason)


class PriorityJudge:
    def __init__(self, ledger: Ledger, method: str, reporter: Reporter) -> None:
        self._model = PriorityModel(ledger, method, reporter)

    def fill_in(self, results: Sequence[Result], standings: Standings, mail: Mail) -> None:
        ranked = self._model.rank([result.id for result in results], mail.message)
        for result, priority, for_an_answer in zip(
            results, *(r.tolist() for r in ranked), strict=True
        ):
            standing = standings.get(result.id, _UNKNOWN)
            is_good = result.verdict in (None, Verdict.HAM) and not standing.label.is_spam
            said = standing.important
            result.priority, result.thread = priority, standing.thread or result.id
            result.important = is_good and (
                priority > self._model.threshold if said is None else said
            )
            result.answered = standing.answered
            result.waiting = (
                result.important and not standing.answered and for_an_answer > self._model.threshold
            )
        asked = [r for r in results if r.reasons is not None and r.verdict is not Verdict.SPAM]
        for result, reasons in zip(asked, self.reasons(asked, standings, mail), strict=True):
            result.reasons = [*(result.reasons or ()), *reasons]

    def reasons(
        self, results: Sequence[Result], standings: Standings, mail: Mail
    ) -> Iterator[list[str]]:
        found = (
            self._model.reasons([mail.message(result.id) for result in results]) if results else []
        )
        for result, reasons in zip(results, found, strict=True):
            said = standings.get(result.id, _UNKNOWN).important
            yield (
                reasons
                if said is None
                else [f"You marked it {'' if said else 'un'}important", *reasons]
            )
