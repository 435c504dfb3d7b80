"""The hazy mail and the figures, which take a look at all the mail in the home."""

from collections.abc import Iterator

import numpy as np

from mailsift.arrays import State, log_odds
from mailsift.desk.views import Corner, Period, Survey
from mailsift.learning.priority_model import PriorityModel
from mailsift.learning.spam_model import SpamModel
from mailsift.learning.verdicts import spam_lacks
from mailsift.mail.dates import DAY, newest
from mailsift.priority.method import DEFAULT_PRIORITY_METHOD
from mailsift.reporting import Reporter
from mailsift.reviewing import hazy_groups
from mailsift.spam.lessons import Lessons
from mailsift.spam.method import DEFAULT_SPAM_METHOD
from mailsift.status import estimates_of
from mailsift.store.ledger import Ledger

_SENDERS, _RECENT_MESSAGES, _DOTS = 10, 2000, 120
# The log-odds at which a score is shown as three quarters sure.
_SURE = 10
_MOST_PERIODS, _PERIOD_DAYS = 26, (1, 7, 14)


def survey_of(ledger: Ledger) -> Survey:
    with ledger.snapshot():
        spam = SpamModel(ledger, DEFAULT_SPAM_METHOD, Reporter())
        priority = PriorityModel(ledger, DEFAULT_PRIORITY_METHOD, Reporter())
        recent = ledger.surveys.latest_good_received(_RECENT_MESSAGES)
        periods, days = _periods(*(ledger.lookups.arrivals(spam=side) for side in (False, True)))
        return Survey(
            groups=list(hazy_groups(ledger, spam)),
            corners=list(_corners(spam.state)),
            senders=ledger.lookups.top_senders(_SENDERS),
            priorities=priority.rank(recent, ledger.messages.read).priorities.tolist(),
            important_above=priority.threshold,
            periods=periods,
            period_days=days,
            estimates={} if spam_lacks(ledger.surveys.counts()) else estimates_of(spam.state),
        )


def _corners(model: State) -> Iterator[Corner]:
    """Mail looks unlike its label only if it was set aside as hazy."""
    is_spam, sureness = Lessons.of_table(model["lessons"]).is_spam, log_odds(model["scores"])
    for filed in (False, True):
        for looks in (False, True):
            inside = sureness[(is_spam == filed) & (model["is_hazy"] == (filed != looks))]
            sample = inside[:: len(inside) // _DOTS + 1] * (1 if looks else -1)
            yield Corner(filed, looks, len(inside), np.tanh(sample.clip(0) / _SURE).tolist())


def _periods(good: list[int], spam: list[int]) -> tuple[list[Period], int]:
    """Up to a year, back from the newest mail."""
    if not (everything := good + spam):
        return [], 1
    end = (newest(everything) // DAY + 1) * DAY
    span = max((end - min(everything)) / DAY, 1)
    days = next((days for days in _PERIOD_DAYS if days * _MOST_PERIODS >= span), _PERIOD_DAYS[-1])
    edges = end - DAY * days * np.arange(min(int(np.ceil(span / days)), _MOST_PERIODS), -1, -1)
    counts = (np.histogram(side, edges)[0].tolist() for side in (good, spam))
    return list(map(Period, edges.tolist(), *counts)), days
