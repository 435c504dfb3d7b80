"""The ledger's names as digests in `models/`, so that they protect mail without it."""

import hashlib
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from mailsift.arrays import State
from mailsift.mail.addresses import untagged
from mailsift.store.models import ModelShelf, newest_model

if TYPE_CHECKING:
    from mailsift.store.ledger import Ledger

NAMES = "names"
CLEARED = "cleared"  # a kind that the ledger works out only for this file


class NameDigests:
    def __init__(self, state: State) -> None:
        self._digests = state["digests"]

    def any_of(self, kind: str, names: Iterable[str]) -> bool:
        wanted = _digests((kind, name) for name in names)
        first, after = (self._digests.searchsorted(wanted, side) for side in ("left", "right"))
        return bool((first < after).any())


def publish_names(ledger: "Ledger", *, only_if_missing: bool = False) -> None:
    if only_if_missing and newest_model(ledger.home, NAMES):
        return
    if _shelf_for(ledger, _names_in(ledger)).load(NAMES) is None:
        with ledger.writing():  # or a slower process could put older names in their place
            names = _names_in(ledger)
            _shelf_for(ledger, names).save(NAMES, {"digests": np.sort(_digests(names))})


def _names_in(ledger: "Ledger") -> list[tuple[str, str]]:
    return ledger.names.everything() + [(CLEARED, untagged(s)) for s in ledger.names.cleared()]


def _shelf_for(ledger: "Ledger", names: list[tuple[str, str]]) -> ModelShelf:
    listing = "\n".join(map(" ".join, names)).encode(errors="replace")
    return ModelShelf(ledger.home, hashlib.sha256(listing).hexdigest()[:16])


def _digests(names: Iterable[tuple[str, str]]) -> np.ndarray:
    texts = (f"{kind} {name}".encode(errors="replace") for kind, name in names)
    return np.frombuffer(b"".join(hashlib.sha256(text).digest()[:8] for text in texts), "<u8")
