"""The moves that follow from the user's own word: spam to Junk, and good mail out of it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from mailsift.live.changing import Changer
from mailsift.live.mailbox import LiveMailbox
from mailsift.live.sharing import alone
from mailsift.reporting import Reporter
from mailsift.sources.folder import Flags
from mailsift.sources.roles import Role
from mailsift.store.journal import Change, Stage, Word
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
    run: int | None = None

    def changes(self, ledger: Ledger) -> Iterator[Change]:
        """By the label that each has now."""
        for id, before in self.before.items():
            standing = ledger.messages.standing(id)
            places = {
                path: live
                for path, copies in ledger.places.copies_by_folder(id).items()
                if path in self.roles
                and (
                    live := {
                        k: c.location for k, c in copies.items() if not c.flags & Flags.DELETED
                    }
                )
            }
            if standing and standing.act and (route := self._route(places, standing.act.is_spam)):
                copies = places[route[0]]
                change = Change(0, self.run or 0, id, Stage.DOING, *route, [], copies, list(copies))
                yield change._replace(roles=[self.roles[path] for path in route], before=before)

    def _route(self, places: Mapping[str, object], is_spam: bool) -> tuple[str, str] | None:
        kept = [path for role in _KEPT_IN for path in places if self.roles[path] is role]
        junked = [path for path in places if self.roles[path] is Role.JUNK]
        sources, goal = (kept, Role.JUNK) if is_spam else ([] if kept else junked, Role.INBOX)
        targets = [path for path, role in self.roles.items() if role is goal]
        if is_spam and junked and not any(self.roles[path] is Role.INBOX for path in kept):
            return None
        return (sources[0], targets[0]) if sources and targets else None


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
            self._changer.finish()
            for _ in range(_TRIES):
                done = {change.id for change in self._made(errand, Stage.DONE)}
                if changes := [c for c in errand.changes(self._ledger) if c.id not in done]:
                    run = errand.run or self._ledger.journal.begin_run(self._mailbox.name)
                    errand.run = run
                    self._changer.do([change._replace(run=run) for change in changes])
        return bool(self._made(errand, Stage.DONE))

    def take_back(self, errand: Errand) -> bool:
        """Whether all that it moved is back."""
        with alone(self._ledger, self._mailbox):
            self._changer.finish()
            moved = {change.number for change in self._made(errand, Stage.DONE)}
            for _ in range(_TRIES):
                self._changer.undo(self._made(errand, Stage.DONE))
        return moved <= {change.number for change in self._made(errand, Stage.UNDONE)}

    def _made(self, errand: Errand, stage: Stage) -> list[Change]:
        changes = self._ledger.journal.of_run(errand.run) if errand.run else []
        return [change for change in changes if change.stage is stage]
