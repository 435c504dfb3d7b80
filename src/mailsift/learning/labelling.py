"""The label that a message's copies and the owner's history give it. See docs/labels.md."""

from collections.abc import Sequence

from mailsift.sources.folder import Flags
from mailsift.sources.roles import Role
from mailsift.store.labels import OUR_VERDICT, SORTED, Handling, Label, Ours
from mailsift.store.messages import Standing
from mailsift.store.places import CopyRecord

_GOOD_ROLES = {Role.INBOX, Role.ARCHIVE, Role.SENT, Role.OTHER}
_RESCUE_ROLES = {Role.INBOX, Role.ARCHIVE}


class Whereabouts:
    """Where a message lies, and what its flags say."""

    def __init__(self, copies: Sequence[CopyRecord]) -> None:
        # A client moves mail by copying it and marking the original as deleted.
        live = [copy for copy in copies if Flags.DELETED not in copy.flags]
        roles = [copy.role for copy in live]
        if copies and not live:
            roles = [Role.JUNK if any(copy.role is Role.JUNK for copy in copies) else Role.TRASH]
        self.roles = set(roles)
        self.junk_copies = roles.count(Role.JUNK)
        self.good_copies = sum(role in _GOOD_ROLES for role in roles)
        self.in_junk, self.in_good_folder = self.junk_copies > 0, self.good_copies > 0
        self.flags = Flags.NONE
        for copy in copies:
            self.flags |= copy.flags
        self.is_sorted = any(copy.role is Role.JUNK and Flags.SORTED in copy.flags for copy in live)
        self.unopened = Flags.UNREAD in self.flags and Flags.SEEN not in self.flags


def after_moves(standing: Standing, where: Whereabouts) -> Standing:
    """A message was moved if it has gained a copy on one side and lost one on the other."""
    junk, good = where.junk_copies - standing.junk_copies, where.good_copies - standing.good_copies
    is_vouched = _is_vouched(standing)
    if where.is_sorted and not is_vouched and not standing.ours & (SORTED | Ours.LEFT_JUNK):
        standing = standing._replace(ours=standing.ours | Ours.MOVED_BY_ANOTHER)
    if junk > 0 > good:
        # A mirror of the mailbox can show our move late, even after it was undone.
        is_echo = standing.ours & Ours.UNDONE and where.in_good_folder
        if is_vouched or not (is_our_junking(standing) or is_echo):
            standing = _after_act(standing, Label.MOVED_TO_JUNK)
    elif good > 0 > junk:
        standing = _out_of_junk(standing, where)
    elif where.in_junk == where.in_good_folder and _on_one_side(standing):
        return standing  # half a move, perhaps: on both sides, or on neither
    return standing._replace(junk_copies=where.junk_copies, good_copies=where.good_copies)


def is_our_junking(standing: Standing) -> bool:
    """Whether a move into Junk is on our own verdict, be it by us, by Sieve or by a client."""
    return bool(standing.ours & OUR_VERDICT) and not _is_vouched(standing)


def _is_vouched(standing: Standing) -> bool:
    return standing.act is not None and standing.act.is_good


def _out_of_junk(standing: Standing, where: Whereabouts) -> Standing:
    # `undo` takes our keyword off, and a user's client does not.
    if standing.ours & Ours.MOVED_BY_ANOTHER and Flags.SORTED not in where.flags:
        return standing._replace(ours=standing.ours & ~SORTED | Ours.UNDONE)
    if standing.ours & Ours.UNDONE:
        return standing
    if not where.roles.isdisjoint(_RESCUE_ROLES):
        return _after_act(standing, Label.RESCUED)
    # Filed elsewhere: no rescue, but no longer certain spam.
    act = None if standing.act and standing.act.is_spam else standing.act
    return standing._replace(act=act, ours=standing.ours & ~SORTED)


def _after_act(standing: Standing, act: Label) -> Standing:
    return standing._replace(act=act, ours=standing.ours & ~(SORTED | Ours.UNDONE.value))


def _on_one_side(standing: Standing) -> bool:
    return bool(standing.junk_copies) != bool(standing.good_copies)


def after_stars(standing: Standing, where: Whereabouts) -> Standing:
    """Once our star has been taken off, the next one is the user's."""
    ours, is_starred = standing.ours, Flags.FLAGGED in where.flags
    if Flags.STARRED_BY_US in where.flags and not ours & Ours.STAR_SEEN:
        ours |= Ours.STARRED | Ours.STAR_SEEN
    if ours & Ours.STARRED and is_starred:
        ours |= Ours.STAR_SEEN
    elif ours & Ours.STAR_SEEN and where.roles:
        ours &= ~Ours.STARRED.value
    return standing._replace(ours=ours) if ours != standing.ours else standing


def handling_of(standing: Standing, where: Whereabouts) -> int:
    if not where.roles:  # deleted for good, if it was ever anywhere
        return (
            standing.handling and standing.handling & ~Handling.FILED.value | Handling.TRASHED.value
        )
    signs = {
        Handling.FLAGGED: _is_flagged(standing, where),
        Handling.OPENED: Flags.SEEN in where.flags,
        Handling.UNOPENED: where.unopened,
        Handling.FILED: Role.OTHER in where.roles and Role.INBOX not in where.roles,
        Handling.TRASHED: where.roles == {Role.TRASH},
        Handling.DRAFT: Role.DRAFTS in where.roles and not where.in_good_folder,
    }
    return sum(sign for sign, is_shown in signs.items() if is_shown)


def placed_label(standing: Standing, where: Whereabouts, is_fresh: bool) -> Label:
    """The label without the user's acts. The first rule that fits decides."""
    if vouched := _vouched_for(standing, where):
        return Label.HAZY if where.in_junk else vouched
    if where.in_junk:
        if standing.ours & (OUR_VERDICT | Ours.UNDONE):  # or our verdicts would be their own proof
            return Label.NONE
        return Label.HAZY if where.in_good_folder else Label.IN_JUNK
    if where.roles <= {Role.TRASH} or Role.DRAFTS in where.roles:
        return _last_label(standing.placed, where)
    if Role.SCREENED in where.roles:
        return Label.NONE
    if where.unopened:
        return Label.NONE if is_fresh and Role.INBOX in where.roles else Label.UNOPENED
    return Label.KEPT


def _vouched_for(standing: Standing, where: Whereabouts) -> Label | None:
    # Mail that was deleted from Junk is not cleared by an answer such as "unsubscribe".
    if standing.junk_copies and not where.in_junk and not where.in_good_folder:
        return None
    if standing.sent:
        return Label.SENT
    if standing.answered:
        return Label.ANSWERED
    if _is_flagged(standing, where) or standing.important:
        return Label.FLAGGED
    return None


def _is_flagged(standing: Standing, where: Whereabouts) -> bool:
    return Flags.FLAGGED in where.flags and not standing.ours & Ours.STARRED


def _last_label(last: Label, where: Whereabouts) -> Label:
    if last.is_spam:
        return last
    deleted_unopened = where.unopened or (last is Label.UNOPENED and Flags.SEEN not in where.flags)
    return last if last.is_good and not deleted_unopened else Label.NONE
