"""What the library's `sort`, `undo` and `watch` do, given an open ledger."""

import os
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from threading import Event, Thread

from mailsift.errors import UsageError
from mailsift.live.files import FileMailbox
from mailsift.live.mailbox import LiveMailbox, Mailbox
from mailsift.live.maildir import MaildirMailbox
from mailsift.live.sorting import Sorter, Wishes
from mailsift.live.watching import watch
from mailsift.reporting import Reporter
from mailsift.results import Plan, Undone
from mailsift.store.ledger import Ledger, open_ledger

# A change that is cut off is finished by the next run, so stopping need not wait for more.
_GRACE_SECONDS = 3
_GLANCE_SECONDS = 0.2


def open_mailbox(given: str | os.PathLike[str], ledger: Ledger, reporter: Reporter) -> LiveMailbox:
    if isinstance(given, str) and (account := ledger.accounts.all().get(given)):
        from mailsift.imap.server import Server  # late: a Maildir does not need these
        from mailsift.live.imap import ImapMailbox

        return ImapMailbox(Server(account, ledger.accounts), ledger)
    mailbox = MaildirMailbox(os.fspath(given), reporter)
    mailbox.folders()
    return mailbox


def open_any(given: str | os.PathLike[str], ledger: Ledger, reporter: Reporter) -> Mailbox:
    """Only to be read, if its mail cannot be moved."""
    account, colon, _ = os.fspath(given).partition(":")
    if colon and account in ledger.accounts.all():
        raise UsageError(f"{given} is one folder: name the whole account, {account}")
    path = Path(given).expanduser()
    if given == "-" or (path.exists() and not path.is_dir() and not path.is_file()):
        raise UsageError("a pipe can be read only once: name a mailbox")
    if not given:
        raise UsageError("the mailbox has an empty name")
    try:
        return open_mailbox(given, ledger, reporter)
    except UsageError:
        return FileMailbox(path, reporter)


def undo(ledger: Ledger, number: int | None, reporter: Reporter) -> Undone | None:
    """A rescue is taken back only by its number, since that puts good mail in Junk."""
    runs = ledger.journal.runs()
    latest = (run for run in runs if run.open and not run.is_rescue)
    run = next(latest if number is None else (run for run in runs if run.number == number), None)
    if run is None:
        if number is None:
            return None
        raise UsageError(f"there is no run {number}: `mailsift undo --list` shows them")
    if not os.path.isabs(run.mailbox) and run.mailbox not in ledger.accounts.all():
        raise UsageError(f"run {run.number} was on the account {run.mailbox}: add that again first")
    with closing(open_mailbox(run.mailbox, ledger, reporter)) as mailbox:
        return Sorter(ledger, mailbox, reporter).undo(run)


def watch_all(
    home: Path,
    mailboxes: Sequence[str | os.PathLike[str]],
    wishes: Wishes,
    stop: Event,
    reporter: Reporter,
    show: Callable[[Plan], None],
) -> None:
    def one(given: str | os.PathLike[str]) -> None:
        try:
            with open_ledger(home) as ledger, closing(open_mailbox(given, ledger, reporter)) as box:
                watch(ledger, box, wishes, stop, reporter, show)
        except Exception as error:
            failures.append(error)
            stop.set()

    failures: list[Exception] = []
    threads = [Thread(target=one, args=(given,), daemon=True) for given in dict.fromkeys(mailboxes)]
    for thread in threads:
        thread.start()
    while not stop.wait(_GLANCE_SECONDS):  # Windows handles no signal during a long wait
        pass
    for thread in threads:
        thread.join(_GRACE_SECONDS / len(threads))
    if failures:
        raise failures[0]
