"""The user's word on a message, kept through the moves that we make for them."""

from mailsift.store.journal import Word
from mailsift.store.labels import Label, Ours
from mailsift.store.ledger import Ledger

# The acts that are worked out from where a message is found.
MOVES = (Label.MOVED_TO_JUNK, Label.RESCUED)


def word_of(ledger: Ledger, id: str) -> Word | None:
    standing = ledger.messages.standing(id)
    return Word(standing.act, standing.important, standing.ours) if standing else None


def restore_word(ledger: Ledger, id: str, word: Word) -> None:
    if standing := ledger.messages.standing(id):
        ours = word.ours | standing.ours & Ours.LEFT_JUNK
        restored = standing._replace(act=word.act, important=word.important, ours=int(ours))
        ledger.messages.update(id, restored.unplaced())
        ledger.backlog.add(id)


def keep_word(ledger: Ledger, id: str, meant: Word) -> None:
    """The move that has just ended is no new act, even if another process took it for one."""
    if now := word_of(ledger, id):
        restore_word(
            ledger, id, meant._replace(important=now.important) if now.act in MOVES else now
        )
