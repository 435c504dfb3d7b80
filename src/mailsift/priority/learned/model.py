"""Fitting is a replay: each message is ranked as it arrives, and teaches once its fate is known."""

from dataclasses import dataclass, field

import numpy as np

from mailsift.arrays import Floats, Indices, State, sigmoid
from mailsift.history.tally import NEVER, Times
from mailsift.mail.dates import DAY, newest
from mailsift.mail.hashed import HashedRows
from mailsift.priority.learned.facts import FACTS, KINDS, Sheet
from mailsift.priority.learned.forest import Forest, general_model
from mailsift.priority.learned.habits import Habits
from mailsift.priority.learned.owner import Owner
from mailsift.priority.learned.ranker import LearnedRanker
from mailsift.priority.learned.signals import Moment
from mailsift.priority.learned.timeline import PATIENCE, Timeline, distinct_times, outcomes
from mailsift.priority.method import Past

_ROWS_AT_ONCE = 20_000
# Old mail that turns up changes the history of all that came after it.
_LATE, _LATE_SHARE = 7 * DAY, 0.01
_IMPORTANT_SHARE, _RECENT_MESSAGES = 0.2, 1000
_LOWEST_THRESHOLD, _HIGHEST_THRESHOLD = 0.1, 0.7
_UNTAUGHT, _AS_UNANSWERED, _AS_ANSWERED = range(3)


@dataclass(frozen=True)
class Learned:
    forest: Forest = field(default_factory=general_model)
    adapts: bool = True

    def fit(self, past: Past, last: State | None) -> State:
        model, places = _continued(past, last)
        done, times = len(model["times"]), distinct_times(past.arrivals)[places]
        times[:done] = model["times"]
        facts = outcomes([past.standings[place] for place in places.tolist()], times)
        for end in [*range(done + _ROWS_AT_ONCE, len(places), _ROWS_AT_ONCE), len(places)]:
            start = len(model["times"])
            model |= {name: values[:end] for name, values in {**facts, "times": times}.items()}
            if start < end:
                self._advance(model, start, past, places)
        model["ids"] = np.array(past.ids, "S32")[places]
        model["now"] = int(newest(times.tolist())) if len(times) else 0
        model["threshold"] = self._threshold(model)
        return model

    def ranker(self, model: State) -> LearnedRanker:
        return LearnedRanker(model, self.forest)

    def replay(self, past: Past) -> Floats:
        model = self.fit(past, None)
        return self.ranker(model).as_on_arrival(np.flatnonzero(~model["is_sent"]))

    def _advance(self, model: State, start: int, past: Past, places: Indices) -> None:
        """Rank the rows from `start` on, a day at a time, with the lessons of the days before."""
        times, new = model["times"], np.arange(start, len(model["times"]))
        owner = Owner(model["named"], model["senders"], model["signed"])
        sheet = Sheet.of(
            zip(past.read(places[new].tolist()), model["is_sent"][new], strict=True), owner
        )
        extend(model, sheet, owner)
        timeline, keys = Timeline.of(model), model["keys"]
        general = self.forest.margins(
            Moment(timeline, sheet.keys, times[new], times[new]).signals(sheet)
        )
        _append(model, general=general, margins=general, taught=np.zeros(len(new), np.int8))
        if not self.adapts:
            return

        days = np.maximum.accumulate(times[new]) // DAY * DAY
        due, rows, answered = _lessons(timeline, model["taught"], days[-1])
        old = np.unique(rows[rows < start])
        reread = Sheet.of(((m, False) for m in past.read(places[old].tolist())), owner)
        terms, held = (
            HashedRows.joined([reread.terms, sheet.terms]),
            np.searchsorted(np.append(old, new), rows),
        )
        habits, learnt = Habits(model["weights"], model["squares"]), 0
        for day in np.split(new, np.flatnonzero(np.diff(days)) + 1):
            now = slice(learnt, learnt := int(np.searchsorted(due, days[day[0] - start])))
            habits.learn(
                terms[held[now]], keys[rows[now]], model["general"][rows[now]], answered[now]
            )
            model["margins"][day] += habits.margins(sheet.terms[day - start], keys[day])
        np.maximum.at(model["taught"], rows, np.where(answered, _AS_ANSWERED, _AS_UNANSWERED))

    def _threshold(self, model: State) -> float:
        """So that about a fifth of recent mail is important."""
        good = np.flatnonzero(Timeline.of(model).times_of("received") < NEVER)[-_RECENT_MESSAGES:]
        usual = (
            np.quantile(sigmoid(model["margins"][good]), 1 - _IMPORTANT_SHARE) if len(good) else 1
        )
        return float(np.clip(usual, _LOWEST_THRESHOLD, _HIGHEST_THRESHOLD))


def blank(named: set[str]) -> State:
    model: State = {"named": sorted(named), "senders": {}, "signed": {}, **vars(Habits.blank())}
    model |= {"keys": np.zeros((0, len(KINDS)), np.int32), "addressees": np.zeros((0, 2), np.int32)}
    kinds: State = {"times": np.int64, "is_reply": bool, "is_automatic": bool, "taught": np.int8}
    kinds |= {"general": np.float32, "margins": np.float32}
    return model | {name: np.zeros(0, kind) for name, kind in kinds.items()}


def extend(model: State, sheet: Sheet, owner: Owner) -> None:
    facts = dict(zip(FACTS, sheet.facts.T, strict=True))
    _append(
        model,
        addressees=sheet.addressees + np.array([len(model["keys"]), 0]),
        keys=sheet.keys,
        is_reply=facts["is_reply"] + facts["is_forward"],
        is_automatic=facts["automatic"],
    )
    model |= {"senders": dict(owner.senders), "signed": dict(owner.signed)}


def _append(model: State, **columns: np.ndarray) -> None:
    for name, rows in columns.items():
        model[name] = np.concatenate([model[name], rows.astype(model[name].dtype)])


def _continued(past: Past, last: State | None) -> tuple[State, Indices]:
    """The model to go on from, and the place in `past` of each row that it will have."""
    if last and last["named"] == sorted(past.named):
        new = {id.encode(): place for place, id in enumerate(past.ids)}
        old = [new.pop(id, -1) for id in last["ids"].tolist()]
        late = sum((past.arrivals[place] or NEVER) < last["now"] - _LATE for place in new.values())
        is_sent = [past.standings[place].sent for place in old if place >= 0]
        if is_sent == last["is_sent"].tolist() and late <= _LATE_SHARE * len(old):
            return last, np.array([*old, *new.values()], np.intp)
    return blank(past.named), np.arange(len(past.ids))


def _lessons(timeline: Timeline, taught: Indices, until: int) -> tuple[Times, Indices, np.ndarray]:
    """When each falls due, its row, and whether that was answered. A late answer teaches again."""
    settled, answers = timeline.times_of("settled"), timeline.times_of("answered")
    first = np.where(taught == _UNTAUGHT, np.maximum(settled, timeline.times + PATIENCE), NEVER)
    is_late = (taught == _AS_UNANSWERED) | (answers > first)
    due = np.concatenate([first, np.where(is_late, answers, NEVER)])
    order = np.flatnonzero(due < until)
    order = order[np.argsort(due[order], kind="stable")]
    rows = order % max(len(taught), 1)
    return due[order], rows, answers[rows] <= due[order]
