"""What happened to each message, and when."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from mailsift.arrays import Indices, Mask, State
from mailsift.history.tally import NEVER, Keys, Tally, Times
from mailsift.mail.dates import DAY
from mailsift.priority.learned.facts import column
from mailsift.store.labels import Handling
from mailsift.store.messages import Standing

HOUR = 3600
# Most answers have come by then. Younger mail is not yet a negative.
PATIENCE = DAY
# Where the owner has neither sent nor answered for so long, their sent mail is missing.
_LONGEST_SILENCE = 60 * DAY
_HANDLED = {
    "opened": Handling.OPENED,
    "ignored": Handling.UNOPENED,
    "filed": Handling.FILED,
    "trashed": Handling.TRASHED,
}


@dataclass
class Timeline:
    """A row for each message."""

    times: Times
    keys: Keys
    is_reply: Mask
    is_automatic: Mask
    addressees: Keys  # as in a Sheet
    is_sent: Mask
    is_spam: Mask
    answer_times: Times
    handling: Indices
    said: Indices  # 1 for important, and -1 for unimportant

    def __post_init__(self) -> None:
        self._tallies: dict[tuple[str, str], Tally] = {}
        self._event_times: dict[str, Times] = {}

    @classmethod
    def of(cls, model: State) -> Self:
        return cls(*(model[field.name] for field in fields(cls)))

    def has(self, event: str) -> bool:
        return bool(self.tally(event, "all").count(np.ones(1, np.int64), NEVER)[0])

    def tally(self, event: str, kind: str) -> Tally:
        """The events of one sort, by one kind of key."""
        if (event, kind) not in self._tallies:
            times = self.times_of(event)
            self._tallies[event, kind] = (
                Tally(self.addressees[:, 1], times[self.addressees[:, 0]])
                if kind == "addressee"
                else Tally(column(self.keys, kind), times)
            )
        return self._tallies[event, kind]

    def times_of(self, event: str) -> Times:
        """For each row, when it happened."""
        if event not in self._event_times:
            self._event_times[event] = self._times_of(event)
        return self._event_times[event]

    def _times_of(self, event: str) -> Times:
        counts = ~self.is_spam & ~self.is_automatic & (self.handling & Handling.DRAFT == 0)
        received, sent, answers = counts & ~self.is_sent, counts & self.is_sent, self.answer_times
        matured = self.times + PATIENCE
        match event:
            case "received":
                happened, times = received, self.times
            case "matured":
                happened, times = received, matured
            case "settled":
                is_watched = self._is_watched()
                happened = received & (is_watched | (answers < NEVER))
                times = np.where(is_watched, np.minimum(answers, matured), answers)
            case "answered":
                happened, times = received, answers
            case "answered at once":
                happened, times = received & (answers < self.times + HOUR), answers
            case "sent":
                happened, times = sent, self.times
            case "started":
                happened, times = sent & ~self.is_reply, self.times
            case "flagged":
                happened, times = received & (self.handling & Handling.FLAGGED > 0), self.times
            case "important" | "unimportant":
                happened, times = self.said == (1 if event == "important" else -1), self.times
            case _:
                happened, times = received & (self.handling & _HANDLED[event] > 0), matured
        return np.where(happened, times, NEVER)

    def _is_watched(self) -> Mask:
        acts = np.concatenate([self.times_of("sent"), self.times_of("answered")])
        anyone, matured = np.ones(len(self.times), np.int64), self.times + PATIENCE
        return (
            Tally(np.ones_like(acts), acts).count(anyone, matured, matured - _LONGEST_SILENCE) > 0
        )


def outcomes(standings: Sequence[Standing], times: Times) -> State:
    """The columns of a Timeline that can change after a message has arrived."""
    # A client's flag does not say when.
    answers = [s.answer_time or (0 if s.answered else NEVER) for s in standings]
    given = np.array(answers, np.int64)
    return {
        "is_sent": np.array([s.sent for s in standings], bool),
        "is_spam": np.array([s.label.is_spam for s in standings], bool),
        "answer_times": np.where(given, np.maximum(given, times), times + PATIENCE),
        "handling": np.array([s.handling for s in standings], np.int8),
        "said": np.array([{True: 1, False: -1, None: 0}[s.important] for s in standings], np.int8),
    }


def distinct_times(arrivals: Sequence[int | None]) -> Times:
    """Strictly rising, so that earlier mail is history even where dates are missing or equal."""
    first = next(filter(None, arrivals), None)
    steps = np.arange(len(arrivals), dtype=np.int64) * (1 if first else HOUR)
    times = np.array([arrival or first or DAY for arrival in arrivals], np.int64)
    return np.maximum.accumulate(times - steps) + steps
