"""The mark that `filter` and `serve` leave on mail that they call spam."""

import re

# It stands among the reason codes, since a milter or Exim copies only some of our headers.
SPAM_MARK = "MAILSIFT_SPAM"

_MARKED_FIELD = re.compile(
    rf"(?m)^(?i:x-spam|x-mailsift)[^:\n]*+:(?:[^\n]|\n[ \t])*?\b{SPAM_MARK}\b".encode()
)


def is_marked_as_spam(head: bytes) -> bool:
    return SPAM_MARK.encode() in head and bool(_MARKED_FIELD.search(head))
