"""The listening socket, and the way into it."""

import logging
import os
import socket
import webbrowser
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Self

from waitress.server import create_server

from mailsift.desk.desk import Desk
from mailsift.errors import MailsiftError
from mailsift.web.app import create_app
from mailsift.web.guard import HOST, Keys

_THREADS = 8
_LARGEST_REQUEST = 1_000_000


class Site:
    def __init__(self, port: int) -> None:
        self._open = ExitStack()
        try:
            self._socket = self._open.enter_context(socket.create_server((HOST, port)))
        except OSError as error:
            why = os.strerror(error.errno) if error.errno else error
            raise MailsiftError(f"cannot listen on port {port}: {why}") from error
        self._keys = Keys(self._socket.getsockname()[1])
        self.url = self._keys.url

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    def open_browser(self) -> None:
        """Through a private file, since other users can read a browser's command line."""
        folder = self._open.enter_context(TemporaryDirectory(prefix="mailsift-"))
        page = Path(folder, "open.html")
        page.write_text(
            f'<!doctype html><meta http-equiv="refresh" content="0; url={self.url}">'
            f'<title>mailsift</title><a href="{self.url}">Open mailsift</a>'
        )
        Thread(target=webbrowser.open, args=(page.as_uri(),), daemon=True).start()

    def serve(self, desk: Desk) -> None:
        """Until an interrupt."""
        logging.getLogger("waitress").setLevel(logging.ERROR)
        create_server(
            create_app(desk, self._keys),
            sockets=[self._socket],
            url_prefix=self._keys.prefix,
            threads=_THREADS,
            max_request_body_size=_LARGEST_REQUEST,
            ident="mailsift",
        ).run()
