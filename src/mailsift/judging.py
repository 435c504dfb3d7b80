"""Verdicts and priorities for messages, from a home's models and the user's own word."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

from mailsift.learning.fitting import priority_fitted_meanwhile
from mailsift.learning.image_text import ImageTexts, Mail
from mailsift.learning.priority_model import PriorityModel
from mailsift.learning.reading import Batch
from mailsift.learning.spam_model import SpamModel
from mailsift.learning.syncing import batches
from mailsift.learning.trust import Trust, trust_in
from mailsift.learning.verdicts import Verdict, VerdictRule, label_reason
from mailsift.mail.message import Message
from mailsift.reporting import Reporter
from mailsift.results import Result
from mailsift.sources.folder import Copy
from mailsift.spam.wording import quoted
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
        for batch in batches(results):
            standings = self._ledger.messages.standings_of([result.id for result in batch])
            for result in batch:
                result.reasons = [] if explain else None
            for judge in (self._spam, self._priority):
                if judge:
                    judge.fill_in(batch, standings, mail)

    def say_why(self, results: Sequence[Result], mail: Mail) -> None:
        """The one reason that tells most: for good mail's priority, or for another verdict."""
        assert self._spam
        assert self._priority
        for batch in batches(results):
            standings = self._ledger.messages.standings_of([result.id for result in batch])
            good = [result for result in batch if result.verdict is Verdict.HAM]
            for result, reasons in zip(
                good, self._priority.reasons(good, standings, mail), strict=True
            ):
                result.why = reasons[0]
            doubted = [result for result in batch if result.verdict is not Verdict.HAM]
            copies = [replace(result, reasons=[]) for result in doubted]
            self._spam.fill_in(copies, standings, mail)
            for result, copy in zip(doubted, copies, strict=True):
                result.why = next(iter(copy.reasons or ()), None)

    def judge_read(self, read: Sequence[tuple[Copy, Message]], explain: bool) -> list[Result]:
        results = [Result.of(message, copy.location, copy.flags) for copy, message in read]
        self.judge(results, Batch(read), explain)
        self._images.keep()
        return results

    def close(self) -> None:
        self._images.close()


class SpamJudge:
    def __init__(self, ledger: Ledger, method: str, images: ImageTexts, reporter: Reporter) -> None:
        self._ledger, self._images = ledger, images
        self._model = SpamModel(ledger, method, reporter)
        self._rule = VerdictRule(ledger.surveys.counts(), self._model.state["threshold"])

    def fill_in(self, results: Sequence[Result], standings: Standings, mail: Mail) -> None:
        scores = self._model.scores([result.id for result in results], mail.message).tolist()
        labels = [standings.get(result.id, _UNKNOWN).label for result in results]
        undecided = (
            result.id
            for result, score, label in zip(results, scores, labels, strict=True)
            if self._rule.is_undecided(score, label)
        )
        image_texts = self._images.of(undecided, mail)
        for result, score, label in zip(results, scores, labels, strict=True):
            told: list[str] = []
            if len(text := image_texts.get(result.id, "")) >= _FEWEST_IMAGE_CHARACTERS:
                score, told = self._with_image_text(mail.message(result.id), text, score)
            is_asked = (score > 0.5 and not label.is_certain) or result.reasons is not None
            trust = trust_in(mail.message(result.id), self._ledger) if is_asked else Trust()
            result.verdict, result.spam_score = self._rule.judge(score, label, trust)
            if result.reasons is not None:
                result.reasons += filter(None, [label_reason(label), trust.reason, *told])
                result.reasons += self._model.reasons(mail.message(result.id))

    def _with_image_text(
        self, message: Message, text: str, score: float
    ) -> tuple[float, list[str]]:
        """It can only raise the score, or an image of innocent words would clear spam."""
        [seen] = self._model.fresh_scores([replace(message, text=text)]).tolist()
        reason = f"The text in its images is like your spam: {quoted(text)}"
        return (seen, [reason]) if seen > max(score, 0.5) else (score, [])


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
