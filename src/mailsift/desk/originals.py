"""Whole messages, from the mailbox. A slow one is fetched behind the page that asked for it."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from threading import Lock

from mailsift.desk.board import Board
from mailsift.desk.posts import Post
from mailsift.desk.views import Absence, Original
from mailsift.errors import MailsiftError, UnreachableError
from mailsift.live.mailbox import Mailbox
from mailsift.live.verbs import open_any
from mailsift.live.watching import told
from mailsift.mail.display import display_of
from mailsift.reporting import Quiet
from mailsift.store.ledger import Ledger, open_ledger

# A page, its frame and its attachments ask for the same message in turn.
_KEPT = 8


class Originals:
    def __init__(self, home: Path, mailbox: str, board: Board, on_late: Callable[[], None]) -> None:
        self._home, self._board, self._on_late, self._lock = home, board, on_late, Lock()
        self._post = Post(partial(self._tools, mailbox))
        self._asked: dict[str, Future[Original]] = {}

    def get(self, id: str, patience: float) -> Original:
        with self._lock:
            asked = self._asked.pop(id, None) or self._post.submit(partial(self._fetch, id))
            self._asked = dict([*self._asked.items(), (id, asked)][-_KEPT:])
        if not wait([asked], patience).done:
            asked.add_done_callback(lambda _: self._on_late())
            return Original(None, Absence.FETCHING)
        if asked.exception() or asked.result().display is None:
            with self._lock:  # it may be there the next time
                self._asked.pop(id, None)
        return asked.result()

    def close(self) -> None:
        self._post.close(1)

    @contextmanager
    def _tools(self, given: str) -> Iterator[tuple[Ledger, Mailbox]]:
        # The keeper gives the same notices.
        with open_ledger(self._home) as ledger, closing(open_any(given, ledger, Quiet())) as box:
            yield ledger, box

    def _fetch(self, id: str, tools: tuple[Ledger, Mailbox]) -> Original:
        ledger, mailbox = tools
        absent = Original(None, Absence.GONE)
        for folder, key, copy in list(self._board.copies(ledger, id)):
            read = partial(mailbox.read, folder, key, copy.location)
            try:
                with suppress(UnreachableError):  # a server drops a connection that lies idle
                    return Original(display_of(read()))
                return Original(display_of(read()))
            except FileNotFoundError:
                continue
            except (MailsiftError, OSError) as error:
                absent = Original(None, Absence.UNREADABLE, told(error))
        return absent
