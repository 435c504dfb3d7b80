"""Times, sizes and names, as the page writes them."""

import re
import zlib
from datetime import datetime, timedelta
from urllib.parse import quote, urlencode

from mailsift.mail.harmless import UNSAFE
from mailsift.mail.message import Envelope
from mailsift.mail.quoting import new_and_quoted
from mailsift.mail.subjects import read_subject
from mailsift.web.language import translate

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_LATELY = timedelta(days=180)
_HUES, _GIST, _READ_FOR_GIST = 8, 140, 3000
_LETTER = re.compile(r"[^\W_]")


def day(seconds: int | None, *, with_year: bool = False) -> str:
    """The year is left out while there is no doubt of it."""
    if not seconds:
        return ""
    time = datetime.fromtimestamp(seconds)
    has_year = with_year or abs(datetime.now() - time) > _LATELY
    return month_and_day(time, "{day} {name} {year}" if has_year else "{day} {name}")


def month_and_day(time: datetime, template: str = "{day} {name}") -> str:
    name = _MONTHS[time.month - 1]
    return translate(template, day=time.day, month=time.month, name=name, year=str(time.year))


def when(seconds: int | None) -> str:
    time = datetime.fromtimestamp(seconds or 0)
    return f"{time:%H:%M}" if time.date() == datetime.now().date() else day(seconds)


def moment(seconds: int | str | None) -> str:
    """From seconds or ISO 8601."""
    if isinstance(seconds, str):
        seconds = int(datetime.fromisoformat(seconds).timestamp())
    if not seconds:
        return ""
    return f"{day(seconds, with_year=True)} {datetime.fromtimestamp(seconds):%H:%M}"


def size(length: int) -> str:
    return f"{length / 1e6:.1f} MB" if length >= 1e6 else f"{max(length / 1e3, 1):.0f} kB"


def share(part: float) -> str:
    """A share that is not quite none or all is not rounded to that."""
    if 0 < part < 0.001 or 0.999 < part < 1:
        return "<0.1%" if part < 0.5 else ">99.9%"
    return f"{part:.0%}" if part in (0, 1) or 0.1 <= part <= 0.99 else f"{part:.1%}"


def gist(text: str) -> str:
    """The start of what a message says itself."""
    return " ".join((new_and_quoted(text[:_READ_FOR_GIST])[0] or text)[:_GIST].split())


def initial(name: str) -> str:
    return found[0].upper()[0] if (found := _LETTER.search(name)) else "?"


def hue(address: str) -> int:
    return zlib.crc32(address.encode(errors="replace")) % _HUES


def reply_url(envelope: Envelope) -> str:
    """RFC 6068. Every part is encoded, so that mail cannot add a field of its own."""
    prefix = "" if read_subject(envelope.subject).is_reply else "Re: "
    fields = {"subject": prefix + envelope.subject, "In-Reply-To": envelope.message_id or ""}
    query = urlencode({k: UNSAFE.sub(" ", v) for k, v in fields.items() if v}, quote_via=quote)
    return f"mailto:{quote(UNSAFE.sub('', envelope.reply_to or envelope.sender), '@')}?{query}"
