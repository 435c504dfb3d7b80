"""The keeper runs in a process of its own, since in a thread its fitting would stall the page.

Each piece of news is a pickle on its output. It ends when its input does.
"""

import os
import pickle
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from subprocess import PIPE, Popen
from threading import Event, Lock, Semaphore, Thread

from mailsift.desk.keeping import Keeper, Messenger, News, Trouble
from mailsift.errors import MailsiftError
from mailsift.live.verbs import open_any
from mailsift.live.watching import told
from mailsift.store.ledger import open_ledger

_HEARD, _HOLD_BACK = b".", b"!"
# Ctrl-C is for the page's process, which then stops this one.
_PROGRAM = f"""
import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)
from mailsift.process import tune_process; tune_process()
from {__name__} import keep; keep()
"""
# Corrections come in bursts. Learning from them waits for a gap, and leaves the ledger free.
_GAP_SECONDS = 1.5
_RESTART_SECONDS = 5
_NICENESS = 5


class Background:
    def __init__(self, home: Path, mailbox: str, hear: Callable[[News], None]) -> None:
        self._command = [sys.executable, "-P", "-c", _PROGRAM, str(home), mailbox]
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

    def _started(self) -> Popen[bytes]:
        path = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        return Popen(self._command, stdin=PIPE, stdout=PIPE, env=os.environ | path)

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
        self._output, self._heard, self._busy_until = os.fdopen(os.dup(1), "wb"), Semaphore(0), 0.0
        os.dup2(2, 1)  # a library's print must not pass for news
        self._input = os.fdopen(os.dup(0), "rb", buffering=0)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # nor a password command read our signals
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


def keep() -> None:
    home, given = sys.argv[1:]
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
