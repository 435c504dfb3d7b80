"""Changes to a Maildir. Each is one rename, which keeps a file's bytes and times."""

import os
import re
import time
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Event

from mailsift.errors import SourceError, UsageError, cause
from mailsift.live.keywords import keyword_letters, letter_for
from mailsift.live.mailbox import Arrived, Locations, Mark, poll
from mailsift.reporting import Reporter
from mailsift.sources.discovery import find_folders
from mailsift.sources.folder import Folder
from mailsift.sources.maildir import DELIVERY_TIME, INFO, Maildir, is_maildir, part_statuses
from mailsift.sources.roles import Role

_TICK_NANOSECONDS = 10**9
_NAME = re.compile(rf"(?s)(?P<base>.*?)(?:{INFO.pattern})?")
_SIZES = re.compile(r",[SW]=\d+")
_SEPARATOR = ";" if os.name == "nt" else ":"
_IMPORTANT = "$Important"


class MaildirMailbox:
    def __init__(self, path: str, reporter: Reporter) -> None:
        self.name, self._reporter = str(Path(path).expanduser().resolve()), reporter
        self._inbox = self.name

    def folders(self) -> Sequence[Folder]:
        """The shallowest first, so that .Old.Inbox is not taken for the Inbox."""
        folders = sorted(find_folders([self.name], self._reporter.notice), key=_depth)
        inboxes = [folder for folder in folders if folder.role is Role.INBOX]
        if not inboxes or not (isinstance(inboxes[0], Maildir) and inboxes[0].is_whole):
            raise UsageError(
                f"{self.name} is not a Maildir with an Inbox. mailsift moves mail only there and "
                "in accounts: an mbox would have to be rewritten, which can lose mail"
            )
        if len(inboxes) > 1 and _depth(inboxes[1]) == _depth(inboxes[0]):
            raise UsageError(
                f"{self.name} holds several Inboxes, and mail must not move between accounts: "
                f"name each by itself, such as {os.path.dirname(inboxes[0].path)}"
            )
        self._inbox = inboxes[0].path
        return folders

    def read(self, folder: str, key: str, location: str) -> bytes:
        [copy] = Maildir(folder, Role.OTHER, only=[location]).copies()
        return copy.read()

    def move(self, folder: str, copies: Locations, target: str) -> Arrived:
        if not is_maildir(Path(target)):
            raise SourceError(f"cannot move mail to {target}: it is not a Maildir")
        # Each folder numbers its keywords for itself.
        theirs = {name: letter for letter, name in keyword_letters(target).items()}
        ours = {letter: theirs.get(name, "") for letter, name in keyword_letters(folder).items()}
        paths = {
            key: _move(
                path, target, "".join(ours.get(c, "") for c in _letters(path) if c.islower())
            )
            for key, path in copies.items()
        }
        return _arrived(target, paths)

    def send_to_junk(self, folder: str, copies: Locations, junk: str) -> None:
        self.move(folder, copies, junk)

    def bring_back(self, junk: str, copies: Mapping[str, tuple[str, str]], folder: str) -> Arrived:
        paths = {
            key: _move(path, folder, "".join(filter(str.islower, _letters(original))))
            for key, (path, original) in copies.items()
        }
        return _arrived(folder, paths)

    def can_mark(self, folder: str) -> bool:
        return letter_for(folder, _IMPORTANT) is not None

    def mark(self, folder: str, copies: Locations, mark: Mark, *, on: bool) -> None:
        letter = "F" if mark is Mark.STAR else letter_for(folder, _IMPORTANT) or ""
        for path in copies.values():
            letters = {*_letters(path), letter} if on else set(_letters(path)) - {letter}
            name = _parts(path)
            info = f"{name['separator'] or _SEPARATOR}2,{''.join(sorted(letters))}"
            # Only in cur may a name have flags. Without S it is still unread.
            _rename(path, os.path.join(folder, "cur", name["base"] + info))

    def wait(self, seen: object, seconds: float, stop: Event) -> None:
        poll(self, seen, seconds, stop)

    def close(self) -> None:
        pass

    def fingerprint(self) -> object:
        times = [part.st_mtime_ns for part in part_statuses(self._inbox)]
        # A delivery within the same tick of the file system's clock would not show.
        return times, time.time_ns() - max(times, default=0) > _TICK_NANOSECONDS


def _depth(folder: Folder) -> tuple[int, int]:
    path = Path(folder.path)
    return len(path.parts), path.name.strip(".").count(".")


def _parts(path: str) -> re.Match[str]:
    name = _NAME.fullmatch(os.path.basename(path))
    assert name
    return name


def _letters(path: str) -> str:
    return _parts(path)["letters"] or ""


def _move(path: str, folder: str, keywords: str) -> str:
    """Under a new name: mbsync would take the old one's ,U= for a UID of the new folder."""
    name = _parts(path)
    came = DELIVERY_TIME.match(name["base"])
    base = f"{came[0] if came else 'moved'}.{uuid.uuid4().hex}.mailsift"
    letters = "".join(sorted([*filter(str.isupper, _letters(path)), *keywords]))
    info = f"{name['separator']}2,{letters}" if name["separator"] else ""
    part = os.path.basename(os.path.dirname(path))
    new = os.path.join(folder, part, base + "".join(_SIZES.findall(name["base"])) + info)
    _rename(path, new)
    return new


def _arrived(folder: str, paths: Locations) -> Arrived:
    there = {key: path for key, path in paths.items() if os.path.lexists(path)}
    copies = Maildir(folder, Role.OTHER, only=list(there.values())).copies()
    return dict(zip(there, copies, strict=True))


def _rename(path: str, new: str) -> None:
    try:
        with suppress(FileExistsError):
            os.mkdir(os.path.dirname(new), 0o700)
        if not os.path.lexists(new):
            with suppress(FileNotFoundError):  # the user has just changed its flags, or moved it
                os.rename(path, new)
    except OSError as error:
        raise SourceError(
            f"cannot move {path} to {os.path.dirname(new)}: {cause(error)}"
        ) from error
