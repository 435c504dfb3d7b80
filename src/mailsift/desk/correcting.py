"""Corrections. The label is written at once; the move follows, and is tried until it is made."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from threading import Event, Lock
from typing import NamedTuple

from mailsift.desk.board import Board
from mailsift.desk.posts import Post
from mailsift.desk.views import Correction, Moving, UnknownMessageError
from mailsift.errors import LoginRefusedError, SecretError, TryAgainError, UsageError
from mailsift.learning.teaching import Lesson, note_lesson
from mailsift.live.correcting import Corrector, Errand
from mailsift.live.mailbox import LiveMailbox
from mailsift.live.verbs import open_mailbox, undo
from mailsift.live.watching import pause_after, told
from mailsift.live.words import restore_word, word_of
from mailsift.reporting import Reporter
from mailsift.sources.roles import Role
from mailsift.store.ledger import Ledger, open_ledger

LESSONS = (Lesson.SPAM, Lesson.HAM, Lesson.IMPORTANT, Lesson.UNIMPORTANT)

# An answer waits so long for its move. A slower one goes on behind it.
_PATIENCE_SECONDS = 0.15
_CLOSING_SECONDS = 5
_PASSING = (TryAgainError, LoginRefusedError, SecretError)


class _Tools(NamedTuple):
    ledger: Ledger
    mailbox: LiveMailbox
    corrector: Corrector


class Corrections:
    def __init__(
        self,
        home: Path,
        mailbox: str | None,  # None if its mail cannot be moved
        board: Board,
        reporter: Reporter,
        on_change: Callable[[], None],
    ) -> None:
        self._home, self._board, self._reporter, self._on_change = home, board, reporter, on_change
        self._lock, self._closing = Lock(), Event()
        self.made: list[Correction] = []
        self._mover = Post(partial(self._tools, mailbox)) if mailbox else None
        if self._mover:  # what an earlier run left half done
            self._mover.submit(lambda tools: tools.corrector.finish())

    def make(self, ids: Sequence[str], lesson: Lesson) -> Correction:
        with self._lock, open_ledger(self._home) as ledger:
            errand = Errand({}, self._board.listing.roles)
            with ledger.changing():
                errand.spam_since = ledger.journal.last_run() if lesson is Lesson.SPAM else None
                errand.before = {id: word for id in ids if (word := word_of(ledger, id))}
                for id in errand.before:
                    if standing := ledger.messages.standing(id):
                        note_lesson(ledger, id, standing, lesson)
            if not errand.before:
                raise UnknownMessageError
            correction = Correction(len(self.made) + 1, lesson, errand)
            self.made.append(correction)
            correction.moving = self._prospect(ledger, correction)
            moved = self._move(correction, partial(_carry_out, correction))
        return self._shown(correction, moved)

    def undo(self, number: int | None) -> Correction | None:
        """That one, or the latest that stands. None if there is none."""
        with self._lock:
            standing = [correction for correction in self.made if not correction.is_undone]
            correction = next((c for c in reversed(standing) if number in (None, c.number)), None)
            if correction is None:
                return None
            later = (c for c in standing if c.number > correction.number)
            if any(c.errand.before.keys() & correction.ids for c in later):
                raise UsageError("you have corrected this message again since: undo that first")
            with open_ledger(self._home) as ledger, ledger.changing():
                for id, word in correction.errand.before.items():
                    restore_word(ledger, id, word)
            correction.is_undone, correction.cause = True, ""
            may_have_moved = correction.moving not in (Moving.NO, Moving.IMPOSSIBLE)
            correction.moving = Moving.WAITING if may_have_moved else Moving.NO
            moved = self._move(correction, lambda t: t.corrector.take_back(correction.errand))
        return self._shown(correction, moved)

    def undo_run(self, number: int) -> Correction | None:
        """A run of the journal, whoever made it. None if it is not one of this desk's."""
        ours = next((c for c in self.made if c.errand.run == number and not c.is_undone), None)
        if ours:
            return self.undo(ours.number)
        with open_ledger(self._home) as ledger:
            undo(ledger, number, self._reporter)
            self._board.touch([change.id for change in ledger.journal.of_run(number)])
        self._on_change()
        return None

    def close(self) -> None:
        self._closing.set()
        if self._mover:
            self._mover.close(_CLOSING_SECONDS)
        waiting = [correction for correction in self.made if correction.moving is Moving.WAITING]
        for run in filter(None, (c.errand.run for c in waiting if c.is_undone)):
            self._reporter.notice(f"some mail could not be moved back: run `mailsift undo {run}`")
        if left := sum(len(c.ids) for c in waiting if not c.is_undone):
            self._reporter.notice(
                f"{left:,} corrected messages could not be moved, and stay where they are; "
                "their labels are kept"
            )

    @contextmanager
    def _tools(self, given: str) -> Iterator[_Tools]:
        with (
            open_ledger(self._home) as ledger,
            closing(open_mailbox(given, ledger, self._reporter)) as mailbox,
        ):
            yield _Tools(ledger, mailbox, Corrector(ledger, mailbox, self._reporter))

    def _prospect(self, ledger: Ledger, correction: Correction) -> Moving:
        if correction.lesson is Lesson.UNIMPORTANT:
            return Moving.NO
        is_spam = correction.lesson is Lesson.SPAM
        # An earlier move may yet change where it lies.
        is_due = any(correction.errand.changes(ledger)) or any(
            c.moving is Moving.WAITING and c.errand.before.keys() & correction.ids
            for c in self.made
        )
        if not self._mover:
            return Moving.IMPOSSIBLE if is_due or is_spam else Moving.NO
        if is_spam and Role.JUNK not in correction.errand.roles.values():
            return Moving.NO_JUNK
        return Moving.WAITING if is_due else Moving.NO

    def _move(self, correction: Correction, job: Callable[[_Tools], bool]) -> Future[None] | None:
        if not self._mover or correction.moving is not Moving.WAITING:
            return None
        return self._mover.submit(partial(self._persist, correction, correction.is_undone, job))

    def _persist(
        self, correction: Correction, is_undo: bool, job: Callable[[_Tools], bool], tools: _Tools
    ) -> None:
        pause, outcome = 0.0, Moving.WAITING
        while outcome is Moving.WAITING:
            try:
                outcome, correction.cause = Moving.DONE if job(tools) else Moving.FAILED, ""
            except _PASSING as error:
                tools.mailbox.close()
                correction.cause, pause = told(error), pause_after(error, pause)
                self._on_change()
                if self._closing.wait(pause):
                    return
            except Exception as error:
                outcome, correction.cause = Moving.FAILED, told(error)
        self._board.touch(correction.ids)
        if is_undo == correction.is_undone:  # else its undoing is next in line
            correction.moving = outcome
        self._on_change()

    def _shown(self, correction: Correction, moved: Future[None] | None) -> Correction:
        if not moved or not wait([moved], _PATIENCE_SECONDS).done:
            self._board.touch(correction.ids)
        elif error := moved.exception():  # the mailbox cannot even be opened
            correction.moving, correction.cause = Moving.FAILED, str(error)
            self._board.touch(correction.ids)
        self._on_change()
        return correction


def _carry_out(correction: Correction, tools: _Tools) -> bool:
    return correction.is_undone or tools.corrector.carry_out(correction.errand)
