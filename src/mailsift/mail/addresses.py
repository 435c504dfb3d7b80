"""Addresses and Message-IDs in header values.

`email.utils.getaddresses` gives up on forms that mailers really send, such as
`Doe, Jane <jane@example.com>` and `a@example.com; b@example.com`.
"""

import re
from functools import lru_cache

from mailsift.mail.headers import decode_words

_QUOTED = r'"(?:\\.|[^"\\]){0,200}+"'  # bounded, or unclosed quotes would take quadratic time
_MAILBOX = re.compile(rf"(?:{_QUOTED}|\([^()]*+\)|<[^<>]*+>|=\?[^?\s]*+\?.\?[^?]*+\?=|[^,;])++")
_NAME_OR_COMMENT = re.compile(rf"{_QUOTED}(?!@)|\([^()]*+\)")
_BRACKETED = re.compile(r"<([^<>]*+)>")
_ADDRESS = re.compile(r'(?<![^\s<>(),;:"])(?:"[^"]{1,64}"|[^\s<>(),;:"@]++)@[^\s<>(),;:"@\']++')
_ESCAPED = re.compile(r"\\(.)")
_MESSAGE_ID = re.compile(r"<[^<>]{1,500}>")


def addresses(value: str) -> list[str]:
    """Every address in a list, in lower case."""
    return [address for mailbox in _MAILBOX.findall(value) if (address := _address(mailbox))]


def _address(mailbox: str) -> str:
    # A name may imitate an address, so names and comments go first and brackets win.
    bare = _NAME_OR_COMMENT.sub(" ", mailbox)
    bracketed = _BRACKETED.findall(bare)
    found = _ADDRESS.search(bracketed[-1] if bracketed else bare)
    return found[0].lstrip("'").lower() if found else ""


@lru_cache(maxsize=1024)  # senders recur
def name_and_address(value: str) -> tuple[str, str]:
    """The first mailbox of a From value. Either half may be empty."""
    # Some mailers encode the whole value, brackets included.
    for text in (value, decode_words(value)):
        for mailbox in _MAILBOX.finditer(text):
            if address := _address(mailbox[0]):
                return _name(text[: mailbox.end()], address), address
    return _name(value, ""), ""


def _name(text: str, address: str) -> str:
    before, bracket, after = text.rpartition("<")
    if bracket:
        name = before.strip() or after.partition(">")[2] or ("" if address else after.strip(">"))
    else:
        name = text.partition("(")[2].rpartition(")")[0] if address else text
    name = decode_words(_ESCAPED.sub(r"\1", name) if "\\" in name else name).strip("\"' ")
    return name[1:-1] if name.startswith("(") and name.endswith(")") else name


def untagged(address: str) -> str:
    """`ann+shop@example.com` is `ann@example.com`."""
    local, at, domain = address.rpartition("@")
    return (local.partition("+")[0] or local) + at + domain


def message_ids(value: str) -> list[str]:
    """Message-IDs with their angle brackets, which some mailers leave out."""
    if found := _MESSAGE_ID.findall(value):
        return [message_id.replace(" ", "") for message_id in found]
    return [f"<{value}>"] if value and " " not in value and "<" not in value else []
