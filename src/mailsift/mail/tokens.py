"""Many texts at once, cut into words and hashed in NumPy. Chinese needs no word list."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from mailsift.arrays import Indices, Mask
from mailsift.mail.letters import IDEOGRAPH, INVISIBLE, LETTER, SIGN, SPACE, Codes, Kinds, fold

_BASE = 0x01000193
_INVERSE = pow(_BASE, -1, 2**32)
_PAIR, _HEAD, _TAIL = np.array([0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D], np.uint32)
_MIXING = np.uint32(15)
_HEAD_LETTERS, _TAIL_LETTERS = 4, 3
# Keeps a word, and a run of spaced letters, from reaching into the next text.
_GAP = "\n\n"


class Terms(NamedTuple):
    """For each term, its hash and the tokens that it runs from and to."""

    hashes: Codes
    first: Indices
    last: Indices


class Tokens:
    """Words, ideographs and signs, in order."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._joined = _GAP + _GAP.join(texts) + _GAP
        codes, kinds = fold(self._joined)
        self._places = (kinds != INVISIBLE).nonzero()[0]
        if len(self._places) < len(kinds):
            codes, kinds = codes.take(self._places), kinds.take(self._places)
        if len(spacers := _spacers(kinds, codes)):
            self._places, codes, kinds = (
                np.delete(a, spacers) for a in (self._places, codes, kinds)
            )

        is_letter, is_alone = kinds == LETTER, (kinds == SIGN) | (kinds == IDEOGRAPH)
        self._starts = (is_alone[1:] | (is_letter[1:] > is_letter[:-1])).nonzero()[0] + 1
        self._ends = (is_alone[:-1] | (is_letter[:-1] > is_letter[1:])).nonzero()[0] + 1
        self._kinds = kinds.take(self._starts)
        powers, self._inverses = _powers(len(codes).bit_length())
        # Of the characters before each place.
        self._sums = np.zeros(len(codes) + 1, np.uint32)
        np.cumsum(codes * powers[: len(codes)], out=self._sums[1:])

        text_ends = (np.fromiter(map(len, texts), np.intp, len(texts)) + len(_GAP)).cumsum()
        self.offsets = self._places.take(self._starts)  # in the texts, laid end to end
        self.counts = self.offsets.searchsorted(text_ends)  # of tokens in each text
        self.counts[1:] -= self.counts[:-1].copy()
        self.text_of = np.arange(len(texts)).repeat(self.counts)
        self._hashes = self._hash(self._starts, self._ends)

    def words(self) -> Terms:
        every = np.arange(len(self._hashes))
        return Terms(self._hashes, every, every)

    def pairs(self) -> Terms:
        """Neighbours. Signs between two ideographs do not part them, as in 代*开*发*票."""
        first = (self.text_of[:-1] == self.text_of[1:]).nonzero()[0]
        last = first + 1
        if len(ideographs := (self._kinds == IDEOGRAPH).nonzero()[0]):
            before, after = ideographs[:-1], ideographs[1:]
            letters = (self._kinds == LETTER).cumsum()
            parted = (after - before > 1) & (letters.take(before) == letters.take(after))
            parted &= self.text_of.take(before) == self.text_of.take(after)
            first, last = np.append(first, before[parted]), np.append(last, after[parted])
        mixed = (self._hashes ^ (self._hashes >> _MIXING)) * _PAIR
        return Terms(mixed.take(first) + self._hashes.take(last), first, last)

    def affixes(self, wanted: Mask) -> Terms:
        """The start and end of longer words, which their other forms and misspellings share."""
        long = (wanted & (self._ends - self._starts > _HEAD_LETTERS)).nonzero()[0]
        starts, ends = self._starts.take(long), self._ends.take(long)
        heads = self._hash(starts, starts + _HEAD_LETTERS) ^ _HEAD
        tails = self._hash(ends - _TAIL_LETTERS, ends) ^ _TAIL
        twice = np.concatenate([long, long])
        return Terms(np.concatenate([heads, tails]), twice, twice)

    def are_phrases(self, first: Indices, last: Indices) -> Mask:
        """Whether these runs could be quoted: in one text, and with no sign at either end."""
        is_lone_ideograph = (first == last) & (self._kinds[first] == IDEOGRAPH)
        is_unsigned = (self._kinds[first] != SIGN) & (self._kinds[last] != SIGN)
        is_whole = self.text_of[first] == self.text_of[last]
        return np.asarray(is_whole & is_unsigned & ~is_lone_ideograph)

    def spelling(self, first: int, last: int) -> str:
        """The tokens as the text wrote them."""
        start, end = self._places[self._starts[first]], self._places[self._ends[last] - 1] + 1
        return self._joined[start:end]

    def _hash(self, starts: Indices, ends: Indices) -> Codes:
        return (self._sums.take(ends) - self._sums.take(starts)) * self._inverses.take(starts)


@cache
def _powers(bits: int) -> tuple[Codes, Codes]:
    """Of the base, and of its inverse."""
    up, down = (
        np.full(2**bits, base, np.uint32).cumprod(dtype=np.uint32) for base in (_BASE, _INVERSE)
    )
    return up, down


def _spacers(kinds: Kinds, codes: Codes) -> Indices:
    """What stands between the letters of a word that is spelt out, as in v.i.a.g.r.a."""
    is_letter, between = kinds == LETTER, np.zeros(len(kinds), bool)
    lone = is_letter[1:-1] & ~is_letter[:-2] & ~is_letter[2:] & (codes[1:-1] > ord("9"))
    gap = (kinds[2:-2] == SPACE) | (kinds[2:-2] == SIGN)
    between[2:-2] = lone[:-2] & lone[2:] & gap
    # It takes four letters, with the same spacer each time.
    middles = (between[:-4] & between[2:-2] & between[4:]).nonzero()[0] + 2
    if not len(middles):
        return middles
    middles = middles[
        (codes[middles - 2] == codes[middles]) & (codes[middles + 2] == codes[middles])
    ]
    return np.concatenate([middles - 2, middles, middles + 2])
