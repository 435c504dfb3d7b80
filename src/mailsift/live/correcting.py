"""The moves that follow from the user's own word: spam to Junk, and good mail out of it."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from mailsift.live.changing import Changer
from mailsift.live.mailbox import LiveMailbox
from mailsift.live.sharing import alone
from mailsift.live.words import restore_word, word_of
from mailsift.reporting import Reporter
from mailsift.sources.folder import Flags
from mailsift.sources.roles import Role
from mailsift.store.journal import Change, Stage, Word
from mailsift.store.labels import Label, Ours
from mailsift.store.ledger import Ledger

# In the order in which a copy is looked for: on Gmail, the Inbox's mail is in All Mail too.
_KEPT_IN = (Role.INBOX, Role.OTHER, Role.ARCHIVE)
# A mail client may have renamed a file since the ledger saw it. The first try finds that out.
_TRIES = 2


@dataclass
class Errand:
    """Messages that belong on the other side, each with the word that it had before."""

    before: Mapping[str, Word]
    roles: Mapping[str, Role]  # of the mailbox's folders, by path
    spam_since: int | None = None  # the last run before they were called spam, if they were
    run: int | None = None

    def changes(self, ledger: Ledger) -> Iterator[Change]:
        """By the label that each has now."""
        for id, before in self.before.items():
            places, now = self._places(ledger, id), word_of(ledger, id)
            if not now or not now.act:
                continue
            route = self._to_junk(places) if now.act.is_spam else self._out_of_junk(places, before)
            if route:
                copies = places[route[0]]
                change = Change(0, 0, id, Stage.DOING, *route, [], copies, list(copies))
                yield change._replace(roles=[self.roles[path] for path in route], before=before)

    def _places(self, ledger: Ledger, id: str) -> dict[str, dict[str, str]]:
        places = {
            path: {key: c.location for key, c in copies.items() if Flags.DELETED not in c.flags}
            for path, copies in ledger.places.copies_by_folder(id).items()
        }
        return {path: copies for path, copies in places.items() if copies and path in self.roles}

    def _to_junk(self, places: Collection[str]) -> tuple[str, str] | None:
        """Once it is there, only the Inbox is cleared of it."""
        sources = (Role.INBOX,) if self._first(places, Role.JUNK) else _KEPT_IN
        source, junk = self._first(places, *sources), self._first(self.roles, Role.JUNK)
        return (source, junk) if source and junk else None

    def _out_of_junk(self, places: Collection[str], before: Word) -> tuple[str, str] | None:
        """Unless it is safe elsewhere. Just after our own move, All Mail only seems to hold it."""
        safe = (Role.INBOX,) if before.act is Label.TAUGHT_SPAM else _KEPT_IN
        junk, inbox = self._first(places, Role.JUNK), self._first(self.roles, Role.INBOX)
        return (junk, inbox) if junk and inbox and not self._first(places, *safe) else None

    def _first(self, paths: Collection[str], *roles: Role) -> str | None:
        return next((path for role in roles for path in paths if self.roles[path] is role), None)


class Corrector:
    """Each verb can be tried again after a failure, and goes on from where it stopped."""

    def __init__(self, ledger: Ledger, mailbox: LiveMailbox, reporter: Reporter) -> None:
        self._ledger, self._mailbox = ledger, mailbox
        self._changer = Changer(ledger, mailbox, reporter)

    def finish(self) -> None:
        with alone(self._ledger, self._mailbox):
            self._changer.finish()

    def carry_out(self, errand: Errand) -> bool:
        """Whether any mail has moved."""
        with alone(self._ledger, self._mailbox):
            self._catch_up(errand)
            for _ in range(_TRIES):
                done = {change.id for change in self._made(errand, Stage.DONE)}
                if changes := [c for c in errand.changes(self._ledger) if c.id not in done]:
                    run = self._run_of(errand)
                    self._changer.do([change._replace(run=run) for change in changes])
        return bool(self._made(errand, Stage.DONE))

    def take_back(self, errand: Errand) -> bool:
        """Whether all that it moved is back."""
        with alone(self._ledger, self._mailbox):
            self._catch_up(errand)
            moved = {change.number for change in self._made(errand, Stage.DONE)}
            for _ in range(_TRIES):
                self._changer.undo(self._made(errand, Stage.DONE))
            forgotten = errand.run and self._ledger.journal.leave_forgotten(errand.run)
        returned = {change.number for change in self._made(errand, Stage.UNDONE)}
        return moved <= returned and not forgotten

    def _catch_up(self, errand: Errand) -> None:
        """`sort` may have acted on the label first. Its move becomes ours, for undo to find."""
        self._changer.finish()
        journal = self._ledger.journal
        for change in [] if errand.spam_since is None else journal.after_run(errand.spam_since):
            before, is_here = errand.before.get(change.id), change.folder in errand.roles
            is_sorted = change.junk and not change.before and change.stage is Stage.DONE
            if before and is_here and is_sorted and (now := word_of(self._ledger, change.id)):
                meant = now._replace(ours=now.ours & ~int(Ours.MOVED))
                ours = change._replace(run=self._run_of(errand), roles=[Role.INBOX, Role.JUNK])
                with self._ledger.changing():
                    restore_word(self._ledger, change.id, meant)
                    journal.put(ours._replace(before=before, meant=meant))

    def _run_of(self, errand: Errand) -> int:
        errand.run = errand.run or self._ledger.journal.begin_run(self._mailbox.name)
        return errand.run

    def _made(self, errand: Errand, stage: Stage) -> list[Change]:
        changes = self._ledger.journal.of_run(errand.run) if errand.run else []
        return [change for change in changes if change.stage is stage]
