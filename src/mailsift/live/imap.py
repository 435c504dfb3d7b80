"""Changes to an IMAP account. Nothing is expunged but by its own UID."""

import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from threading import Event
from typing import Any

from imapclient import DELETED, FLAGGED, IMAPClient

from mailsift.errors import AccountError
from mailsift.imap.folder import (
    IMPORTANT_KEYWORD,
    SORTED_KEYWORD,
    STAR_KEYWORD,
    fingerprint,
    flags_of,
)
from mailsift.imap.server import GMAIL_LABEL, Server
from mailsift.learning.opening import account_folders
from mailsift.live.mailbox import PROTECTED, Arrived, Locations, Mark
from mailsift.sources.folder import Folder
from mailsift.store.ledger import Ledger

_POLL_SECONDS = 2
_GLANCE_SECONDS = 0.5


class ImapMailbox:
    def __init__(self, server: Server, ledger: Ledger) -> None:
        self._server, self._ledger, self.name = server, ledger, server.account.name

    def folders(self) -> Sequence[Folder]:
        return account_folders(self._server, self._ledger)

    def read(self, folder: str, key: str, location: str) -> bytes:
        uids = _uids([key], self._server.select(self._named(folder)))
        with self._server.talking(f"read {self._named(folder)}") as client:
            replies = client.fetch(uids, ["BODY.PEEK[]"])
        if not (raw := next((replies.get(uid, {}).get(b"BODY[]") for uid in uids), None)):
            raise FileNotFoundError(location)
        return bytes(raw)

    def move(self, folder: str, copies: Collection[str], target: str) -> Arrived:
        with self._moving(folder, copies, target) as (client, uids):
            if self._keeps(folder, SORTED_KEYWORD):
                client.remove_flags(uids, [SORTED_KEYWORD], silent=True)
            self._transfer(client, uids, target)
        return {}

    def send_to_junk(self, folder: str, copies: Locations, junk: str) -> None:
        with self._moving(folder, copies, junk) as (client, uids):
            replies = client.fetch(uids, ["FLAGS"])
            uids = [
                uid for uid, reply in replies.items() if not flags_of(reply[b"FLAGS"]) & PROTECTED
            ]
            # By this, any home can tell our move from the user's.
            if self._keeps(folder, SORTED_KEYWORD):
                client.add_flags(uids, [SORTED_KEYWORD], silent=True)
            self._transfer(client, uids, junk)

    def bring_back(self, junk: str, copies: Mapping[str, tuple[str, str]], folder: str) -> Arrived:
        return self.move(junk, copies, folder)

    @contextmanager
    def _moving(
        self, folder: str, keys: Collection[str], target: str
    ) -> Iterator[tuple[IMAPClient, list[int]]]:
        with self._changing(folder, keys, f"move mail to {self._named(target)}") as opened:
            if not self._keeps(folder, DELETED):
                raise AccountError(f"{self.name}: {self._named(folder)} is read-only")
            yield opened

    def _transfer(self, client: IMAPClient, uids: list[int], target: str) -> None:
        if uids:
            (client.move if client.has_capability("MOVE") else client.copy)(
                uids, self._named(target)
            )

    def remove(self, folder: str, keys: Collection[str]) -> bool:
        with self._changing(folder, keys, "remove mail that was copied") as (client, uids):
            client.add_flags(uids, [DELETED], silent=True)
            if uids and client.has_capability("UIDPLUS"):
                client.uid_expunge(uids)
            return bool(client.has_capability("UIDPLUS"))

    def restore(self, folder: str, keys: Collection[str]) -> None:
        with self._changing(folder, keys, "restore flags") as (client, uids):
            kept = [flag for flag in (SORTED_KEYWORD, DELETED) if self._keeps(folder, flag)]
            client.remove_flags(uids if kept else [], kept, silent=True)

    def can_mark(self, folder: str) -> bool:
        self._server.select(self._named(folder), writable=True)
        return self._server.is_gmail or self._keeps(folder, IMPORTANT_KEYWORD)

    def mark(self, folder: str, copies: Locations, mark: Mark, *, on: bool) -> None:
        with self._changing(folder, copies, "mark mail") as (client, uids):
            if mark is Mark.IMPORTANT and self._server.is_gmail:
                change = client.add_gmail_labels if on else client.remove_gmail_labels
                change(uids, [GMAIL_LABEL], silent=True)
            else:
                star = [FLAGGED, *[STAR_KEYWORD] * self._keeps(folder, STAR_KEYWORD)]
                flags = star if mark is Mark.STAR else [IMPORTANT_KEYWORD]
                (client.add_flags if on else client.remove_flags)(uids, flags, silent=True)

    def fingerprint(self) -> object:
        return fingerprint(self._server.select("INBOX"))

    def wait(self, seen: object, seconds: float, stop: Event) -> None:
        # By the wall clock, which goes on while the machine sleeps.
        end = time.time() + seconds
        while not stop.is_set() and 0 < end - time.time() <= seconds:
            if self.fingerprint() != seen:
                return
            if not self._server.offers("IDLE"):
                stop.wait(_POLL_SECONDS)
                continue
            with self._server.talking("wait for mail") as client:
                client.idle()
                while not stop.is_set() and 0 < end - time.time() <= seconds:
                    started = time.monotonic()
                    news = client.idle_check(_GLANCE_SECONDS)
                    # A connection that has been closed returns early, with nothing.
                    if news or time.monotonic() - started < _GLANCE_SECONDS / 2:
                        break
                client.idle_done()

    def close(self) -> None:
        self._server.close()

    @contextmanager
    def _changing(
        self, folder: str, keys: Collection[str], doing: str
    ) -> Iterator[tuple[IMAPClient, list[int]]]:
        uids = _uids(keys, self._server.select(self._named(folder), writable=True))
        with self._server.talking(doing) as client:
            yield client, uids

    def _keeps(self, folder: str, flag: bytes) -> bool:
        kept = self._server.selected(self._named(folder)).get(b"PERMANENTFLAGS")
        if kept is None:
            return True
        names = {name.lower() for name in kept}
        return flag.lower() in names or (b"\\*" in names and not flag.startswith(b"\\"))

    def _named(self, path: str) -> str:
        return path.removeprefix(f"{self.name}:")


def _uids(keys: Collection[str], state: Mapping[bytes, Any]) -> list[int]:
    """Under another UIDVALIDITY, the same UIDs would be other mail."""
    validity = state[b"UIDVALIDITY"]
    return [int(key.partition("/")[2]) for key in keys if key.startswith(f"{validity}/")]
