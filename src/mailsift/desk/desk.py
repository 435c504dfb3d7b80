"""A mailbox held open for a person to look through and correct, and kept up to date meanwhile."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Self

from mailsift.desk import browsing
from mailsift.desk.background import Background
from mailsift.desk.board import Board
from mailsift.desk.correcting import LESSONS, Corrections
from mailsift.desk.keeping import News, Notice, Trouble, Unindexed
from mailsift.desk.originals import Originals
from mailsift.desk.views import (
    Correction,
    Found,
    Listing,
    Moved,
    Moving,
    NotReadyError,
    Original,
    Progress,
    Reading,
    Survey,
    UnknownMessageError,
)
from mailsift.errors import UsageError
from mailsift.learning.teaching import Lesson
from mailsift.live.mailbox import LiveMailbox
from mailsift.live.maildir import MaildirMailbox
from mailsift.live.verbs import open_any
from mailsift.reporting import Reporter
from mailsift.results import Group, Result, Section, Thread
from mailsift.sources.roles import Role
from mailsift.store.ledger import Ledger, open_ledger

_ID = re.compile(r"[0-9a-f]{32}")
# A page waits so long for a server or an mbox, and then shows the ledger's extract meanwhile.
_GLANCE_SECONDS, _PATIENCE_SECONDS = 0.12, 60
_RUNS = 20


class Desk:
    """Any thread may use it. It learns in a process of its own, until it is closed."""

    def __init__(self, home: Path, mailbox: str | os.PathLike[str], reporter: Reporter) -> None:
        with open_ledger(home) as ledger, closing(open_any(mailbox, ledger, reporter)) as opened:
            self.name, self.can_move = opened.name, isinstance(opened, LiveMailbox)
            self._is_quick = isinstance(opened, MaildirMailbox)
        self._home, self._reporter, self._board = home, reporter, Board(home)
        self._versions = count(1)
        self._survey: Survey | None = None
        self.version = 0  # changes whenever there is something new to show
        self.progress: Progress | None = None
        self.trouble = ""  # why the mailbox cannot be read just now
        self.unindexed: int | None = None  # messages that a search cannot find yet
        self._originals = Originals(home, self.name, self._board, self._changed)
        self._background = Background(home, self.name, self._hear)
        self._corrections = Corrections(
            home, self.name if self.can_move else None, self._board, reporter, self._corrected
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for part in (self._background, self._corrections, self._originals, self._board):
            part.close()

    @property
    def is_ready(self) -> bool:
        """Until then, what needs a model raises TryAgainError."""
        return self._board.is_ready

    @property
    def listing(self) -> Listing:
        return self._board.listing

    def threads(self, section: Section, start: int, count: int) -> list[Thread]:
        """Each lead has its `why`."""
        return self._board.threads(section, start, count)

    def search(self, query: str, role: Role | None, start: int, count: int) -> list[Found]:
        """Newest first. A blank query finds all the mailbox's mail, or all that has the role."""
        with self._ledger() as ledger:
            return browsing.search(ledger, self._board, query, role, start, count)

    def read(self, id: str) -> Reading:
        original = self.original(id, _PATIENCE_SECONDS if self._is_quick else _GLANCE_SECONDS)
        with self._ledger() as ledger:
            return browsing.reading(ledger, self._board, id, original)

    def original(self, id: str, patience: float = _PATIENCE_SECONDS) -> Original:
        with self._ledger() as ledger:
            if not (_ID.fullmatch(id) and ledger.messages.standing(id)):
                raise UnknownMessageError
        return self._originals.get(id, patience)

    def survey(self) -> Survey:
        if self._survey is None:
            raise NotReadyError
        return self._survey

    def hazy(self) -> list[Group]:
        """Without the mail that has been settled since the survey."""
        said = {
            id
            for correction in self._corrections.made
            if not correction.is_undone and correction.lesson is not Lesson.UNIMPORTANT
            for id in correction.ids
        }
        groups = self._survey.groups if self._survey else []
        left = (replace(g, messages=[m for m in g.messages if m.id not in said]) for g in groups)
        return [group for group in left if group.messages]

    def stuck(self) -> list[Result]:
        """Mail that the user has called good, which is still in Junk and could be moved."""
        waiting = {id for correction in self.waiting() for id in correction.ids}
        with self._ledger() as ledger:
            folders = browsing.folder_numbers(ledger, self._board) if self.can_move else []
            ids = (id for id in ledger.lookups.stuck_in_junk(folders) if id not in waiting)
            return [Result.of_known(ledger.messages.envelope(id), ledger) for id in ids]

    def moves(self) -> list[Moved]:
        """The latest runs on this mailbox, by `sort`, `watch` or a correction."""
        with self._ledger() as ledger:
            runs = [run for run in ledger.journal.runs() if run.mailbox == self.name]
            return [browsing.moved(ledger, run) for run in runs[:_RUNS]]

    def correct(self, ids: Sequence[str], lesson: Lesson | str) -> Correction:
        """Teaches, and moves spam to Junk or good mail out of it."""
        if lesson not in LESSONS:
            raise UsageError(f"there is no correction {lesson!r}: use {', '.join(LESSONS)}")
        if not ids or not all(map(_ID.fullmatch, ids)):
            raise UsageError("a correction needs the whole ids of one or more messages")
        self._background.hold_back()
        return self._corrections.make(ids, Lesson(lesson))

    def undo(self, number: int | None = None) -> Correction | None:
        """Restores the label and the place from before a correction, or the latest one."""
        self._background.hold_back()
        return self._corrections.undo(number)

    def undo_run(self, number: int) -> Correction | None:
        """Returns the correction, if the run was one of this desk's."""
        self._background.hold_back()
        return self._corrections.undo_run(number)

    def correction(self, number: int) -> Correction | None:
        return next((c for c in self._corrections.made if c.number == number), None)

    def waiting(self) -> list[Correction]:
        """Those whose moves are still to be made."""
        return [c for c in self._corrections.made if c.moving is Moving.WAITING]

    @contextmanager
    def _ledger(self) -> Iterator[Ledger]:
        with open_ledger(self._home) as ledger, ledger.snapshot():
            yield ledger

    def _hear(self, news: News) -> None:
        match news:
            case Notice(text):
                self._reporter.notice(text)
                return
            case Progress():
                self.progress = news
                if self.is_ready:
                    return
            case Listing():
                self._board.put_up(news)
            case Survey():
                self._survey = news
            case Trouble(cause) if cause != self.trouble:
                self.trouble = cause
            case Unindexed(messages) if messages != self.unindexed:
                self.unindexed = messages
            case _:
                return
        self._changed()

    def _corrected(self) -> None:
        self._background.hold_back()
        self._changed()

    def _changed(self) -> None:
        self.version = next(self._versions)
