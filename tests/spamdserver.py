"""`mailsift serve` as a process, and a bare client of its protocol."""

import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from imapserver import eventually


class Reply(NamedTuple):
    status: str
    headers: dict
    body: bytes

    @classmethod
    def of(cls, raw):
        head, _, body = raw.partition(b"\r\n\r\n")
        status, *lines = head.decode().splitlines() or [""]
        return cls(status, dict(line.split(": ", 1) for line in lines), body)

    @property
    def code(self):
        return int(self.status.split()[1])

    @property
    def is_spam(self):
        return {"True": True, "False": False}[self.headers["Spam"].split()[0]]

    @property
    def points(self):
        return float(self.headers["Spam"].split()[2])


def request(verb, message=b"", version="1.5", **headers):
    """A header that is None is left out."""
    headers = {"content_length": len(message), **headers}
    fields = {name.replace("_", "-").capitalize(): value for name, value in headers.items()}
    lines = "".join(f"{name}: {value}\r\n" for name, value in fields.items() if value is not None)
    return f"{verb} SPAMC/{version}\r\n{lines}\r\n".encode() + message


def read_all(connection):
    return b"".join(iter(lambda: connection.recv(1 << 16), b""))


class Spamd:
    def __init__(self, home, *options, prelude="", **how):
        self._scratch = tempfile.TemporaryDirectory()
        self._log, self._output = (Path(self._scratch.name) / name for name in ("log", "output"))
        place = [] if "--socket" in options else ["--port", "0"]
        main = f"{prelude}\nfrom mailsift.cli import main; main()"
        command = [sys.executable, "-c", main, "serve", "--home", home, "--workers", "2"]
        with self._log.open("wb") as log, self._output.open("wb") as output:
            self.process = subprocess.Popen(
                [*command, *place, *options],
                stdout=output,
                stderr=log,
                start_new_session=True,
                **how,
            )
        eventually(self._has_started)
        self.port = place and int(re.search(r" port (\d+)", self.log)[1])

    def _has_started(self):
        assert self.process.poll() is None, self.log
        return re.search("Listening on .*\n", self.log)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self._scratch.cleanup()

    @property
    def log(self):
        return self._log.read_text()

    @property
    def output(self):
        return self._output.read_text()

    def workers(self):
        """Their process ids, on Linux."""
        pid, found = self.process.pid, set()
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            with suppress(OSError):
                if b"spawn_main" in Path(f"/proc/{child}/cmdline").read_bytes():
                    found.add(int(child))
        return found

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=60)

    def exchange(self, data):
        with self.connect() as connection:
            connection.sendall(data)
            connection.shutdown(socket.SHUT_WR)
            return read_all(connection)

    def ask(self, verb, message=b"", **how):
        return Reply.of(self.exchange(request(verb, message, **how)))

    def tell(self, kind, message, **how):
        return self.ask("TELL", message, message_class=kind, set="local", **how)
