"""A method's model for the ledger as it stands: kept if there is one, else fitted."""

from collections.abc import Callable

import numpy as np

from mailsift.arrays import State
from mailsift.store.ledger import Ledger, Task
from mailsift.store.models import ModelShelf, load_newest


def kept(ledger: Ledger, task: Task, name: str, fit: Callable[[State | None], State]) -> State:
    """`fit` is given the method's model of an earlier revision, if that is still there."""
    with ledger.snapshot():
        shelf = ModelShelf(ledger.home, ledger.revision(task))
        state = shelf.load(name)
        if state is None:
            state = fit(load_newest(ledger.home, name))
            state["by_id"] = np.argsort(state["ids"])
            shelf.save(name, state)
    return state
