"""The mark that `filter` and `serve` leave on mail that they call spam."""

import re

# It stands among the reason codes, since a milter or Exim copies only some of our headers.
SPAM_MARK = "MAILSIFT_SPAM"

_FIELD = re.compile(rb"(?mi)^(x-(?:spam|mailsift)[^:\n]*+):((?:[^\n]++|\n[ \t])*+)")
_MARK = re.compile(rf"\b{SPAM_MARK}\b".encode())
_OWN, _STATUS = b"x-mailsift-verdict", b"x-spam-status"


def is_marked_as_spam(head: bytes) -> bool:
    """Spam could carry the mark so as not to be learnt, but not in the fields that we replace."""
    if SPAM_MARK.encode() not in head:
        return False
    fields = [(name.lower(), value) for name, value in _FIELD.findall(head)]
    topmost = dict(reversed(fields))  # one below ours was hidden from us, as by a bare CR
    if _OWN in topmost:
        fields = [(name, value) for name, value in topmost.items() if name in (_OWN, _STATUS)]
    return any(_MARK.search(value) for _, value in fields)
