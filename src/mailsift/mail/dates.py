"""Dates as mailers spell them, and which of them to believe."""

import re
import time
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, timezone
from functools import cache
from itertools import pairwise

DAY = 86_400

# Reset clocks show 1970 or 1980.
_EARLIEST = datetime(1982, 1, 1, tzinfo=UTC).timestamp()
_STRAY = 60 * DAY
_MOST_STRAYS = 20
_LONGEST_DATE = 100
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_TIME = r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))?"
_RFC_5322_TIME = re.compile(
    rf"(?ai)(?:[a-z]{{3}}, ?)?(?P<day>\d\d?) (?P<month>[a-z]{{3}}) (?P<year>\d{{2,4}}) {_TIME}"
)
_RFC_5322_ZONE = re.compile(r"(?ai) ([+-](?:0\d|1[0-4])\d\d)(?: .*)?| (gmt|ut|[ecmp][sd]t)|")
_ASCTIME = re.compile(
    rf"(?a)[A-Z][a-z]{{2}} (?P<month>[A-Z][a-z]{{2}}) (?P<day>\d\d?) {_TIME} (?P<year>\d{{4}})"
)
_RESPELLINGS = [
    (re.compile(pattern), spelling)
    for pattern, spelling in [
        (r"\([^()]*\)|(?:星期|周|週)[一二三四五六日天]", " "),
        (r"(\d+) ?年 ?(\d+) ?月 ?(\d+) ?日", r"\1-\2-\3 "),
        (r"上午 ?([\d:]+)", r"\1 AM"),
        (r"下午 ?([\d:]+)", r"\1 PM"),
        (r"\b(\d\d?)\.(\d\d?)\.(\d{4})", r"\3-\2-\1"),
        (r"\+-(?=\d{4})", "-"),
        (r"(?:GMT|UTC) ?(?=[+-]\d)", " "),  # dateutil reads GMT+8 as eight hours behind
    ]
]
_DAY_OR_MONTH_FIRST = re.compile(r"(?<![\d/-])(0?[1-9]|1[0-2])[/-](?!\1\b)(0?[1-9]|1[0-2])[/-]")
_ZONE_HOURS = {
    "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
    "BST": 1, "CET": 1, "MET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3,
    "HKT": 8, "SGT": 8, "JST": 9, "KST": 9,
}  # fmt: skip


def parse_date(value: str) -> datetime | None:
    """A date with its time zone, UTC if it names none; None if it is no date or ambiguous."""
    value = " ".join(value[:_LONGEST_DATE].split())
    standard = _RFC_5322_TIME.match(value) or _ASCTIME.fullmatch(value)
    if standard and (zone := _RFC_5322_ZONE.fullmatch(value, standard.end())):
        return _standard(standard, _zone(zone[1] or zone[2] or ""))
    try:
        date = _free_form(value)
        return date if date.utcoffset() is not None else date.replace(tzinfo=UTC)
    except (ValueError, ArithmeticError):
        # A garbled zone costs hours; losing the date costs more.
        return _standard(standard, UTC) if standard else None


def _standard(found: re.Match[str], zone: timezone) -> datetime | None:
    """The pattern has taken it apart already, which `email.utils` would do again."""
    year, month, day, hour, minute, second = found.group(
        "year", "month", "day", "hour", "minute", "second"
    )
    century = 0 if int(year) >= 100 else 1900 if int(year) > 68 else 2000
    try:
        date = century + int(year), _MONTHS.index(month.lower()) + 1, int(day)
        return datetime(*date, int(hour), int(minute), int(second or 0), tzinfo=zone)
    except ValueError:
        return None


@cache
def _zone(name: str) -> timezone:
    if name[1:].isdigit():
        return timezone(timedelta(hours=int(name[:3]), minutes=int(name[0] + name[3:])))
    return timezone(timedelta(hours=_ZONE_HOURS.get(name.upper(), 0)))


def _free_form(value: str) -> datetime:
    if not value or _DAY_OR_MONTH_FIRST.search(value):
        raise ValueError(value)
    from dateutil import parser, tz  # late: nearly all mail follows the RFC

    for pattern, spelling in _RESPELLINGS:
        value = pattern.sub(spelling, value)

    def zone(name: str | None, offset: int | None) -> tz.tzoffset:
        return tz.tzoffset(
            None, _ZONE_HOURS.get(name or "", 0) * 3600 if offset is None else offset
        )

    date = parser.parse(value, default=datetime.min, tzinfos=zone)
    if date.year == datetime.min.year:
        raise ValueError(value)
    return date


def seconds(date: datetime | None) -> float | None:
    return date.timestamp() if date else None


def newest(arrivals: Iterable[int | None]) -> int:
    """The mail's own "now". A few messages dated long after all the others do not set it."""
    times = sorted(filter(None, arrivals)) or [0]
    tail = times[-1 - min(len(times) // 20, _MOST_STRAYS) :]
    return next((time for time, later in pairwise(tail) if later - time > _STRAY), tail[-1])


def first_believable(*times: float | None) -> int | None:
    """The first time that lies neither before Internet mail nor in the future."""
    latest = time.time() + DAY
    return next((int(t) for t in times if t is not None and _EARLIEST <= t <= latest), None)
