"""A priority method's model for the ledger as it stands."""

from collections.abc import Callable, Iterable, Sequence

from mailsift.arrays import State
from mailsift.history.order import in_order_of_arrival
from mailsift.learning.models import kept
from mailsift.learning.rows import rows_of
from mailsift.mail.message import Message
from mailsift.priority.method import Past, Ranked, priority_method
from mailsift.reporting import Reporter
from mailsift.store.ledger import Ledger


class PriorityModel:
    def __init__(self, ledger: Ledger, name: str, reporter: Reporter) -> None:
        method = priority_method(name)
        self._state: State = kept(
            ledger, "priority", name, lambda last: method.fit(_past(ledger, reporter), last)
        )
        self._ranker = method.ranker(self._state)
        self.threshold: float = self._state["threshold"]

    def rank(self, ids: Sequence[str], read: Callable[[str], Message]) -> Ranked:
        return self._ranker.rank(rows_of(self._state, ids), lambda n: read(ids[n]))

    def reasons(self, messages: Sequence[Message]) -> list[list[str]]:
        return self._ranker.explain(rows_of(self._state, [m.id for m in messages]), messages)


def _past(ledger: Ledger, reporter: Reporter) -> Past:
    standings, arrivals = ledger.messages.standings(), ledger.messages.arrivals()
    # An answer comes after what it answers, even within the same second.
    sides = [
        [mail for mail in arrivals if standings[mail.id].sent == side] for side in (False, True)
    ]
    ids, times = in_order_of_arrival(sides), dict(arrivals)

    def read(places: Sequence[int]) -> Iterable[Message]:
        messages = (ledger.messages.read(ids[place]) for place in places)
        return reporter.track(messages, "Learning priority", len(places))

    in_order = [standings[id] for id in ids]
    return Past(ids, [times[id] for id in ids], in_order, ledger.names.all("named"), read)
