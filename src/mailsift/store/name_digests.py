"""The ledger's names as digests in `models/`, so that they protect mail without it."""

import hashlib
from bisect import bisect_left
from collections.abc import Iterable
from itertools import starmap
from typing import TYPE_CHECKING

import numpy as np

from mailsift.arrays import State
from mailsift.mail.addresses import untagged
from mailsift.store.models import ModelShelf, load_model, newest_model

if TYPE_CHECKING:
    from mailsift.store.ledger import Ledger

NAMES = "names"
CLEARED = "cleared"  # a kind that the ledger works out only for this file


class NameDigests:
    def __init__(self, state: State) -> None:
        self._digests = state["digests"].astype(np.uint64).data  # NumPy is slow for one at a time

    def any_of(self, kind: str, names: Iterable[str]) -> bool:
        return any(self._holds(_digest(kind, name)) for name in names)

    def _holds(self, digest: int) -> bool:
        at = bisect_left(self._digests, digest)
        return at < len(self._digests) and self._digests[at] == digest


def publish_names(ledger: "Ledger", *, only_if_missing: bool = False) -> None:
    newest = newest_model(ledger.home, NAMES)
    if newest and (
        only_if_missing or (_revision(_names_in(ledger)) in newest.name and load_model(newest))
    ):
        return
    with ledger.writing():  # or a slower process could put older names in their place
        names = _names_in(ledger)
        digests = np.array(sorted(starmap(_digest, names)), "<u8")
        ModelShelf(ledger.home, _revision(names)).save(NAMES, {"digests": digests})


def _names_in(ledger: "Ledger") -> list[tuple[str, str]]:
    return ledger.names.everything() + [(CLEARED, untagged(s)) for s in ledger.names.cleared()]


def _revision(names: list[tuple[str, str]]) -> str:
    listing = "\n".join(map(" ".join, names)).encode(errors="replace")
    return hashlib.sha256(listing).hexdigest()[:16]


def _digest(kind: str, name: str) -> int:
    digest = hashlib.sha256(f"{kind} {name}".encode(errors="replace")).digest()
    return int.from_bytes(digest[:8], "little")
