"""Which mail goes to Junk and which is marked, and carrying that out."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

from mailsift.errors import TOO_MUCH, SourceError, TryAgainError, UsageError
from mailsift.judging import Bench
from mailsift.learning.reading import Reader
from mailsift.learning.settling import settle
from mailsift.learning.syncing import Portions, Sync
from mailsift.learning.verdicts import Verdict
from mailsift.live.changing import Changer
from mailsift.live.mailbox import PROTECTED, LiveMailbox, Mark
from mailsift.live.sharing import alone, named_folders
from mailsift.live.words import restore_word, word_of
from mailsift.mail.dates import DAY
from mailsift.priority.method import DEFAULT_PRIORITY_METHOD
from mailsift.reporting import Reporter
from mailsift.results import Plan, Result, Undone
from mailsift.sources.folder import Flags, Folder
from mailsift.sources.roles import Role
from mailsift.spam.method import DEFAULT_SPAM_METHOD
from mailsift.store.journal import Change, Run, Stage
from mailsift.store.labels import Ours
from mailsift.store.ledger import Ledger
from mailsift.store.messages import Standing

RECENT_DAYS = 14
_URGENT_ROLES = (Role.JUNK, Role.SENT, Role.INBOX)


@dataclass(frozen=True)
class Wishes:
    everything: bool = False  # old mail too
    star: bool = False
    yes: bool = False  # even over half of the Inbox
    few: int = 0  # so many may move, however small the Inbox


class Sorter:
    def __init__(self, ledger: Ledger, mailbox: LiveMailbox, reporter: Reporter) -> None:
        self._ledger, self._mailbox, self._reporter = ledger, mailbox, reporter
        self._changer = Changer(ledger, mailbox, reporter)

    def sort(
        self,
        wishes: Wishes,
        *,
        apply: bool,
        portions: Portions | None = None,
        is_quick: bool = False,
    ) -> Plan:
        """A quick sort reads only the Inbox, Junk and Sent."""
        if not apply:
            return self._plan(wishes, *self._learn(portions, is_quick))
        with alone(self._ledger, self._mailbox):
            self._changer.finish()
            sync, folders = self._learn(portions, is_quick)
            for folder in folders:
                # Without them, we know neither whom the user writes to nor what they have rescued.
                if folder.path in sync.reader.broken_folders and folder.role in _URGENT_ROLES:
                    raise TryAgainError(f"nothing was moved, since {folder.path} cannot be read")
            plan = self._plan(wishes, sync, folders)
            if plan.to_junk and plan.junk is None:
                raise SourceError(
                    f"{plan.mailbox} has no Junk folder, so nothing was moved: make one, or name "
                    "one with `mailsift role FOLDER junk`"
                )
            if not plan.is_too_much:
                self._apply(plan, wishes)
            self._ledger.journal.note_outcome(plan.mailbox, TOO_MUCH if plan.is_too_much else None)
        return plan

    def undo(self, run: Run) -> Undone:
        journal = self._ledger.journal
        with alone(self._ledger, self._mailbox):
            self._changer.finish()
            self._learn(None, is_quick=False)
            wanted = [change for change in journal.of_run(run.number) if change.stage is Stage.DONE]
            self._changer.undo(self._untaught(wanted))
            settle(self._ledger)
            if forgotten := journal.leave_forgotten(run.number):
                self._reporter.notice(f"{forgotten:,} were forgotten since, and stay as they are")
            stages = {change.number: change.stage for change in journal.of_run(run.number)}
        undone = Undone(run.number, run.mailbox)
        for change in wanted:
            done = undone.returned if change.junk else undone.unmarked
            result = Result.of_known(self._ledger.messages.envelope(change.id), self._ledger)
            (done if stages.get(change.number) is Stage.UNDONE else undone.left).append(result)
        return undone

    def _untaught(self, changes: Sequence[Change]) -> list[Change]:
        """A correction's label goes with its move, unless the user has spoken again since."""
        kept = []
        with self._ledger.changing():
            for change in changes:
                now = word_of(self._ledger, change.id)
                if change.before and change.meant and now:
                    if now.act is change.meant.act:
                        restore_word(self._ledger, change.id, change.before)
                    elif now.act is not change.before.act:
                        self._ledger.journal.put(change._replace(stage=Stage.LEFT))
                        continue
                kept.append(change)
        return kept

    def _learn(self, portions: Portions | None, is_quick: bool) -> tuple[Sync, Sequence[Folder]]:
        sync = Sync(self._ledger, Reader(self._reporter))
        folders = named_folders(self._ledger, self._mailbox)
        wanted = [folder for folder in folders if not is_quick or folder.role in _URGENT_ROLES]
        if portions:
            portions.read_next(sync, wanted)
        else:
            sync.folders(wanted)
        settle(self._ledger)
        return sync, folders

    def _plan(self, wishes: Wishes, sync: Sync, folders: Sequence[Folder]) -> Plan:
        junk = next((folder.path for folder in folders if folder.role is Role.JUNK), None)
        plan = Plan(self._mailbox.name, junk)
        inboxes = [folder for folder in folders if folder.role is Role.INBOX][:1]
        if not inboxes:
            raise UsageError(f"{plan.mailbox} has no Inbox")
        listed = [pair for pair in sync.listing(inboxes) if Flags.DELETED not in pair[0].flags]
        since = 0 if wishes.everything else time.time() - RECENT_DAYS * DAY
        copies = [copy for copy, arrival in listed if (arrival or 0) >= since]
        plan.too_old = len(listed) - len(copies)
        results = [Result.of(sync.envelope(c.id), c.location, c.flags) for c in copies]
        bench = Bench(self._ledger, DEFAULT_SPAM_METHOD, DEFAULT_PRIORITY_METHOD, self._reporter)
        with closing(bench):
            bench.judge(results, sync, explain=False)
        protected = {copy.id for copy in copies if copy.flags & PROTECTED}
        for copy, result in zip(copies, results, strict=True):
            plan.unsure += result.verdict is Verdict.UNSURE
            is_spam = result.verdict is Verdict.SPAM and copy.id not in protected
            is_unmarked = (
                result.important and not result.answered and Flags.MARKED not in copy.flags
            )
            if (is_spam or is_unmarked) and (standing := self._ledger.messages.standing(copy.id)):
                if is_spam and self._may_move(copy.id, standing, folders):
                    plan.to_junk.append(result)
                elif is_unmarked and not standing.ours & Ours.MARKED:
                    plan.to_mark.append(result)
        plan.is_too_much = not wishes.yes and len(plan.to_junk) > max(len(listed) / 2, wishes.few)
        return plan

    def _may_move(self, id: str, standing: Standing, folders: Sequence[Folder]) -> bool:
        if standing.answered or standing.ours & (Ours.UNDONE | Ours.LEFT_JUNK):
            return False
        # The user may be taking it out this moment.
        junk = {folder.path for folder in folders if folder.role is Role.JUNK}
        return junk.isdisjoint(self._ledger.places.copies_by_folder(id))

    def _apply(self, plan: Plan, wishes: Wishes) -> None:
        changes = list(self._changes(plan.to_junk, plan.junk, []))
        if marks := list(self._changes(plan.to_mark, None, [Mark.STAR] * wishes.star)):
            keyword = [Mark.IMPORTANT] * self._mailbox.can_mark(marks[0].folder)
            plan.cannot_mark = not keyword and not wishes.star
            changes += [c._replace(marks=c.marks + keyword) for c in marks if c.marks + keyword]
        done: set[tuple[str, bool]] = set()
        if changes:
            run = plan.run = self._ledger.journal.begin_run(plan.mailbox)
            self._changer.do([change._replace(run=run) for change in changes])
            settle(self._ledger)
            made = self._ledger.journal.of_run(run)
            done = {(change.id, bool(change.junk)) for change in made if change.stage is Stage.DONE}
        plan.to_junk = [result for result in plan.to_junk if (result.id, True) in done]
        plan.to_mark = [result for result in plan.to_mark if (result.id, False) in done]
        plan.is_applied = True

    def _changes(
        self, results: Sequence[Result], junk: str | None, marks: list[Mark]
    ) -> Iterator[Change]:
        locations = {result.location for result in results}
        for id in dict.fromkeys(result.id for result in results):
            for folder, copies in self._ledger.places.copies_by_folder(id).items():
                if found := {k: c.location for k, c in copies.items() if c.location in locations}:
                    # A star that is there already is the user's, and not ours to take away.
                    is_starred = any(Flags.FLAGGED in copy.flags for copy in copies.values())
                    added = [str(mark) for mark in marks if not is_starred]
                    yield Change(0, 0, id, Stage.DOING, folder, junk, added, found, list(found))
