"""Which of a mailbox's messages `triage` lists, and in what order."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypeAlias

from mailsift.learning.syncing import Sync
from mailsift.learning.verdicts import Verdict
from mailsift.mail.dates import DAY, newest
from mailsift.results import Inbox, Result, Section, Thread
from mailsift.sources.folder import Flags, Folder
from mailsift.sources.roles import Role
from mailsift.store.places import CopyRecord

RECENT_DAYS = 14
# An Inbox no larger than this is listed whole.
_AT_LEAST = 50
_KEPT_IN = (Role.ARCHIVE, Role.OTHER)
_VERDICT_ORDER = {None: 0, Verdict.HAM: 0, Verdict.UNSURE: 1, Verdict.SPAM: 2}


Listed: TypeAlias = tuple[CopyRecord, int | None]  # with its arrival


def listed_folders(folders: Sequence[Folder]) -> list[Folder]:
    """A source with no Inbox offers the received mail in its other good folders."""
    inboxes = [folder for folder in folders if folder.role is Role.INBOX]
    return inboxes or [folder for folder in folders if folder.role in _KEPT_IN]


def inbox_of(sync: Sync, folders: Sequence[Folder]) -> list[Listed]:
    listed = list(sync.listing(listed_folders(folders)))
    # An export from Gmail holds every folder in one file, which its name calls an archive.
    roles = [Role.INBOX]
    if not any(copy.role is Role.INBOX for copy, _ in listed):
        roles += _KEPT_IN
    return [(c, time) for c, time in listed if c.role in roles and Flags.DELETED not in c.flags]


def current(listed: Sequence[Listed]) -> Sequence[Listed]:
    """All but the mail that is known to be old, and not known to be unread."""
    arrivals = sorted((arrival for _, arrival in listed if arrival), reverse=True)
    if len(arrivals) <= _AT_LEAST:
        return listed
    since = min(newest(arrivals) - RECENT_DAYS * DAY, arrivals[_AT_LEAST - 1])
    return [(c, time) for c, time in listed if (time or since) >= since or Flags.UNREAD in c.flags]


def arranged(results: Sequence[Result], left_out: int) -> Inbox:
    in_order = sorted(results, key=_place_in_list)
    grouped: defaultdict[tuple[str | None, Verdict | None], list[Result]] = defaultdict(list)
    for result in in_order:
        grouped[
            result.thread if result.verdict is Verdict.HAM else result.location, result.verdict
        ].append(result)
    threads = sorted(map(_thread, grouped.values()), key=place_in_section)
    sections = {section: [t for t in threads if _section(t.lead) is section] for section in Section}
    return Inbox(in_order, left_out, sections)


def place_in_section(thread: Thread) -> tuple[bool, tuple[int, bool, float, int, str]]:
    return thread.lead.answered, _place_in_list(thread.lead)


def _thread(in_order: list[Result]) -> Thread:
    """An answer settles all that came before it in the thread."""
    answered = [result for result in in_order if result.answered]
    last = max(answered, key=lambda result: result.arrival or 0, default=None)
    settled = (last.arrival or 0) if last else -1
    for result in in_order:
        result.waiting &= (result.arrival or 0) > settled
    open_ = (r for r in in_order if (r.arrival or 0) > settled)
    return Thread(next(open_, last or in_order[0]), in_order)


def _section(lead: Result) -> Section:
    if lead.verdict is not Verdict.HAM:
        return Section.SPAM if lead.verdict is Verdict.SPAM else Section.UNSURE
    if lead.waiting:
        return Section.WAITING
    return Section.IMPORTANT if lead.important else Section.REST


def _place_in_list(result: Result) -> tuple[int, bool, float, int, str]:
    """Good mail by priority. The rest by doubt, so that a mistake is the first thing seen."""
    section = _VERDICT_ORDER[result.verdict]
    rank = (result.spam_score or 0) if section else -(result.priority or 0)
    return section, not result.important, rank, -(result.arrival or 0), result.location
