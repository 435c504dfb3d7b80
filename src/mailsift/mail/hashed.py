"""Rows of hashed terms, for learners that keep a table of weights."""

import zlib
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mailsift.arrays import Floats, Indices
from mailsift.batching import batches
from mailsift.mail.letters import Codes
from mailsift.mail.tokens import Terms, Tokens

TERM_BITS = 21
# A row's characters fall into this many stretches, of which the last has no end.
STRETCHES, _STRETCH_CHARACTERS, _STRETCH_BITS = 16, 200, 4

_SPREAD = np.uint32(0x2545F491)
# Few enough for the processor's cache, and for a row, a term and a stretch to fit in 32 bits.
_ROWS_AT_ONCE = 96
_LONGEST_PHRASE = 4


@dataclass(slots=True)
class Passage:
    field: str  # the same word is another term in another field
    text: str
    is_prose: bool = False  # so that its words' starts and ends are terms too


class Block(NamedTuple):
    """Some rows, end to end."""

    terms: Indices
    lengths: Indices

    def sums(self, values: NDArray[np.float32]) -> Floats:
        """For each row, the sum of the values that belong to its terms."""
        sums, filled = np.zeros(len(self.lengths)), self.lengths > 0
        sums[filled] = np.add.reduceat(values, (self.lengths.cumsum() - self.lengths)[filled])
        return sums

    def spread(self, values: Floats) -> tuple[Indices, NDArray[np.float32]]:
        """The terms of the rows whose value is not 0, each with its row's value."""
        wanted = values != 0
        spread = np.repeat(values[wanted].astype(np.float32), self.lengths[wanted])
        return self.terms[np.repeat(wanted, self.lengths)], spread


@dataclass(frozen=True)
class HashedRows:
    """Each row holds its distinct terms, in order. A selection shares their memory."""

    terms: Codes  # above its TERM_BITS, each has the stretch where it first occurs
    starts: Indices
    ends: Indices

    @classmethod
    def of(cls, rows: Iterable[Sequence[Passage]]) -> Self:
        return cls.joined(map(cls._of_few, batches(rows, _ROWS_AT_ONCE)))

    @classmethod
    def _of_few(cls, rows: Sequence[Sequence[Passage]]) -> Self:
        keys, stretches = _distinct_keys(rows)
        edges = keys.searchsorted(np.arange(len(rows) + 1, dtype=np.uint32) << TERM_BITS)
        return cls(keys & 2**TERM_BITS - 1 | stretches << TERM_BITS, edges[:-1], edges[1:])

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        """Without holding the terms twice."""
        terms, starts, ends = array("I"), [np.zeros(0, np.intp)], [np.zeros(0, np.intp)]
        for part in parts:
            starts.append(part.starts + len(terms))
            ends.append(part.ends + len(terms))
            terms.frombytes(part.terms.view(np.uint8).data)
        return cls(np.frombuffer(terms, np.uint32), np.concatenate(starts), np.concatenate(ends))

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, rows: Indices | slice) -> Self:
        return type(self)(self.terms, self.starts[rows], self.ends[rows])

    def block(self, table_size: int = 2**TERM_BITS) -> Block:
        """`table_size` is a power of two."""
        terms = self._joined()
        terms &= table_size - 1
        return Block(terms, self.ends - self.starts)

    def cells(self) -> Indices:
        """For each term of the block, its place in a table of rows by stretches."""
        rows = np.repeat(np.arange(len(self)) * STRETCHES, self.ends - self.starts)
        return rows + (self._joined() >> TERM_BITS)

    def _joined(self) -> Indices:
        spans = map(slice, self.starts.tolist(), self.ends.tolist())
        return np.concatenate([self.terms[:0], *map(self.terms.__getitem__, spans)], dtype=np.intp)


class Spelling:
    """The way back from one row's terms to the words that gave them."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self._tokens = Tokens([passage.text for passage in passages])
        self._terms = list(_terms(self._tokens, passages))
        self.passage_of = self._tokens.text_of  # for each token

    def heat(self, values: Floats) -> Floats:
        """A value for each of the row's terms, shared among the tokens where it first occurs."""
        ids = np.concatenate([ids for _, ids in self._terms])
        _, where = np.unique(ids, return_index=True)
        heat = np.zeros(len(self.passage_of))
        for ends in ([t.first for t, _ in self._terms], [t.last for t, _ in self._terms]):
            np.add.at(heat, np.concatenate(ends)[where], values / 2)
        return heat

    def phrases(self, heat: Floats, count: int) -> list[str]:
        """The hottest runs of tokens that do not overlap."""
        sums = np.append(0, np.cumsum(heat))
        lengths = np.arange(1, _LONGEST_PHRASE + 1).repeat(len(heat))
        firsts = np.tile(np.arange(len(heat)), _LONGEST_PHRASE)
        runs = np.stack([firsts, firsts + lengths - 1])[:, firsts + lengths <= len(heat)]
        runs = runs[:, self._tokens.are_phrases(*runs)]
        warmths = (sums[runs[1] + 1] - sums[runs[0]]) / (runs[1] + 1 - runs[0]) ** 0.5
        warmths = warmths.round(6)  # so that a tie is one on every machine
        taken, found = np.zeros(len(heat), bool), list[str]()
        for run in np.lexsort([runs[1], runs[0], warmths])[::-1]:
            warmth, (first, last) = warmths[run], runs[:, run].tolist()
            if warmth <= 0 or len(found) == count:
                break
            if taken[first : last + 1].any():
                continue
            phrase = self._tokens.spelling(first, last)
            is_repeat = any(
                phrase.lower() in other.lower() or other.lower() in phrase.lower()
                for other in found
            )
            if not is_repeat:
                taken[first : last + 1] = True
                found.append(phrase)
        return found


def _distinct_keys(rows: Sequence[Sequence[Passage]]) -> tuple[Codes, Codes]:
    passages = [passage for row in rows for passage in row]
    tokens = Tokens([passage.text for passage in passages])
    row_of = (
        np.arange(len(rows), dtype=np.uint32).repeat(list(map(len, rows))).repeat(tokens.counts)
    )
    offsets = tokens.offsets.astype(np.uint32)
    firsts = row_of.searchsorted(np.arange(len(rows), dtype=np.uint32))
    row_starts = offsets.take(firsts, mode="clip") if len(offsets) else offsets
    stretches = np.minimum(
        (offsets - row_starts.take(row_of)) // _STRETCH_CHARACTERS, STRETCHES - 1
    )
    places = row_of << TERM_BITS + _STRETCH_BITS | stretches
    keys = np.concatenate(
        [places.take(terms.first) | ids << _STRETCH_BITS for terms, ids in _terms(tokens, passages)]
    )
    keys.sort()
    is_first = np.ones(len(keys), bool)
    np.greater_equal(keys[1:] ^ keys[:-1], STRETCHES, out=is_first[1:])
    keys = keys.compress(is_first)
    return keys >> _STRETCH_BITS, keys & STRETCHES - 1


def _terms(tokens: Tokens, passages: Sequence[Passage]) -> Iterator[tuple[Terms, Codes]]:
    salts = np.array([_salt(passage.field) for passage in passages], np.uint32).repeat(
        tokens.counts
    )
    in_prose = np.array([passage.is_prose for passage in passages], bool).repeat(tokens.counts)
    for terms in (tokens.words(), tokens.pairs(), tokens.affixes(in_prose)):
        yield (
            terms,
            ((terms.hashes ^ salts.take(terms.first)) * _SPREAD) >> np.uint32(32 - TERM_BITS),
        )


@cache
def _salt(field: str) -> int:
    return zlib.crc32(field.encode())
