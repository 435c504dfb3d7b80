"""How the library tells a front what it is doing."""

from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


class Reporter:
    """Logs notices and shows no progress. A front overrides both."""

    def notice(self, text: str) -> None:
        import logging  # late: the commands have a reporter of their own

        logging.getLogger("mailsift").warning("%s", text)

    def track(self, items: Iterable[T], doing: str, total: int | None = None) -> Iterable[T]:
        """Pass the items through, as the steps of work that may be long."""
        return items


class Quiet(Reporter):
    def notice(self, text: str) -> None:
        pass
