"""Scores and reasons from a fitted spam model."""

from collections.abc import Callable, Sequence

import numpy as np

from mailsift.arrays import Floats, State, log_odds, sigmoid
from mailsift.learning.rows import ids_of, rows_of
from mailsift.mail.message import Message
from mailsift.spam.method import spam_method


class SpamScores:
    """No message is its own witness: one that was learnt keeps the score that it had without."""

    def __init__(self, name: str, state: State) -> None:
        self._method, self.state = spam_method(name), state

    def scores(self, ids: Sequence[str], read: Callable[[str], Message]) -> Floats:
        rows = rows_of(self.state, ids)
        is_known, scores = rows >= 0, np.zeros(len(ids))
        scores[is_known] = self.state["scores"][rows[is_known]]
        # Since the rebuild, a correction may have changed what the model makes of known mail.
        asked = np.flatnonzero(~is_known | self.state["is_corrected"])
        if len(asked):
            scores[asked] = self.fresh_scores([read(ids[n]) for n in asked.tolist()])
        if len(moved := asked[is_known[asked]]):
            scores[moved] = sigmoid(log_odds(scores[moved]) - self.state["favour"][rows[moved]])
        return scores

    def fresh_scores(self, messages: Sequence[Message]) -> Floats:
        return self._method.score(self.state, self._method.features(messages))

    def reasons(self, message: Message) -> list[str]:
        [row] = rows_of(self.state, [message.id])
        receipt = self.state["receipts"][row] if row >= 0 else None
        return self._method.explain(self.state, message, receipt)

    def hazy(self) -> dict[str, float]:
        """The scores of the messages that were set aside."""
        found = {name: self.state[name][self.state["is_hazy"]] for name in ("ids", "scores")}
        return dict(zip(ids_of(found), found["scores"].tolist(), strict=True))
