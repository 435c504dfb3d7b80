"""The homes that a server judges from, each as fresh as its files."""

import os
import re
from collections import OrderedDict
from pathlib import Path

from mailsift.delivery.knowledge import Knowledge
from mailsift.errors import HomeError
from mailsift.reporting import Reporter
from mailsift.store.home import LEDGER_FILE, MODELS_DIRECTORY

# Each holds two mapped files, and opening one again is cheap.
_MOST_OPEN = 32
# One plain name in a directory, on any system.
_USER = re.compile(r"[^./\\:\x00-\x1f][^/\\:\x00-\x1f]{0,254}")

_Listing = list[tuple[str, int, int]]


def home_of_user(homes: Path, user: str) -> Path | None:
    """Only a directory that is there already, and inside `homes` even after links."""
    if not _USER.fullmatch(user):
        return None
    for name in dict.fromkeys([user, user.lower()]):
        if os.path.isdir(homes / name):
            home = (homes / name).resolve()
            return home if homes.resolve() in home.parents else None
    return None


class OpenHomes:
    def __init__(self, reporter: Reporter) -> None:
        self._reporter = reporter
        self._open: OrderedDict[Path, tuple[_Listing, Knowledge]] = OrderedDict()

    def knowledge(self, home: Path) -> Knowledge | None:
        """None if it has not been used. While new files cannot be read, the last ones serve."""
        listing, last = _listing(home), self._open.get(home)
        if last:
            self._open.move_to_end(home)
            if listing == last[0]:
                return last[1]
        elif not listing and not os.path.exists(home / LEDGER_FILE) and _is_open_to_us(home):
            return None
        try:
            found = Knowledge.of(home)
        except (HomeError, OSError) as error:
            if not last:
                raise
            self._reporter.notice(f"{error}. The last model stays in use.")
            return last[1]
        if last and last[1].spam and not found.spam:  # a copy may delete before it writes
            found = found._replace(spam=last[1].spam)
        self._open[home] = listing, found
        if len(self._open) > _MOST_OPEN:
            self._open.popitem(last=False)
        return found


def _is_open_to_us(home: Path) -> bool:
    return not os.path.exists(home) or os.access(home, os.R_OK | os.X_OK)


def _listing(home: Path) -> _Listing:
    try:
        with os.scandir(home / MODELS_DIRECTORY) as entries:
            models = [
                (entry.name, entry.stat()) for entry in entries if entry.name.endswith(".npy")
            ]
    except OSError:
        return []
    return sorted((name, status.st_size, status.st_ctime_ns) for name, status in models)
