"""Put a stamp into a message's header, and leave every other byte as it came."""

import re

from mailsift.delivery.stamps import Stamp, own_fields, spamassassin_fields
from mailsift.errors import NotMailError
from mailsift.mail.charsets import UTF_16_MARKS
from mailsift.mail.marks import SPAM_MARK

# After any `From ` line, and whatever else the parser passes over.
_FIRST_FIELD = re.compile(rb"(?m)^(?:\xef\xbb\xbf|[ \t])*+(?=[!-9;-~]++[ \t]*+:)")
_REST_OF_FIELD = rb"[ \t]*+:[^\n]*+(?:\n[ \t][^\n]*+)*+\n?"
_OWN_NAMES = rb"x-mailsift-(?:verdict|priority)"
_OWN = re.compile(rb"(?mi)^" + _OWN_NAMES + _REST_OF_FIELD)
_ALL = re.compile(rb"(?mi)^(?:x-spam-(?:flag|status|level)|%s)%s" % (_OWN_NAMES, _REST_OF_FIELD))


def stamped(raw: bytes, stamp: Stamp, *, is_trial: bool = False) -> bytes:
    """A trial leaves another filter's fields in charge, so no rule acts on our verdict."""
    if is_trial:
        stamp = stamp._replace(codes=tuple(code for code in stamp.codes if code != SPAM_MARK))
    lines = own_fields(stamp) + ([] if is_trial else spamassassin_fields(stamp))
    start, end, line_end = _header_in(raw)
    added = b"".join(line.encode("ascii") + line_end for line in lines)
    kept = (_OWN if is_trial else _ALL).sub(b"", raw[start:end])
    return b"".join([raw[:start], added, kept, memoryview(raw)[end:]])


def _header_in(raw: bytes) -> tuple[int, int, bytes]:
    """Where its fields start and end, and how their lines end."""
    first = None if raw.startswith(UTF_16_MARKS) else _FIRST_FIELD.search(raw)
    if first is None or (b"\n" not in raw and b"\r" in raw):
        raise NotMailError("its header is not made of lines that a mail server would read")
    start = first.end()
    line = raw[start : raw.find(b"\n", start) + 1]
    line_end = line[len(line.rstrip(b"\r\n")) :][-3:] or b"\n"
    gap = re.compile(rb"\n(?:\r?\n|%s)" % line_end).search(raw, start)
    return start, gap.start() + 1 if gap else len(raw), line_end
