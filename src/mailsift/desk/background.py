"""The keeper runs in a process of its own, since in a thread its fitting would stall the page.

Each piece of news is a pickle on its output. It ends when its input does.
"""

import os
import pickle
import time
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from threading import Event, Lock, Semaphore, Thread

from mailsift.desk.keeping import Keeper, Messenger, News, Trouble
from mailsift.errors import MailsiftError
from mailsift.live.verbs import open_any
from mailsift.live.watching import told
from mailsift.store.ledger import open_ledger
from mailsift.workers import pipes_to_parent, start_child

_HEARD, _HOLD_BACK = b".", b"!"
# Corrections come in bursts. Learning from them waits for a gap, and leaves the ledger free.
_GAP_SECONDS = 1.5
_RESTART_SECONDS = 5
_NICENESS = 5


class Background:
    def __init__(self, home: Path, mailbox: str, hear: Callable[[News], None]) -> None:
        self._started = partial(start_child, _keep, str(home), mailbox)
        self._hear, self._closed, self._lock = hear, Event(), Lock()
        self._process = self._started()
        self._listener = Thread(target=self._listen, daemon=True)
        self._listener.start()

    def hold_back(self) -> None:
        self._send(_HOLD_BACK)

    def close(self) -> None:
        """The ledger can be left at any moment."""
        with self._lock:
            self._closed.set()
            self._process.kill()
        self._listener.join(_RESTART_SECONDS)

    def _send(self, signal: bytes) -> None:
        with self._lock, suppress(OSError, ValueError):  # it has stopped
            assert self._process.stdin
            self._process.stdin.write(signal)
            self._process.stdin.flush()

    def _listen(self) -> None:
        while True:
            with suppress(EOFError, OSError, pickle.UnpicklingError), self._process as process:
                while process.stdout:
                    self._pass_on(pickle.load(process.stdout))
            self._hear(Trouble("the process that learns has stopped, and will be started again"))
            self._closed.wait(_RESTART_SECONDS)
            with self._lock:
                if self._closed.is_set():
                    return
                self._process = self._started()

    def _pass_on(self, news: News) -> None:
        try:
            self._hear(news)
        except Exception as error:
            self._hear(Trouble(told(error)))
        self._send(_HEARD)


class _Line:
    """The keeper's end."""

    def __init__(self) -> None:
        self._input, self._output = pipes_to_parent()
        self._heard, self._busy_until = Semaphore(0), 0.0
        Thread(target=self._listen, daemon=True).start()

    def tell(self, news: News) -> None:
        """Waits until it is heard, so that the models that it speaks of are still there."""
        with suppress(OSError):  # the listener is about to end us
            pickle.dump(news, self._output)
            self._output.flush()
        self._heard.acquire()

    def give_way(self) -> None:
        while (left := self._busy_until - time.monotonic()) > 0:
            time.sleep(left)

    def _listen(self) -> None:
        while signal := self._input.read(1):
            if signal == _HEARD:
                self._heard.release()
            else:
                self._busy_until = time.monotonic() + _GAP_SECONDS
        os._exit(0)


def _keep(home: str, given: str) -> None:
    line = _Line()
    messenger = Messenger(line.tell)
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    try:
        with (
            open_ledger(Path(home)) as ledger,
            closing(open_any(given, ledger, messenger)) as mailbox,
        ):
            Keeper(ledger, mailbox, messenger, line.give_way).run()
    except MailsiftError as error:
        messenger.notice(str(error))
