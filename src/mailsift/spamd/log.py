"""What the server tells its admin. No client can make it say one thing again and again."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from mailsift.reporting import Reporter

_REPEAT_SECONDS = 600
_MOST_REMEMBERED = 1000


class Log:
    """A log that cannot be written stops no mail."""

    def __init__(self, reporter: Reporter, show: Callable[[dict[str, Any]], None]) -> None:
        self._reporter, self._show = reporter, show
        self._quiet_until: dict[str, float] = {}

    def notice(self, text: str) -> None:
        if self._quiet_until.get(text, 0) <= (now := time.monotonic()):
            if len(self._quiet_until) >= _MOST_REMEMBERED:
                self._quiet_until.clear()
            self._quiet_until[text] = now + _REPEAT_SECONDS
            with suppress(OSError):
                self._reporter.notice(text)

    def take(self, notices: Iterable[str], records: Iterable[dict[str, Any]]) -> None:
        for text in notices:
            self.notice(text)
        with suppress(OSError):
            for record in records:
                self._show(record)
