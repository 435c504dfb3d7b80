"""The user's own word on messages."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import Any

from mailsift.errors import UsageError
from mailsift.learning.labelling import is_our_junking
from mailsift.learning.syncing import Sync
from mailsift.sources.folder import Folder
from mailsift.sources.mbox import Pipe
from mailsift.sources.roles import Role
from mailsift.store.labels import Label, Ours
from mailsift.store.ledger import Ledger
from mailsift.store.messages import Packed, Standing


class Lesson(StrEnum):
    SPAM = "spam"
    HAM = "ham"
    IMPORTANT = "important"
    UNIMPORTANT = "unimportant"
    UNLABEL = "unlabel"
    FORGET = "forget"


def lesson_named(name: str) -> Lesson:
    if name not in list(Lesson):
        raise UsageError(f"there is no label {name!r}: use {', '.join(Lesson)}")
    return Lesson(name)


_CHANGES: dict[Lesson, dict[str, Any]] = {
    Lesson.SPAM: {"act": Label.TAUGHT_SPAM, "important": None},
    Lesson.HAM: {"act": Label.TAUGHT_GOOD},
    Lesson.IMPORTANT: {"act": Label.TAUGHT_GOOD, "important": True},
    Lesson.UNIMPORTANT: {"important": False},
    Lesson.UNLABEL: {"act": None, "important": None},
}


def teach(
    sync: Sync, folders: Sequence[Folder], ids: Sequence[str], lesson: Lesson, moved: bool
) -> int:
    """Apply the lesson to the folders' messages, and to those ids. Returns how many it reached.

    If a hook reports that they were `moved`, those that we moved are left out.
    """
    reached = set[str]()

    def apply(messages: Iterable[Packed], is_tracked: bool, is_piped: bool) -> None:
        with sync.ledger.changing():
            for message in messages:
                if (moved or is_piped) and _is_echo(sync, message, lesson, moved):
                    continue
                if _apply(sync, message, lesson, is_tracked):
                    reached.add(message.id.hex())

    named = (Packed.of(sync.ledger.messages.read(id)) for id in set(ids))
    apply(named, is_tracked=False, is_piped=False)
    for folder in folders:
        # A folder that is only named here is no part of the mailbox, and gives no label.
        is_known = folder.role is Role.JUNK or sync.ledger.places.folder(folder.path) is not None
        is_tracked = is_known and not isinstance(folder, Pipe)
        if is_tracked and _CHANGES.get(lesson, {}).get("act"):
            sync.folder(folder)
        for _, batch in sync.packed(sync.reader.copies(folder)):
            apply(batch, is_tracked, isinstance(folder, Pipe))
    if lesson is Lesson.FORGET:
        with sync.ledger.changing():  # it may have answered or joined any of them
            sync.ledger.backlog.add_all()
    return len(reached)


def _is_echo(sync: Sync, message: Packed, lesson: Lesson, moved: bool) -> bool:
    """A server's hook fires on our own moves too.

    One that does not say that it is a hook still shows it, by coming while our move is under way.
    """
    if lesson not in (Lesson.SPAM, Lesson.HAM):
        return False
    sync.new += sync.ledger.messages.add(message)  # which notes our mark
    standing = sync.ledger.messages.standing(message.id.hex()) or Standing()
    if lesson is Lesson.HAM:
        is_under_way = standing.junk_copies > 0 and not standing.good_copies
        return bool(standing.ours & Ours.UNDONE) and (moved or is_under_way)
    is_under_way = bool(standing.ours & Ours.MOVED) and not standing.junk_copies
    return is_our_junking(standing) and (moved or is_under_way)


def _apply(sync: Sync, message: Packed, lesson: Lesson, is_tracked: bool) -> bool:
    id, messages, places = message.id.hex(), sync.ledger.messages, sync.ledger.places
    if lesson is Lesson.FORGET:
        places.lose_track_of(id)
        messages.forget(id)
        return True
    if lesson is not Lesson.UNLABEL:
        sync.new += messages.add(message)
    standing = messages.standing(id)
    if standing is None:
        return False
    if _CHANGES[lesson].get("act") and not is_tracked:
        places.lose_track_of(id)
    note_lesson(sync.ledger, id, standing, lesson)
    return True


def note_lesson(ledger: Ledger, id: str, standing: Standing, lesson: Lesson) -> None:
    if _CHANGES[lesson].get("act"):  # a move that we have not seen yet came before this act
        standing = standing.unplaced()
    if lesson is Lesson.SPAM:  # so that `sort` may move it again
        standing = standing._replace(ours=standing.ours & ~int(Ours.UNDONE | Ours.LEFT_JUNK))
    ledger.messages.update(id, standing._replace(**_CHANGES[lesson]))
    ledger.backlog.add(id)
