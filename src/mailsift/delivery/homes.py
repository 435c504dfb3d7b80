"""The homes that a server judges from, each as fresh as its files."""

import os
import re
from pathlib import Path

from mailsift.delivery.knowledge import Knowledge
from mailsift.store.home import LEDGER_FILE, MODELS_DIRECTORY

# Each holds two mapped files, and opening one again is cheap.
_MOST_OPEN = 32
# One plain name in a directory, on any system.
_USER = re.compile(r"[^./\\:\x00-\x1f][^/\\:\x00-\x1f]{0,254}")

_Listing = list[tuple[str, int, int]]


def home_of_user(homes: Path, user: str) -> Path | None:
    """Only a directory that is there already, and inside `homes`, a real path, even after links."""
    if not _USER.fullmatch(user):
        return None
    for name in dict.fromkeys([user, user.lower()]):
        if os.path.isdir(homes / name):
            home = (homes / name).resolve()
            return home if homes in home.parents else None
    return None


class OpenHomes:
    def __init__(self, *, is_copy: bool = False) -> None:
        self._is_copy = is_copy
        self._open: dict[Path, tuple[_Listing, Knowledge]] = {}  # the last used comes last

    def knowledge(self, home: Path) -> Knowledge | None:
        """None if it has not been used."""
        listing, last = _listing(home), self._open.pop(home, None)
        if last and listing == last[0]:
            found = last[1]
        elif listing or os.path.exists(home / LEDGER_FILE) or not _is_open_to_us(home):
            found = Knowledge.of(home, is_copy=self._is_copy)
        else:
            return None
        self._open[home] = listing, found
        if len(self._open) > _MOST_OPEN:
            del self._open[next(iter(self._open))]
        return found


def _is_open_to_us(home: Path) -> bool:
    return not os.path.exists(home) or os.access(home, os.R_OK | os.X_OK)


def _listing(home: Path) -> _Listing:
    try:
        with os.scandir(os.path.join(home, MODELS_DIRECTORY)) as entries:
            models = [
                (entry.name, entry.stat()) for entry in entries if entry.name.endswith(".npy")
            ]
    except OSError:
        return []
    return sorted((name, status.st_size, status.st_ctime_ns) for name, status in models)
