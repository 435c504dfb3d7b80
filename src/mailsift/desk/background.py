"""The keeper runs in a process of its own, since in a thread its fitting would stall the page."""

import multiprocessing
import os
import signal
import time
from collections.abc import Callable
from contextlib import closing, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from threading import Thread
from typing import Any

from mailsift.desk.keeping import Keeper, Messenger, News, Trouble
from mailsift.errors import MailsiftError
from mailsift.live.verbs import open_any
from mailsift.live.watching import told
from mailsift.store.lookups import browse_ledger

# Corrections come in bursts. Learning from them waits for a gap, and leaves the ledger free.
_GAP_SECONDS = 1.5
_RESTART_SECONDS = 5
_NICENESS = 5


class Background:
    def __init__(self, home: Path, mailbox: str, hear: Callable[[News], None]) -> None:
        self._context = multiprocessing.get_context("spawn")
        self._busy_until = self._context.RawValue("d", 0.0)
        self._home, self._mailbox, self._hear, self._is_closed = home, mailbox, hear, False
        self._start()
        self._listener = Thread(target=self._listen, daemon=True)
        self._listener.start()

    def hold_back(self) -> None:
        self._busy_until.value = time.time() + _GAP_SECONDS

    def close(self) -> None:
        """The ledger can be left at any moment."""
        self._is_closed = True
        self._process.kill()
        self._process.join()
        self._listener.join(1)

    def _start(self) -> None:
        self._ours, theirs = self._context.Pipe()
        arguments = self._home, self._mailbox, theirs, self._busy_until
        self._process = self._context.Process(target=_keep, args=arguments)
        self._process.start()
        theirs.close()

    def _listen(self) -> None:
        while not self._is_closed:
            with suppress(EOFError, OSError), self._ours:
                while True:
                    self._pass_on(self._ours.recv())
                    self._ours.send(None)
            if not self._is_closed:
                self._hear(
                    Trouble("the process that learns has stopped, and is being started again")
                )
                time.sleep(_RESTART_SECONDS)
            if not self._is_closed:
                self._start()

    def _pass_on(self, news: News) -> None:
        try:
            self._hear(news)
        except Exception as error:
            self._hear(Trouble(told(error)))


def _keep(home: Path, given: str, pipe: Connection, busy_until: Any) -> None:
    def tell(news: News) -> None:
        """Waits until it is heard, so that the models that it speaks of are still there."""
        try:
            pipe.send(news)
            pipe.recv()
        except (EOFError, OSError):
            os._exit(0)

    def give_way() -> None:
        while 0 < (left := busy_until.value - time.time()) <= _GAP_SECONDS:
            time.sleep(left)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the page's process stops this one
    Thread(target=_end_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    messenger = Messenger(tell)
    try:
        with browse_ledger(home) as ledger, closing(open_any(given, ledger, messenger)) as mailbox:
            Keeper(ledger, mailbox, messenger, give_way).run()
    except MailsiftError as error:
        messenger.notice(str(error))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
