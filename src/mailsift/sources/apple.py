"""Apple Mail's folders, and its .emlx files: a byte count, the message and a property list."""

import base64
import os
import quopri
import re
from pathlib import Path, PurePath
from typing import NamedTuple, TypeVar

from mailsift.mail import limits
from mailsift.mail.mime import Part, mime_tree
from mailsift.sources.folder import Flags

AnyPath = TypeVar("AnyPath", bound=PurePath)

SUFFIX = ".emlx"
FOLDER_SUFFIXES = (".mbox", ".imapmbox")
# Signatures and attachments that would pass for mail.
LEFTOVER = r"MailData|.*\.(?:emlxpart|mailsignature)"
BYTE_COUNT = re.compile(rb"(\d{1,12})[ \t]*\r?\n")

_STORE = re.compile(r"Messages|Attachments|[0-9A-F]{8}(?:-[0-9A-F]{4}){3}-[0-9A-F]{12}")
_INSIDE_FOLDER = re.compile(
    r"(.*\.(?:imap)?mbox)(?:/[0-9A-F-]{36}(?:/Data(?:/\d)*)?)?(?:/Messages)?"
)
_PROPERTY_LIST = re.compile(rb"<\?xml[^<>]*>\s*(?:<!DOCTYPE plist|<plist)")
_NUMBER = re.compile(rb"<key>(flags|date-received)</key>\s*<(?:integer|real)>(\d{1,20})")
_PROPERTY_LIST_BYTES = 16_384
_FLAGS = {0x2: Flags.DELETED, 0x4: Flags.ANSWERED, 0x10: Flags.FLAGGED, 0x100: Flags.ANSWERED}
_READ = 0x1
_DETACHED = re.compile(rb"(?m)^X-Apple-Content-Length:.*\n((?:.+\n){0,20})\n")


class Summary(NamedTuple):
    length: int  # of the message; unlike the file's size, a new flag does not change it
    flags: Flags
    received: int | None


def is_store(directory: Path) -> bool:
    """Whether a directory holds its parent's messages, and is no subfolder."""
    return directory.parent.suffix in FOLDER_SUFFIXES and bool(_STORE.fullmatch(directory.name))


def folder_around(directory: AnyPath) -> AnyPath | None:
    """The folder to whose store a directory belongs."""
    inside = _INSIDE_FOLDER.fullmatch(directory.as_posix())
    return type(directory)(inside[1]) if inside and inside[1] != inside[0] else None


def names_in(store: Path, folder: Path) -> list[str]:
    """The paths of a store's messages, from the folder."""
    names: list[str] = []
    for directory, below, files in os.walk(store, onerror=_fail):
        below[:] = [name for name in below if name != "Attachments"]
        if os.path.basename(directory) == "Messages":
            start = os.path.relpath(directory, folder)
            names += [os.path.join(start, f) for f in files if f.endswith(SUFFIX) and f[0] != "."]
    return names


def _fail(error: OSError) -> None:
    raise error


def summary_of(path: str) -> Summary:
    with open(path, "rb") as file:
        count = BYTE_COUNT.match(file.readline(100))
        file.seek(max(os.fstat(file.fileno()).st_size - _PROPERTY_LIST_BYTES, 0))
        return Summary(int(count[1]) if count else 0, *_status(file.read()))


def _status(tail: bytes) -> tuple[Flags, int | None]:
    numbers = dict(_NUMBER.findall(tail, _property_list_start(tail)))
    received = int(numbers.get(b"date-received", 0)) or None
    if b"flags" not in numbers:
        return Flags.NONE, received
    bits = int(numbers[b"flags"])
    flags = Flags(sum({flag for bit, flag in _FLAGS.items() if bits & bit}))
    return flags | (Flags.SEEN if bits & _READ else Flags.UNREAD), received


def _property_list_start(data: bytes) -> int:
    start = data.rfind(b"<?xml")
    is_last = data[-100:].rstrip().endswith(b"</plist>")
    return start if start >= 0 and is_last and _PROPERTY_LIST.match(data, start) else len(data)


def message_in(data: bytes) -> bytes:
    """The count is not used: it is sometimes too large, and new line ends would make it wrong."""
    return data[data.find(b"\n") + 1 : _property_list_start(data)]


def with_attachments(message: bytes, path: Path) -> bytes:
    """Put back what `N.partial.emlx` keeps in `Attachments/N/PART/`, where that is still there."""
    parts = _detached_parts(mime_tree(message), "")
    if len(parts) != len(_DETACHED.findall(message)):
        return message
    directory = path.parent.parent / "Attachments" / path.name.partition(".")[0]
    files = [next((directory / number).glob("[!.]*"), None) for number, _ in parts]
    limits.check_size(sum(file.stat().st_size for file in files if file))
    remaining = zip(files, parts, strict=True)

    def restored(header: re.Match[bytes]) -> bytes:
        file, (_, encoding) = next(remaining)
        if not file or not file.is_file():
            return header[0]
        return header[1] + b"\n" + _encoded(file.read_bytes(), encoding)

    return _DETACHED.sub(restored, message)


def _detached_parts(part: Part, number: str) -> list[tuple[str, str]]:
    """Each one's number, as IMAP counts, and its transfer encoding."""
    if "x-apple-content-length" in part.fields:
        return [(number or "1", part.field("content-transfer-encoding").lower())]
    found = []
    for place, child in enumerate(part.children, 1):
        is_numbered = part.kind.startswith("multipart/") or not child.children
        found += _detached_parts(child, f"{number}.{place}".lstrip(".") if is_numbered else number)
    return found


def _encoded(data: bytes, encoding: str) -> bytes:
    if "base64" in encoding:
        return base64.encodebytes(data)
    return quopri.encodestring(data) if "quoted-printable" in encoding else data
