"""Sorting as mail arrives, through whatever goes wrong."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from threading import Event

from mailsift.errors import LoginRefusedError, MailsiftError, MustWaitError, cause
from mailsift.learning.syncing import Portions
from mailsift.live.mailbox import LiveMailbox
from mailsift.live.sorting import Sorter, Wishes
from mailsift.reporting import Reporter
from mailsift.results import Plan
from mailsift.store.ledger import Ledger

# So often every folder is read, and IDLE is begun again: it can die without a sign.
_ROUND_SECONDS = 60
# In an Inbox that is kept empty, one spam is over half.
_FEW = 10
# The first pause after a failure, and the longest that doubling makes it.
_PAUSES: dict[type[Exception], tuple[float, float]] = {
    LoginRefusedError: (900, 6 * 3600),
    MustWaitError: (3600, 6 * 3600),
    Exception: (1, 120),
}


def pause_after(error: Exception, last_pause: float) -> float:
    first, longest = next(p for kind, p in _PAUSES.items() if isinstance(error, kind))
    return min(max(2 * last_pause, first), longest)


def told(error: Exception) -> str:
    return cause(error) if isinstance(error, MailsiftError | OSError) else repr(error)


def watch(
    ledger: Ledger,
    mailbox: LiveMailbox,
    wishes: Wishes,
    stop: Event,
    reporter: Reporter,
    show: Callable[[Plan], None],
) -> None:
    sorter, portions = Sorter(ledger, mailbox, reporter), Portions()
    wishes, next_round, pause = replace(wishes, few=_FEW), 0.0, 0.0
    while not stop.is_set():
        try:
            is_quick = not portions.is_behind and 0 < next_round - time.time() <= _ROUND_SECONDS
            seen = mailbox.fingerprint()
            show(sorter.sort(wishes, apply=True, portions=portions, is_quick=is_quick))
            next_round = next_round if is_quick else time.time() + _ROUND_SECONDS
            if not portions.is_behind:
                mailbox.wait(seen, max(next_round - time.time(), 0), stop)
            pause = 0
        except Exception as error:  # a bug that one message sets off must not end the service
            pause, next_round, said = pause_after(error, pause), 0, told(error)
            reporter.notice(f"{said}; trying again in {pause:,.0f} s")
            with suppress(Exception):  # the home may be what failed
                ledger.journal.note_outcome(mailbox.name, said)
            mailbox.close()
            stop.wait(pause)
