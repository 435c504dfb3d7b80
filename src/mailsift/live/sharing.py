"""A mailbox as the home sees it, whichever process asks."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from filelock import FileLock, Timeout

from mailsift.errors import BusyError
from mailsift.learning.syncing import take_named_role
from mailsift.live.mailbox import Mailbox
from mailsift.sources.folder import Copy, Folder
from mailsift.sources.roles import Role, role_of
from mailsift.store.home import LOCKS_DIRECTORY
from mailsift.store.ledger import Ledger

_PATIENCE_SECONDS = 60


@contextmanager
def alone(ledger: Ledger, mailbox: Mailbox) -> Iterator[None]:
    """Or one process would call off the moves that another is making."""
    name = hashlib.sha256(mailbox.name.encode(errors="replace")).hexdigest()[:16]
    (ledger.home / LOCKS_DIRECTORY).mkdir(mode=0o700, exist_ok=True)
    try:
        with FileLock(ledger.home / LOCKS_DIRECTORY / name, _PATIENCE_SECONDS, 0o600):
            yield
    except Timeout:
        raise BusyError(f"another mailsift is sorting {mailbox.name}; try again") from None


def named_folders(ledger: Ledger, mailbox: Mailbox) -> list[Folder]:
    """With the roles that the user gave them. Where they have named a Junk folder, it is first."""
    folders = mailbox.folders()
    records = {record.path: record for record in ledger.places.folders()}
    for folder in folders:
        take_named_role(folder, records.get(folder.path))
    named_junk = {path for path, record in records.items() if record.role is Role.JUNK}
    return sorted(folders, key=lambda folder: folder.path not in named_junk)


@dataclass
class _Remembered:
    path: str
    role: Role
    is_whole = False

    def stamp(self) -> None:
        return None

    def copies(self) -> list[Copy]:
        return []


def remembered_folders(ledger: Ledger, mailbox: Mailbox) -> list[Folder]:
    """As the ledger last saw them, for when the mailbox cannot be reached."""
    inside = mailbox.name + (os.sep if os.path.isabs(mailbox.name) else ":")
    folders: list[Folder] = []
    for record in ledger.places.folders():
        if (record.path == mailbox.name or record.path.startswith(inside)) and not record.missing:
            usual = max(
                (counts := ledger.places.role_counts(record)), key=counts.__getitem__, default=None
            )
            role = Role(usual) if usual else role_of([record.path.removeprefix(inside)])
            folders.append(_Remembered(record.path, record.role or role))
    return folders
