"""Stamps for messages, from one home, or from a site's and each recipient's own."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from mailsift.delivery import codes
from mailsift.delivery.adjusting import adjusted
from mailsift.delivery.knowledge import Knowledge, SpamKnowledge
from mailsift.delivery.stamps import Stamp, points_of
from mailsift.learning.trust import Trust, trust_in
from mailsift.learning.verdicts import Verdict
from mailsift.mail.marks import SPAM_MARK
from mailsift.mail.message import Message
from mailsift.spam.fusion.learners import Mix
from mailsift.spam.fusion.views import Views
from mailsift.store.labels import Label
from mailsift.store.name_digests import CLEARED, NameDigests
from mailsift.store.names import Kind, KnownNames


class _BothHomes(NamedTuple):
    site: NameDigests
    own: NameDigests

    def any_of(self, kind: Kind, names: Iterable[str]) -> bool:
        names = list(names)
        # A user's correction does not reach the site's model, which would repeat its mistake.
        is_cleared = kind == "correspondent" and self.own.any_of(CLEARED, names)
        return is_cleared or self.own.any_of(kind, names) or self.site.any_of(kind, names)


class Judge:
    """The labels of a home that `is_shared` are other people's, and so not certain."""

    def __init__(
        self, names: NameDigests, spam: SpamKnowledge, most_points: float, is_shared: bool = False
    ) -> None:
        self._names, self._spam = names, spam
        self._most_points, self._is_shared = most_points, is_shared

    def stamps(self, mail: Sequence[tuple[Message, Knowledge | None]]) -> list[Stamp]:
        """Each message comes with its recipient's own home. Many at once cost less each."""
        ids, views = [message.id for message, _ in mail], Views.of(message for message, _ in mail)
        scores, labels, evidence = self._spam.opinion(ids, views)
        labels = [Label.NONE] * len(mail) if self._is_shared else labels
        threshold = self._spam.rule.threshold
        was_over = scores >= threshold
        for own, places in _by_own_model(mail).items():
            opinion = own.opinion([ids[place] for place in places], views[np.array(places)])
            if self._spam.is_ready:
                scores[places] = adjusted(scores[places], threshold, own, opinion)
            for place, label in zip(places, opinion.labels, strict=True):
                labels[place] = label
        parts = (evidence.members * self._spam.mix).tolist()
        is_changed = (was_over != (scores >= threshold)).tolist()
        stamps = []
        for place, (message, home) in enumerate(mail):
            reasons = [*codes.codes_of(dict(zip(Mix._fields, parts[place], strict=True)))]
            reasons += [codes.OWN_HOME] if is_changed[place] else []
            names = _BothHomes(self._names, home.names) if home else self._names
            stamps.append(self._stamp(message, float(scores[place]), labels[place], names, reasons))
        return stamps

    def _stamp(
        self, message: Message, score: float, label: Label, names: KnownNames, reasons: list[str]
    ) -> Stamp:
        untrusted, score = self._spam.rule.judge(score, label, Trust())
        verdict = untrusted
        if untrusted is not Verdict.HAM:
            verdict, _ = self._spam.rule.judge(score, label, trust_in(message, names))
        is_spam = verdict is Verdict.SPAM
        points = points_of(score, self._spam.rule.threshold, is_spam, self._most_points)
        found = [
            *[SPAM_MARK] * is_spam,
            *([codes.OWN_LABEL] if label.is_certain else reasons),
            *[codes.PROTECTED] * (verdict is not untrusted),
            *[codes.TOO_FEW_LESSONS] * (not self._spam.is_ready),
        ]
        return Stamp(verdict.value, points, tuple(found))


def _by_own_model(
    mail: Sequence[tuple[Message, Knowledge | None]],
) -> dict[SpamKnowledge, list[int]]:
    places = defaultdict(list)
    for place, (_, home) in enumerate(mail):
        if home and home.spam:
            places[home.spam].append(place)
    return places
