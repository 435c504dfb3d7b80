"""Outlook's file for a whole mailbox, .pst or .ost."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from mailsift.errors import NotMailError
from mailsift.mail.dates import seconds
from mailsift.sources.folder import Copy, Flags
from mailsift.sources.opening import UnreadableError, file_stamp
from mailsift.sources.outlook.properties import Attachment, Item, Properties, Tag
from mailsift.sources.roles import Role, role_of

MARK = b"!BDN"

_MAIL_FOLDERS = ("IPF.Note", "IPF.Imap")
# The low bits of an identifier. A search folder shows the messages of others.
_TYPE_BITS, _SEARCH_FOLDER = 0x1F, 0x3


@dataclass
class PstFolder:
    path: str
    role: Role
    _folder: Any
    _file_stamp: str
    is_whole = True

    def stamp(self) -> str:
        return f"{self._file_stamp}/{self.role}"

    def copies(self) -> Iterator[Copy]:
        for index in range(self._folder.number_of_sub_messages):
            location, read = f"{self.path}:{index + 1}", partial(self._read, index)
            try:
                message = self._folder.get_sub_message(index)
                own = _properties(message)
                key, flags, filed = _key(message, own), own.flags, own.time(Tag.DELIVERY_TIME)
                if not own.is_mail:
                    continue
            except OSError:  # reading this copy reports it
                key, flags, filed = f"damaged/{index}", Flags.NONE, None
            yield Copy(key, location, self.role, flags, seconds(filed), read)

    def _read(self, index: int) -> bytes:
        from mailsift.sources.outlook.composing import composed  # late: most mail is not Outlook's

        try:
            return composed(_item(self._folder.get_sub_message(index)))
        except OSError as error:
            raise NotMailError(f"it is damaged ({_first_cause(error)})") from error


def folders_in(path: str) -> list[PstFolder]:
    try:
        import pypff
    except ImportError:
        raise UnreadableError(
            "Outlook's .pst and .ost need the `pst` extra: pip install '.[pst]' in the clone"
        ) from None
    file, stamp = pypff.file(), file_stamp(path)
    try:
        file.open(path)
        return [
            PstFolder(os.path.join(path, *names), role_of(names), folder, stamp)
            for names, folder in _mail_folders(file.root_folder)
        ]
    except OSError as error:
        raise UnreadableError(f"it is damaged or in use ({_first_cause(error)})") from error


def _mail_folders(root: Any) -> Iterator[tuple[list[str], Any]]:
    pending: list[tuple[list[str], Any]] = [([], root)] if root is not None else []
    visited = set()  # a damaged tree can loop
    while pending:
        names, folder = pending.pop()
        if folder.identifier & _TYPE_BITS == _SEARCH_FOLDER or folder.identifier in visited:
            continue
        visited.add(folder.identifier)
        kind = _properties(folder).text(Tag.CONTAINER_CLASS)
        if kind.startswith(_MAIL_FOLDERS) or (not kind and folder.number_of_sub_messages):
            yield names, folder
        pending += reversed([([*names, _name(child)], child) for child in folder.sub_folders])


def _name(folder: Any) -> str:
    name = _properties(folder).text(Tag.DISPLAY_NAME).translate(str.maketrans("/\\:\0", "____"))
    return name or str(folder.identifier)


def _key(message: Any, own: Properties) -> str:
    """A new export under the same name gives its numbers to other messages."""
    fields = b"/".join(map(own.data, (Tag.MESSAGE_ID, Tag.SUBJECT, Tag.SUBMIT_TIME)))
    return f"{message.identifier}/{hashlib.sha256(fields).hexdigest()[:12]}"


def _item(message: Any) -> Item:
    own, table = _properties(message), message.recipients
    recipients = [_row(row, own) for row in table.record_sets] if table is not None else []
    return Item(own, recipients, [Attachment(_properties(a, own)) for a in message.attachments])


def _properties(holder: Any, owner: Properties | None = None) -> Properties:
    return _row(holder.get_record_set(0), owner) if holder.number_of_record_sets else _NOTHING


def _row(row: Any, owner: Properties | None) -> Properties:
    entries = {entry.entry_type: entry for entry in row.entries}

    def find(tag: int) -> tuple[int, bytes] | None:
        return (entries[tag].value_type, entries[tag].data or b"") if tag in entries else None

    return Properties(find, owner)


_NOTHING = Properties(lambda _: None)


def _first_cause(error: OSError) -> str:
    """The library's errors list every function on the way."""
    return str(error).partition(": ")[2].partition(".")[0] or str(error)
