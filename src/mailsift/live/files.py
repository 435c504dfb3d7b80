"""Mail in files that we only read, such as an mbox."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from threading import Event

from mailsift.live.mailbox import poll
from mailsift.reporting import Reporter
from mailsift.sources.discovery import find_folders
from mailsift.sources.folder import Folder
from mailsift.sources.maildir import PARTS


class FileMailbox:
    def __init__(self, path: Path, reporter: Reporter) -> None:
        self.name, self._reporter = str(path.resolve()), reporter
        self._paths = [self.name]

    def folders(self) -> Sequence[Folder]:
        folders = find_folders([self.name], self._reporter.notice)
        self._paths = [self.name, *(folder.path for folder in folders)]
        return folders

    def read(self, folder: str, key: str, location: str) -> bytes:
        copies = (copy for f in self.folders() if f.path == folder for copy in f.copies())
        if found := next((copy for copy in copies if copy.key == key), None):
            return found.read()
        raise FileNotFoundError(location)

    def fingerprint(self) -> object:
        times = []
        for path in self._paths:
            for place in (path, *(os.path.join(path, part) for part in PARTS)):
                with suppress(OSError):
                    times.append(os.stat(place).st_mtime_ns)
        return times

    def wait(self, seen: object, seconds: float, stop: Event) -> None:
        poll(self, seen, seconds, stop)

    def close(self) -> None:
        pass
