"""A verdict on SpamAssassin's scale, and the header fields that carry it."""

import math
from typing import NamedTuple

REQUIRED_POINTS = 5.0
# Sites discard mail at 10 points or more.
DEFAULT_MOST_POINTS = 9.9

_MOST_POINTS_UNLESS_SPAM = 4.9
_LEAST_DOUBT = 1e-15
_LINE_CHARACTERS = 78


class Stamp(NamedTuple):
    """Only numbers and fixed words, since headers leave with every forward."""

    verdict: str
    points: float
    codes: tuple[str, ...]
    priority: float | None = None
    is_important: bool = False

    @property
    def is_spam(self) -> bool:
        return self.verdict == "spam"


def points_of(score: float, threshold: float, is_spam: bool, most: float) -> float:
    """0 at even odds, 5 at the threshold, and beyond those 1 for each tenfold in the odds.

    Exim compares the numbers and ignores the word, so only spam reaches 5, after rounding too.
    """
    margin, needed = _tenfolds(score), _tenfolds(threshold)
    if is_spam:
        points = max(min(REQUIRED_POINTS + margin - needed, most), REQUIRED_POINTS)
    else:
        scale = REQUIRED_POINTS / needed if margin > 0 < needed and threshold < math.inf else 1
        points = min(margin * scale, _MOST_POINTS_UNLESS_SPAM)
    return math.floor(round(points * 10, 6)) / 10


def _tenfolds(score: float) -> float:
    bounded = min(max(score, _LEAST_DOUBT), 1 - _LEAST_DOUBT)
    return math.log10(bounded / (1 - bounded))


def own_fields(stamp: Stamp) -> list[str]:
    """As lines, without their ends."""
    lines = _folded(f"X-Mailsift-Verdict: {stamp.verdict}; reasons=", stamp.codes)
    if stamp.priority is not None:
        word = "important" if stamp.is_important else "normal"
        lines.append(f"X-Mailsift-Priority: {word}; priority={stamp.priority:.2f}")
    return lines


def spamassassin_fields(stamp: Stamp) -> list[str]:
    """There is no flag on good mail: spamass-milter takes any value for YES."""
    answer = "Yes" if stamp.is_spam else "No"
    status = f"X-Spam-Status: {answer}, score={stamp.points} required={REQUIRED_POINTS} tests="
    return [
        *["X-Spam-Flag: YES"] * stamp.is_spam,
        "X-Spam-Level: " + "*" * int(stamp.points),
        *_folded(status, stamp.codes),
    ]


def _folded(start: str, codes: tuple[str, ...]) -> list[str]:
    first, *others = codes or ("none",)
    lines = [start + first]
    for code in others:
        lines[-1] += ","
        if len(lines[-1]) + len(code) >= _LINE_CHARACTERS:
            lines.append("\t")
        lines[-1] += code
    return lines
