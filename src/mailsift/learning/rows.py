"""A model has a row for each message that it knows."""

from collections.abc import Sequence

import numpy as np

from mailsift.arrays import Indices, State


def ids_of(model: State) -> list[str]:
    return [id.decode() for id in model["ids"].tolist()]


def rows_of(model: State, ids: Sequence[str]) -> Indices:
    """-1 for a message that the model does not know."""
    known, wanted = model["ids"], np.array(ids, "S32")
    if not len(known):
        return np.full(len(wanted), -1)
    rows = model["by_id"].take(np.searchsorted(known, wanted, sorter=model["by_id"]), mode="clip")
    return np.where(known[rows] == wanted, rows, -1)
