"""A message's id. The ledger is keyed on it, so a change here needs a migration."""

import hashlib

from mailsift.mail.headers import MAX_VALUE_CHARACTERS, original_bytes
from mailsift.mail.mime import Part

# The author writes these; a move, a client or a filter leaves them alone.
_FIELDS = ("message-id", "from", "to", "date", "subject")
# Folding, line ends and mbox quoting change nothing but these.
_IGNORED = b" \t\n>"
# Only the start of the body counts, so that a partial fetch has the id of the whole.
_BODY_WINDOW = 16_384
_BODY_BYTES = 4096


def identity(root: Part) -> str:
    values = [root.fields.get(name, ("",))[0][:MAX_VALUE_CHARACTERS] for name in _FIELDS]
    fields = [original_bytes(value).translate(None, _IGNORED) for value in values]
    start = bytes(root.content[:_BODY_WINDOW]).translate(None, _IGNORED)[:_BODY_BYTES]
    return hashlib.sha256(b"\n".join([*fields, start])).hexdigest()[:32]
