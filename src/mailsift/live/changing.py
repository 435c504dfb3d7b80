"""Changes that survive being cut off: write the intent, act, look at what happened, finish."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

from mailsift.batching import batches
from mailsift.errors import MailsiftError, SourceError, TryAgainError
from mailsift.learning.reading import Reader
from mailsift.learning.syncing import Sync
from mailsift.live.mailbox import Arrived, Copying, LiveMailbox, Mark
from mailsift.live.words import MOVES, keep_word, word_of
from mailsift.reporting import Reporter
from mailsift.sources.folder import Flags
from mailsift.sources.roles import Role
from mailsift.store.journal import Change, Stage
from mailsift.store.labels import Ours
from mailsift.store.ledger import Ledger
from mailsift.store.places import CopyRecord

_AT_ONCE = 200
_KEPT_BY_USER = Flags.FLAGGED | Flags.ANSWERED


class Changer:
    def __init__(self, ledger: Ledger, mailbox: LiveMailbox, reporter: Reporter) -> None:
        self._ledger, self._mailbox, self._reporter = ledger, mailbox, reporter
        self._copying = mailbox if isinstance(mailbox, Copying) else None

    def do(self, changes: Sequence[Change]) -> None:
        with self._finishing():
            for batch in _by_route(changes):
                first = batch[0]
                batch = self._intend(batch, Stage.DOING)
                copies = {key: place for change in batch for key, place in change.originals.items()}
                if first.junk and first.before:
                    self._take_note(batch, self._mailbox.move(first.folder, copies, first.junk))
                elif first.junk:
                    self._mailbox.send_to_junk(first.folder, copies, first.junk)

    def undo(self, changes: Sequence[Change]) -> None:
        """What the user has moved since is left."""
        returning = []
        with self._ledger.writing():
            for change in changes:
                if moving := self._still_there(change):
                    returning.append(change._replace(moving=moving))
                else:
                    self._ledger.journal.put(change._replace(stage=Stage.LEFT))
        with self._finishing():
            for batch in _by_route(returning):
                batch = self._intend(batch, Stage.UNDOING)
                if batch[0].junk:
                    self._bring_back(batch, batch[0].junk, batch[0].folder)

    def _still_there(self, change: Change) -> list[str]:
        standing = self._ledger.messages.standing(change.id)
        if change.junk and not change.before and (not standing or standing.act in MOVES):
            return []
        # The newest: ours came last, and a server or a syncing tool may have renamed them.
        return list(self._live(change.id, change.junk or change.folder))[-len(change.originals) :]

    def _bring_back(self, batch: Sequence[Change], junk: str, folder: str) -> None:
        undeleted, copies = list[str](), {}
        for change in batch:
            # Where we could not expunge the original, it only has to lose its flag.
            if self._copying and change.originals.keys() <= self._copies(change.id, folder).keys():
                undeleted += change.originals
                continue
            in_junk = self._live(change.id, junk)
            for key, original in zip(change.moving, change.originals.values(), strict=False):
                copies[key] = in_junk[key].location, original
        if undeleted and self._copying:
            self._copying.restore(folder, undeleted)
        if copies:
            self._take_note(batch, self._mailbox.bring_back(junk, copies, folder))

    def _take_note(self, batch: Sequence[Change], arrived: Arrived) -> None:
        """Finishes the user's own moves without a look, which takes seconds in a large folder."""
        places = self._ledger.places
        known = [c for c in batch if c.before and arrived.keys() >= set(c.moving)]
        source, target = map(places.folder, _route(batch[0]))
        if not (known and source and target):
            return
        with self._ledger.changing():
            for change in known:
                places.remove(source, change.moving)
                role = Role(change.roles[change.stage is Stage.DOING])
                for copy in map(arrived.__getitem__, change.moving):
                    places.put(
                        target, copy.key, CopyRecord(change.id, copy.location, role, copy.flags)
                    )
            self._record(known, {change.number for change in known}, set())

    def _intend(self, batch: Iterable[Change], stage: Stage) -> list[Change]:
        intended = []
        with self._ledger.writing():
            for change in batch:
                change = change._replace(stage=stage)
                if change.junk:
                    at_source, at_target = (len(self._live(change.id, f)) for f in _route(change))
                    change = change._replace(at_source=at_source, at_target=at_target)
                    self._note(
                        change, Ours.MOVED if stage is Stage.DOING else Ours.UNDONE, Ours.MOVED
                    )
                elif stage is Stage.DOING:
                    self._note(change, Ours.MARKED | Ours.STARRED * (Mark.STAR in change.marks))
                if change.before:
                    change = change._replace(meant=word_of(self._ledger, change.id))
                intended.append(self._ledger.journal.put(change))
        return intended

    def _note(self, change: Change, add: int, drop: int = 0) -> None:
        if not change.before and (standing := self._ledger.messages.standing(change.id)):
            self._ledger.messages.update(
                change.id, standing._replace(ours=standing.ours & ~int(drop) | add)
            )

    @contextmanager
    def _finishing(self) -> Iterator[None]:
        try:
            yield
        except TryAgainError:
            raise
        except MailsiftError:  # a refusal, such as a full quota: tidy up, and report that one
            with suppress(MailsiftError):
                self.finish()
            raise
        self.finish()

    @contextmanager
    def _unless_refused(self, consequence: str) -> Iterator[None]:
        """A refusal would come again on every start, and hold everything else up."""
        try:
            yield
        except TryAgainError:
            raise
        except SourceError as error:
            self._reporter.notice(f"{error}; {consequence}")

    def finish(self) -> None:
        """Completes or calls off whatever is under way, from this run or one that was cut off."""
        if not (changes := self._ledger.journal.under_way(self._mailbox.name)):
            return
        self._look(changes)
        for batch in _by_route(change for change in changes if change.junk):
            self._finish_moves(batch)
        # All at once, since each look lists the whole folder.
        for batch in _by_route((change for change in changes if not change.junk), len(changes)):
            self._finish_marks(batch)
        self._look(changes)

    def _look(self, changes: Sequence[Change]) -> None:
        paths = {path for change in changes for path in (change.folder, change.junk)}
        sync = Sync(self._ledger, Reader(self._reporter), most_new=len(changes) + 10 * _AT_ONCE)
        sync.folders([folder for folder in self._mailbox.folders() if folder.path in paths])
        if sync.reader.broken_folders:
            raise TryAgainError(f"cannot read {min(sync.reader.broken_folders)} to finish a move")

    def _finish_marks(self, batch: Sequence[Change]) -> None:
        is_doing = batch[0].stage is Stage.DOING
        for mark in Mark:
            copies = {
                key: copy.location
                for change in batch
                if mark in change.marks and (mark is not Mark.STAR or self._is_our_star(change))
                for key, copy in self._live(change.id, change.folder).items()
            }
            if copies:
                with self._unless_refused(f"{len(copies):,} marks were not changed"):
                    for some in batches(copies.items(), _AT_ONCE):
                        self._mailbox.mark(batch[0].folder, dict(some), mark, on=is_doing)
                self._look(batch)  # a file's name holds its flags
        with self._ledger.writing():
            for change in batch:
                self._ledger.journal.put(
                    change._replace(stage=Stage.DONE if is_doing else Stage.UNDONE)
                )

    def _finish_moves(self, batch: Sequence[Change]) -> None:
        source, target = _route(batch[0])
        is_doing = batch[0].stage is Stage.DOING
        copied, unmoved, spare = list[str](), list[str](), 0
        arrived, stayed = set[int](), set[int]()
        for change in batch:
            left = self._copies(change.id, source)
            gain = len(self._live(change.id, target)) - change.at_target
            still = {key: left[key] for key in change.moving if key in left}
            surplus = gain + len(self._live(change.id, source)) - change.at_source
            if gain <= 0:
                unmoved += (key for key, copy in still.items() if Flags.DELETED not in copy.flags)
                # Under another key, it may have been to Junk and back.
                if self._live(change.id, source) and (still or not is_doing):
                    stayed.add(change.number)
                continue
            arrived.add(change.number)
            # The user may have starred the original while we were away.
            is_kept = any(copy.flags & _KEPT_BY_USER for copy in still.values())
            is_wanted = is_doing and is_kept and not change.before
            if self._copying and not is_wanted and gain >= len(change.moving):
                surplus -= sum(Flags.DELETED not in copy.flags for copy in still.values())
                copied += still
            spare += max(surplus, 0)
        if copied and self._copying:
            with self._unless_refused(f"{len(copied):,} spare copies are left in {source}"):
                if not self._copying.remove(source, copied):
                    self._reporter.notice(
                        f"{len(copied):,} moved to {target} also stay in {source}, marked as "
                        "deleted: this server cannot expunge them without expunging other mail"
                    )
        if unmoved and is_doing and self._copying:
            with self._unless_refused(f"{len(unmoved):,} stay in {source}"):
                self._copying.restore(source, unmoved)
        if spare:
            self._reporter.notice(f"{spare:,} spare copies are left in {source} or {target}")
        self._record(batch, arrived, stayed)

    def _record(self, batch: Sequence[Change], arrived: set[int], stayed: set[int]) -> None:
        journal = self._ledger.journal
        with self._ledger.writing():
            for change in batch:
                is_doing = change.stage is Stage.DOING
                if change.number in arrived:
                    journal.put(change._replace(stage=Stage.DONE if is_doing else Stage.UNDONE))
                    if change.meant:
                        keep_word(self._ledger, change.id, change.meant)
                elif change.number not in stayed:
                    journal.put(change._replace(stage=Stage.LEFT))
                    self._note(change, Ours.LEFT_JUNK)
                elif is_doing:
                    journal.remove(change)
                    self._note(change, 0, Ours.MOVED)
                else:
                    journal.put(change._replace(stage=Stage.DONE))
                    self._note(change, Ours.MOVED, Ours.UNDONE)

    def _is_our_star(self, change: Change) -> bool:
        standing = self._ledger.messages.standing(change.id)
        return bool(standing and standing.ours & Ours.STARRED)

    def _copies(self, id: str, folder: str) -> dict[str, CopyRecord]:
        return self._ledger.places.copies_by_folder(id).get(folder, {})

    def _live(self, id: str, folder: str) -> dict[str, CopyRecord]:
        return {k: c for k, c in self._copies(id, folder).items() if Flags.DELETED not in c.flags}


def _route(change: Change) -> tuple[str, str]:
    ends = change.folder, change.junk or change.folder
    return ends if change.stage is Stage.DOING else (ends[1], ends[0])


def _by_route(changes: Iterable[Change], size: int = _AT_ONCE) -> Iterator[list[Change]]:
    routes: defaultdict[tuple[Stage, str, str | None], list[Change]] = defaultdict(list)
    for change in changes:
        routes[change.stage, change.folder, change.junk].append(change)
    return (batch for route in routes.values() for batch in batches(route, size))
