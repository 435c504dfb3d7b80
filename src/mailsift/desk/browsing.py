"""Finding and reading any message of the mailbox."""

from collections.abc import Sequence
from contextlib import closing
from itertools import islice

from mailsift.batching import batches
from mailsift.desk.board import Board
from mailsift.desk.views import Found, Moved, Original, Reading, UnknownMessageError
from mailsift.results import Result
from mailsift.sources.folder import Flags
from mailsift.sources.roles import Role
from mailsift.store.journal import Run
from mailsift.store.ledger import Ledger
from mailsift.store.search import SearchIndex

# A message that lies in several folders is said to be in the first of these.
_ROLE_ORDER = (Role.INBOX, Role.JUNK, Role.SENT, *Role)
_NEIGHBOURS = 25  # on each side, in a thread
_SAMPLES = 3


def folder_numbers(ledger: Ledger, board: Board) -> list[int]:
    return [f.number for f in ledger.places.folders() if f.path in board.listing.roles]


def found(ledger: Ledger, board: Board, ids: Sequence[str]) -> list[Found]:
    """Judged, by the labels as they are now."""
    everything = []
    for message in map(ledger.messages.read, ids):
        copies = (copy for _, _, copy in board.copies(ledger, message.id))
        copy = min(copies, key=lambda copy: _ROLE_ORDER.index(copy.role), default=None)
        result = Result.of(message, *((copy.location, copy.flags) if copy else ("", Flags.NONE)))
        everything.append(Found(result, message, copy.role if copy else None))
    board.ask(lambda judge: judge.fill_in([one.result for one in everything]))
    return everything


def search(
    ledger: Ledger, board: Board, query: str, role: Role | None, start: int, count: int
) -> list[Found]:
    folders = folder_numbers(ledger, board)
    with closing(SearchIndex(ledger.home).matches(query)) as numbers:
        ids = (
            id for some in batches(numbers) for id in ledger.lookups.ids_within(some, folders, role)
        )
        return found(ledger, board, list(islice(ids, start, start + count)))


def reading(ledger: Ledger, board: Board, id: str, original: Original) -> Reading:
    if not (standing := ledger.messages.standing(id)):
        raise UnknownMessageError
    [one] = found(ledger, board, [id])
    thread = ledger.lookups.thread(standing.thread) if standing.thread else [id]
    place, index = thread.index(id), SearchIndex(ledger.home)
    earlier, later = thread[:place][-_NEIGHBOURS:], thread[place + 1 :][:_NEIGHBOURS]
    sender, is_known = one.message.sender, one.message.sender and not standing.sent
    return Reading(
        one,
        original,
        standing.sent,
        *board.ask(lambda judge: judge.reasons(one.result)),
        ledger.lookups.dealings(index.mail_of(sender, as_recipient=False)) if is_known else None,
        len(index.mail_of(sender, as_recipient=True)) if is_known else 0,
        list(map(ledger.messages.read, earlier)),
        list(map(ledger.messages.read, later)),
        len(thread) - len(earlier) - len(later) - 1,
    )


def moved(ledger: Ledger, run: Run) -> Moved:
    changes = ledger.journal.of_run(run.number)
    shown = sorted(changes, key=lambda change: not change.junk)[:_SAMPLES]
    samples = [Result.of_known(ledger.messages.envelope(change.id), ledger) for change in shown]
    return Moved(run, samples)
