"""The library's verbs."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any

from mailsift import inbox
from mailsift.checking import judged
from mailsift.delivery.filtering import filtered
from mailsift.errors import UsageError
from mailsift.history.owner import named_addresses
from mailsift.imap.account import Account
from mailsift.imap.folder import ImapFolder
from mailsift.judging import Bench
from mailsift.learning.finding import is_reference, known_id, one_message
from mailsift.learning.fitting import priority_fitted_meanwhile
from mailsift.learning.opening import Sources, accounts_in
from mailsift.learning.priority_model import PriorityModel
from mailsift.learning.reading import Reader
from mailsift.learning.roles import set_role, source_of
from mailsift.learning.settling import name_owner, settle
from mailsift.learning.spam_model import SpamModel
from mailsift.learning.syncing import Portions, Sync
from mailsift.learning.teaching import Lesson, lesson_named, teach
from mailsift.learning.trust import allowed_name
from mailsift.learning.verdicts import spam_lacks
from mailsift.priority.method import DEFAULT_PRIORITY_METHOD
from mailsift.reporting import Reporter
from mailsift.results import Group, Inbox, Learnt, NewAccount, Plan, Result, Status, Undone
from mailsift.reviewing import hazy_groups, settle_group
from mailsift.sources.discovery import Source
from mailsift.sources.folder import Folder
from mailsift.sources.roles import Role
from mailsift.spam.method import DEFAULT_SPAM_METHOD
from mailsift.status import lacks, priority_lacks, status_of
from mailsift.store.backups import export_home, import_home
from mailsift.store.home import locate_home
from mailsift.store.journal import Run
from mailsift.store.ledger import Ledger, open_ledger
from mailsift.store.name_digests import publish_names

if TYPE_CHECKING:
    from mailsift.desk.desk import Desk


class Sifter:
    """Mail triage over one home. It holds nothing open between calls.

    `me` names the owner's addresses, which the home remembers. A source is a path, "-" for
    standard input, or the bytes of a message.
    """

    def __init__(
        self,
        home: str | os.PathLike[str] | None = None,
        *,
        me: str | Iterable[str] = (),
        reporter: Reporter | None = None,
    ) -> None:
        self.home = locate_home(home)
        self._me = named_addresses([me] if isinstance(me, str) else me)
        self._reporter = Reporter() if reporter is None else reporter

    def learn(
        self, *sources: Source, label: Lesson | str | None = None, moved: bool = False
    ) -> Learnt:
        """Learn from the sources. Their folders give the labels, unless `label` does.

        With `moved`, the label stands for a move into or out of Junk, which may have been ours.
        """
        lesson = lesson_named(label) if label else None
        if moved and lesson not in (Lesson.SPAM, Lesson.HAM):
            raise UsageError("--moved goes with --spam or --ham")
        accounts = accounts_in(self.home) if lesson else {}
        references = [given for given in sources if lesson and is_reference(given, accounts)]
        named = self._found(given for given in sources if given not in references)
        with self._opened(named) as (ledger, folders):
            sync = Sync(ledger, Reader(self._reporter))
            labelled = 0
            if lesson:
                ids = [known_id(reference, ledger) for reference in references]
                labelled = teach(sync, folders, ids, lesson, moved)
            else:
                self._sync(sync, folders)
            learnt = self._learnt(ledger, sync.new, labelled, sync.reader.failures)
            if lesson is Lesson.FORGET:
                ledger.scrub()
        return learnt

    def check(
        self, *sources: Source, method: str = DEFAULT_SPAM_METHOD, explain: bool = False
    ) -> Iterator[Result]:
        """A spam verdict for every message, in order, as it is read. Learns nothing."""
        return self._judged(self._found(sources), method, None, explain)

    def rank(
        self, *sources: Source, method: str = DEFAULT_PRIORITY_METHOD, explain: bool = False
    ) -> Iterator[Result]:
        """A priority for every message, in order, as it is read. Learns nothing."""
        return self._judged(self._found(sources), None, method, explain)

    def explain(
        self,
        message: Source,
        *,
        spam_method: str = DEFAULT_SPAM_METHOD,
        priority_method: str = DEFAULT_PRIORITY_METHOD,
    ) -> Result:
        """The verdict and priority of one message, with reasons. The start of an id will do."""
        with self._ledger() as ledger, self._bench(ledger, spam_method, priority_method) as bench:
            results = bench.judge_read([one_message(message, ledger, self._reporter)], explain=True)
        return results[0]

    def triage(
        self,
        mailbox: Source,
        *,
        everything: bool = False,
        explain: bool = False,
        why: int | None = 0,
        spam_method: str = DEFAULT_SPAM_METHOD,
        priority_method: str = DEFAULT_PRIORITY_METHOD,
    ) -> Inbox:
        """Learn what is new, then sort the Inbox's unread and recent mail, or `everything`.

        The first `why` threads of each section get a short reason; with None, all do.
        """
        with self._opened(self._found([mailbox])) as (ledger, folders):
            sync = Sync(ledger, Reader(self._reporter))
            self._sync(sync, folders)
            settle(ledger)
            with self._bench(ledger, spam_method, priority_method) as bench, ledger.snapshot():
                whole = inbox.inbox_of(sync, folders)
                results = [
                    Result.of(sync.envelope(copy.id), copy.location, copy.flags)
                    for copy, _ in (whole if everything else inbox.current(whole))
                ]
                bench.judge(results, sync, explain)
                listing = inbox.arranged(results, len(whole) - len(results))
                leads = (t.lead for threads in listing.threads.values() for t in threads[:why])
                bench.say_why(list(leads), sync)
        return listing

    def review(self) -> list[Group]:
        """The hazy mail, in groups that `settle` takes by name."""
        with self._ledger() as ledger:
            settle(ledger)
            with ledger.snapshot():
                model = SpamModel(ledger, DEFAULT_SPAM_METHOD, self._reporter)
                groups = list(hazy_groups(ledger, model))
            with ledger.writing():
                ledger.notes.keep_groups({g.name: [m.id for m in g.messages] for g in groups})
        return groups

    def settle(self, labels: Mapping[str, Lesson | str], but: Iterable[str] = ()) -> Learnt:
        """Label groups of the last `review`, by name, but for the messages with those ids."""
        lessons = {name: lesson_named(label) for name, label in labels.items()}
        with self._ledger() as ledger:
            with ledger.changing():
                spared = {known_id(start, ledger) for start in but}
                labelled = sum(settle_group(ledger, *pair, spared) for pair in lessons.items())
            return self._learnt(ledger, 0, labelled, 0)

    def filter(self, message: bytes, **how: Any) -> bytes:
        """The message with its verdict in its header. Unlike the command, it raises on failure."""
        return filtered(message, self.home, self._reporter, **how)

    def allow(self, *senders: str, remove: bool = False) -> list[str]:
        """Never call mail from these addresses or domains spam. Returns all that are allowed."""
        names = set(map(allowed_name, senders))
        with self._ledger() as ledger, ledger.writing():
            if remove and (unknown := names - ledger.names.all("allowed")):
                raise UsageError(f"{min(unknown)} is not among the allowed senders")
            (ledger.names.remove if remove else ledger.names.add)("allowed", names)
            publish_names(ledger)
            return sorted(ledger.names.all("allowed"))

    def set_role(self, folder: str | os.PathLike[str], role: Role | str | None) -> Learnt:
        """Say what a folder is for, and learn it so. With None, its name decides again."""
        given = os.fspath(folder)
        with self._opened(self._found([source_of(given)])) as (ledger, folders):
            sync = Sync(ledger, Reader(self._reporter))
            set_role(sync, given, folders, role)
            return self._learnt(ledger, sync.new, 0, sync.reader.failures)

    def add_account(
        self,
        name: str,
        address: str,
        *,
        ask_password: Callable[[], str] | None = None,
        password_command: str | None = None,
        token_command: str | None = None,
        ca_file: str | None = None,
    ) -> NewAccount:
        """Log in, and keep the account. A password from `ask_password` goes to the keyring."""
        from mailsift.live.accounts import add_account  # late, as are the others from `live`

        account = Account.at(name, address)._replace(
            ca_file=ca_file, password_command=password_command, token_command=token_command
        )
        with self._ledger() as ledger:
            return add_account(ledger, account, ask_password)

    def accounts(self) -> dict[str, str]:
        """Each name, with its URL."""
        return {name: account.url for name, account in accounts_in(self.home).items()}

    def remove_account(self, name: str) -> None:
        from mailsift.live.accounts import remove_account

        with self._ledger() as ledger:
            remove_account(ledger, name)

    def sort(
        self,
        mailbox: str | os.PathLike[str],
        *,
        apply: bool = False,
        everything: bool = False,
        star: bool = False,
        yes: bool = False,
    ) -> Plan:
        """Learn what is new, and plan to move spam and mark important mail; or `apply` that."""
        from mailsift.live.sorting import Sorter, Wishes
        from mailsift.live.verbs import open_mailbox

        with (
            self._ledger() as ledger,
            closing(open_mailbox(mailbox, ledger, self._reporter)) as box,
        ):
            plan = Sorter(ledger, box, self._reporter).sort(
                Wishes(everything, star, yes), apply=apply
            )
            self._notice(lacks(ledger.surveys.counts()))
        return plan

    def undo(self, run: int | None = None) -> Undone | None:
        """Take back a run, or the last that can be. None if there is none."""
        from mailsift.live.verbs import undo

        with self._ledger() as ledger:
            return undo(ledger, run, self._reporter)

    def runs(self) -> list[Run]:
        with self._ledger() as ledger:
            return ledger.journal.runs()

    def watch(
        self,
        *mailboxes: str | os.PathLike[str],
        stop: Event,
        show: Callable[[Plan], None] = lambda _: None,
        star: bool = False,
        yes: bool = False,
    ) -> None:
        """Sort mail as it arrives, until `stop` is set. `show` is called from other threads."""
        from mailsift.live.sorting import Wishes
        from mailsift.live.verbs import watch_all

        with self._ledger():  # names the owner
            pass
        watch_all(self.home, mailboxes, Wishes(star=star, yes=yes), stop, self._reporter, show)

    def desk(self, mailbox: str | os.PathLike[str]) -> "Desk":
        """What the page shows and does, kept up to date until it is closed."""
        from mailsift.desk.desk import Desk

        with self._ledger():  # names the owner
            pass
        return Desk(self.home, mailbox, self._reporter)

    def export_home(self, file: str | os.PathLike[str]) -> int:
        """Back the home up. Returns how many messages it holds."""
        export_home(self.home, Path(file).expanduser())
        with self._ledger() as ledger:
            return ledger.surveys.size()

    def import_home(self, file: str | os.PathLike[str]) -> Learnt:
        """Fill a home that has not been used from an export."""
        import_home(self.home, Path(file).expanduser())
        with self._ledger() as ledger:
            return self._learnt(ledger, ledger.surveys.size(), 0, 0)

    def status(self) -> Status:
        """What is known, how well the filter does on it, and what is lacking."""
        with self._ledger() as ledger, ledger.snapshot():
            return status_of(ledger, self._reporter)

    @contextmanager
    def _ledger(self) -> Iterator[Ledger]:
        with open_ledger(self.home) as ledger:
            name_owner(ledger, self._me)
            publish_names(ledger, only_if_missing=True)
            yield ledger

    def _found(self, sources: Iterable[Source]) -> Sources:
        return Sources(sources, self.home, self._reporter)

    @contextmanager
    def _opened(self, sources: Sources) -> Iterator[tuple[Ledger, Sequence[Folder]]]:
        with self._ledger() as ledger, sources.opened(ledger) as folders:
            yield ledger, folders

    def _sync(self, sync: Sync, folders: Sequence[Folder]) -> None:
        """A large account's newest mail gives a model first, which other commands can use."""
        portions = Portions()
        portions.read_next(sync, folders)
        while portions.is_behind:
            settle(sync.ledger)
            SpamModel(sync.ledger, DEFAULT_SPAM_METHOD, self._reporter)
            portions.read_next(sync, (f for f in folders if isinstance(f, ImapFolder)))

    def _learnt(self, ledger: Ledger, new: int, labelled: int, skipped: int) -> Learnt:
        settle(ledger)
        fitted = None
        # Or of two runs at once, the one with the older labels could leave its model to `serve`.
        while fitted != ledger.revision("spam"):
            fitted = ledger.revision("spam")
            with priority_fitted_meanwhile(ledger, DEFAULT_PRIORITY_METHOD):
                SpamModel(ledger, DEFAULT_SPAM_METHOD, self._reporter)
        PriorityModel(ledger, DEFAULT_PRIORITY_METHOD, self._reporter)
        counts = ledger.surveys.counts()
        self._notice(lacks(counts))
        return Learnt(new, labelled, skipped, counts.good, counts.spam)

    def _bench(self, ledger: Ledger, spam: str | None, priority: str | None) -> closing[Bench]:
        counts = ledger.surveys.counts()
        self._notice(spam_lacks(counts) if spam else ())
        self._notice(priority_lacks(counts) if priority else ())
        return closing(Bench(ledger, spam, priority, self._reporter))

    def _judged(
        self, sources: Sources, spam: str | None, priority: str | None, explain: bool
    ) -> Iterator[Result]:
        with (
            self._opened(sources) as (ledger, folders),
            self._bench(ledger, spam, priority) as bench,
        ):
            yield from judged(folders, bench, ledger, explain, self._reporter)

    def _notice(self, texts: Iterable[str]) -> None:
        for text in texts:
            self._reporter.notice(text)
