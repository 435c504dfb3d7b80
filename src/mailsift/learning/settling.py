"""Bring the history and the labels up to date with the copies."""

from collections import Counter
from collections.abc import Sequence

from mailsift.history.answers import find_answers
from mailsift.history.neighbourhoods import neighbourhoods
from mailsift.history.owner import correspondents, recurring
from mailsift.history.parents import find_parents
from mailsift.history.threads import find_threads
from mailsift.learning.labelling import (
    Whereabouts,
    after_moves,
    after_stars,
    handling_of,
    placed_label,
)
from mailsift.learning.trust import own_servers
from mailsift.mail.addresses import untagged
from mailsift.mail.authentication import Proof, proof_of
from mailsift.mail.dates import DAY, newest
from mailsift.priority.method import DEFAULT_PRIORITY_METHOD, PRIORITY_METHODS
from mailsift.sources.folder import Flags
from mailsift.sources.roles import Role
from mailsift.spam.method import DEFAULT_SPAM_METHOD, SPAM_METHODS
from mailsift.store.ledger import Ledger
from mailsift.store.models import ModelShelf
from mailsift.store.name_digests import publish_names

# Unread mail younger than this has not been judged by the user yet.
_FRESH = 7 * DAY
_SERVER_SAMPLE = 300


def name_owner(ledger: Ledger, addresses: set[str]) -> None:
    if not addresses <= ledger.names.all("named"):
        with ledger.changing():
            ledger.names.add("named", addresses)
            _find_owner(ledger)
        settle(ledger)


def settle(ledger: Ledger) -> None:
    """In short transactions, so that other writers get their turn, and a killed run resumes."""
    while ledger.is_unsettled():
        with ledger.writing():
            _find_owner(ledger)
            now = newest(ledger.surveys.arrival_times())
            ledger.backlog.add_unread_before(now - _FRESH)
            ties, last = ledger.backlog.ties(), ledger.surveys.last_number()
        for numbers in neighbourhoods(*ties):
            with ledger.writing():
                if ledger.surveys.last_number() != last:  # another process has added ties
                    break
                _relabel(ledger, numbers, now)
        with ledger.writing():
            if ledger.backlog.is_empty():
                _find_names(ledger)
                _name_revisions(ledger)
    publish_names(ledger)


def _find_owner(ledger: Ledger) -> None:
    senders = Counter(map(untagged, ledger.surveys.senders_in_sent_folders()))
    owner = ledger.names.all("named") | recurring(senders)
    if owner != ledger.names.all("owner"):
        ledger.names.replace("owner", owner)
        ledger.backlog.add_all()


def _relabel(ledger: Ledger, numbers: Sequence[int], now: int) -> None:
    owner = ledger.names.all("owner")
    envelopes, standings = ledger.messages.numbered(numbers)
    copies = ledger.places.copies_by_message(numbers)
    places = {id: Whereabouts(copies.get(id, ())) for id in standings}
    sent = {
        e.id
        for e in envelopes
        if Role.SENT in (where := places[e.id]).roles
        # Sent mail stays the owner's after it is deleted.
        or (standings[e.id].sent and not where.in_good_folder)
        or (untagged(e.sender) in owner and _is_archived_own(ledger, e.id, where))
    }
    parents = list(find_parents(envelopes, sent, owner))
    threads, answers = find_threads(envelopes, parents), find_answers(parents, sent)
    for envelope in envelopes:
        id, where, answer = envelope.id, places[envelope.id], answers.get(envelope.id)
        standing = after_stars(after_moves(standings[id], where), where)
        standing = standing._replace(
            handling=handling_of(standing, where),
            sent=id in sent,
            answered=answer is not None or Flags.ANSWERED in where.flags,
            answer_time=answer.arrival if answer else None,
            thread=threads[id],
        )
        is_fresh = envelope.arrival is None or now - envelope.arrival < _FRESH
        standing = standing._replace(placed=placed_label(standing, where, is_fresh))
        if standing != standings[id]:
            ledger.messages.update(id, standing)
    ledger.backlog.remove(numbers)


def _is_archived_own(ledger: Ledger, id: str, where: Whereabouts) -> bool:
    """Anyone can forge the owner's address on mail that is delivered to them."""
    if Role.ARCHIVE not in where.roles or not where.roles.isdisjoint((Role.INBOX, Role.JUNK)):
        return False
    message = ledger.messages.read(id)
    return proof_of(message.headers, message.sender) is not Proof.FORGED


def _find_names(ledger: Ledger) -> None:
    owner = ledger.names.all("owner")
    written_to, message_ids = set[str](), set[str]()
    for envelope in ledger.surveys.sent_mail():
        written_to |= correspondents([envelope], owner)
        if envelope.message_id and not envelope.automatic:
            message_ids.add(envelope.message_id)
    ledger.names.replace("correspondent", written_to)
    ledger.names.replace("sent-id", message_ids)
    latest = map(ledger.messages.read, ledger.surveys.latest_good_received(_SERVER_SAMPLE))
    ledger.names.replace("server", own_servers(latest))


def _name_revisions(ledger: Ledger) -> None:
    spam, priority = ledger.surveys.revisions()
    ledger.mark_settled(spam, priority)
    # The default methods build on their last model, which goes when the next is saved.
    for revision, methods in ((spam, SPAM_METHODS), (priority, PRIORITY_METHODS)):
        for method in set(methods) - {DEFAULT_SPAM_METHOD, DEFAULT_PRIORITY_METHOD}:
            ModelShelf(ledger.home, revision).discard_outdated(method)
