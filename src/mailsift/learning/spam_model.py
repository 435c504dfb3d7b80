"""A spam method's model: rebuilt from the ledger, or a quick step on from the last one."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import starmap
from typing import Any

import numpy as np

from mailsift.arrays import Floats, Mask, State, log_odds, sigmoid
from mailsift.batching import batches
from mailsift.history.order import in_order_of_arrival
from mailsift.learning.models import kept
from mailsift.learning.rows import ids_of, rows_of
from mailsift.learning.spam_scores import SpamScores
from mailsift.reporting import Reporter
from mailsift.spam.lessons import Lessons
from mailsift.spam.method import OnlineMethod, Study, spam_method
from mailsift.store.extracts import Stored, unpack
from mailsift.store.ledger import Ledger
from mailsift.store.messages import Standing

# Hazy mail and the threshold are found only in a rebuild. A small model's takes no time.
_FEWEST_FOR_A_STEP = 500
_CHANGE_BETWEEN_REBUILDS = 0.05
_SPAM_CHANGE_BETWEEN_REBUILDS = 0.25
# Of each class. Older mail than this would add memory and time, and little else.
_MOST_TAUGHT = 30_000
_SENTINELS = 200


def lessons_of(standings: Sequence[Standing]) -> Lessons:
    labels = [standing.label for standing in standings]
    return Lessons(
        is_spam=np.array([label.is_spam for label in labels], bool),
        weights=np.array([label.weight for label in labels]),
        is_certain=np.array([label.is_certain for label in labels], bool),
        is_sent=np.array([standing.sent for standing in standings], bool),
    )


class SpamModel(SpamScores):
    """For the ledger as it stands."""

    def __init__(self, ledger: Ledger, name: str, reporter: Reporter) -> None:
        super().__init__(name, kept(ledger, "spam", name, _Fitting(ledger, name, reporter).fit))


class _Fitting:
    def __init__(self, ledger: Ledger, name: str, reporter: Reporter) -> None:
        self._messages, self._method, self._reporter = ledger.messages, spam_method(name), reporter
        self._crew = ledger.crew

    def fit(self, last: State | None) -> State:
        everything = self._messages.standings()
        standings = {id: standing for id, standing in everything.items() if standing.label.weight}
        if last and isinstance(self._method, OnlineMethod) and len(standings) >= _FEWEST_FOR_A_STEP:
            is_forgotten = not everything.keys() >= set(ids_of(last))
            if not is_forgotten and (stepped := self._stepped(self._method, last, standings)):
                return stepped
        return self._rebuilt(standings)

    def _rebuilt(self, standings: Mapping[str, Standing]) -> State:
        everything = self._in_order(standings)
        ids = _most_useful(everything, standings)
        features, lessons = self._taken(ids, standings)
        self._crew.close()  # fitting needs the memory more
        model, study = self._method.study(features, lessons)
        parts = [self._columns(model, ids, features, lessons, study)]
        del features
        taught = set(ids)
        older = [id for id in everything if id not in taught]
        for batch in batches(older, 20_000):
            features = self._features(batch, "Judging old mail")
            scores, receipts = (
                self._method.score(model, features),
                study.receipts[:1] * np.zeros((len(batch), 1)),
            )
            judged = Study(scores, np.zeros(len(batch), bool), receipts)
            parts.append(
                _rows(batch, lessons_of([standings[id] for id in batch]), judged, 0 * scores)
            )
        spam = int(lessons.is_spam.sum())
        allowance = [
            _CHANGE_BETWEEN_REBUILDS * len(everything),
            _SPAM_CHANGE_BETWEEN_REBUILDS * spam,
        ]
        steps = {"allowance": allowance, "is_corrected": False, "raised": 0.0}
        return {**model, **_joined(parts[::-1]), **steps}

    def _stepped(
        self, method: OnlineMethod[Any], model: State, standings: Mapping[str, Standing]
    ) -> State | None:
        """None if so much has changed that a rebuild is due."""
        ids, known = list(standings), ids_of(model)
        rows, taught = rows_of(model, ids), lessons_of(list(standings.values())).as_table()
        is_new = (rows < 0) | (model["lessons"][rows] != taught).any(axis=1)
        stays = np.zeros(len(known), bool)
        stays[rows[~is_new]] = True
        changes = Lessons.of_table(np.concatenate([taught[is_new], model["lessons"][~stays]]))
        allowance = np.subtract(model["allowance"], [len(changes), changes.is_spam.sum()])
        if allowance.min() < 0:
            return None

        sentinels = self._sentinels(model, known, stays)
        before = log_odds(method.score(model, sentinels))
        withdrawn = (self._messages.read(known[row]) for row in np.flatnonzero(~stays))
        method.unlearn(model, method.features(withdrawn), model["receipts"][~stays])
        new = {ids[row]: standings[ids[row]] for row in np.flatnonzero(is_new)}
        features, lessons = self._taken(new_ids := self._in_order(new), new)
        added = self._columns(
            model, new_ids, features, lessons, method.learn(model, features, lessons)
        )
        shifts = log_odds(method.score(model, sentinels)) - before
        raised = max(model["raised"] + shifts.sum() / max(len(shifts), 1), 0.0)
        threshold = sigmoid(log_odds(np.array(model["threshold"])) + raised - model["raised"])
        columns = _joined([{name: model[name][stays] for name in added}, added])
        # Mail that merely lies in the Inbox must not clear the mail that came before it.
        is_corrected = (changes.is_spam | (changes.is_certain & ~changes.is_sent)).any()
        return {
            **model,
            **columns,
            "threshold": float(threshold),
            "raised": float(raised),
            "allowance": allowance.tolist(),
            "is_corrected": bool(model["is_corrected"] or is_corrected),
        }

    def _sentinels(self, model: State, ids: list[str], stays: Mask) -> Any:
        """Recent good mail. A run of spam lifts all scores; the threshold rises with these."""
        lessons = Lessons.of_table(model["lessons"])
        good = np.flatnonzero(stays & ~lessons.is_spam & ~lessons.is_sent & ~model["is_hazy"])
        return self._method.features(self._messages.read(ids[row]) for row in good[-_SENTINELS:])

    def _in_order(self, standings: Mapping[str, Standing]) -> list[str]:
        arrivals = self._messages.arrivals()
        sides = [
            [mail for mail in arrivals if (s := standings.get(mail.id)) and s.label.is_spam == side]
            for side in (False, True)
        ]
        return in_order_of_arrival(sides)

    def _taken(self, ids: list[str], standings: Mapping[str, Standing]) -> tuple[Any, Lessons]:
        return self._features(ids, "Learning spam"), lessons_of([standings[id] for id in ids])

    def _features(self, ids: list[str], doing: str) -> Any:
        tracked = self._reporter.track(ids, doing, len(ids))
        if not isinstance(self._method, OnlineMethod):
            return self._method.features(map(self._messages.read, tracked))
        jobs = ((None, self._messages.stored(batch)) for batch in batches(tracked))
        parts = self._crew.map(partial(_features_of, self._method), jobs)
        return self._method.joined(features for _, features in parts)

    def _columns(
        self, model: State, ids: list[str], features: Any, lessons: Lessons, study: Study
    ) -> State:
        # What a message's own lesson, and its near-duplicates', add to its log-odds.
        favour = log_odds(self._method.score(model, features)) - log_odds(study.scores)
        return _rows(ids, lessons, study, favour)


def _features_of(method: OnlineMethod[Any], stored: list[Stored]) -> Any:
    return method.features(starmap(unpack, stored))


def _most_useful(in_order: Sequence[str], standings: Mapping[str, Standing]) -> list[str]:
    """The newest of each class, with room apart for the user's own acts."""
    seen, chosen = Counter[tuple[bool, bool]](), []
    for id in reversed(in_order):
        seen[kind := (standings[id].label.is_spam, standings[id].act is None)] += 1
        chosen += [id] if seen[kind] <= _MOST_TAUGHT else []
    return chosen[::-1]


def _rows(ids: list[str], lessons: Lessons, study: Study, favour: Floats) -> State:
    rows = {"ids": np.array(ids, "S32"), **study._asdict(), "lessons": lessons.as_table()}
    return rows | {
        "receipts": study.receipts.astype(np.float32),
        "favour": favour.astype(np.float32),
    }


def _joined(parts: Sequence[State]) -> State:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
