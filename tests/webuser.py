"""A running `mailsift web`, and a user of it who has no browser."""

import html
import re
import subprocess
import sys
import tempfile
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

from imapserver import eventually

from mailsift.mail.parse import parse


def id_of(raw):
    return parse(raw).id


def words_of(page):
    main = page.partition("<main")[2].partition(">")[2].partition("<dialog")[0]
    return " ".join(html.unescape(re.sub(r"</?(mark|bdi)[^>]*>|(<[^>]*>)", _gap, main)).split())


def _gap(tag):
    return " " if tag[2] else ""


class Served:
    def __init__(self, *words):
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        command = [sys.executable, "-m", "mailsift", *words, "--no-browser"]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=self._errors)
        self.url = self.process.stdout.readline().decode().strip()
        address = urlsplit(self.url)
        self.port, self.root, self.cookie = address.port, address.path, ""
        self.base = self.url.partition("?")[0]
        self.welcome = self.ask(f"?{address.query}")
        self.cookie = self.welcome.headers["Set-Cookie"].partition(";")[0]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        assert "Traceback" not in self.errors, self.errors

    def stop(self):
        if not self._errors.closed:
            self.process.terminate()
            self.rest_of_output = self.process.communicate(timeout=30)[0]
            with self._errors:
                self._errors.seek(0)
                self.errors = self._errors.read().decode()

    def ask(self, path="", form=None, **headers):
        """A path that starts with a slash is taken as it is."""
        headers = {
            "Cookie": self.cookie,
            "Content-Type": "application/x-www-form-urlencoded",
            **{name.replace("_", "-").title(): value for name, value in headers.items()},
        }
        method, body = ("GET", None) if form is None else ("POST", urlencode(form, doseq=True))
        connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            connection.request(method, path if path[:1] == "/" else self.root + path, body, headers)
            response = connection.getresponse()
            response.data = response.read()
        finally:
            connection.close()
        response.text = response.data.decode(errors="replace")
        return response

    def read(self, path="", **headers):
        return words_of(self.ask(path, **headers).text)

    def post(self, path, **form):
        """The words of the page that it leads to."""
        response = self.ask(path, form)
        assert response.status == 303, words_of(response.text)
        return self.read(response.headers["Location"])

    def shows(self, words, path=""):
        return eventually(lambda: words in (page := self.read(path)) and page, 60)

    def ready(self):
        """All is listed, surveyed and indexed."""
        eventually(lambda: not re.search("Learning from|being indexed", self.read("search")), 60)
        return self

    def ids(self, path):
        return list(dict.fromkeys(re.findall(r'/message/(\w{32})"', self.ask(path).text)))

    def search(self, query):
        return self.ids(f"search?{urlencode({'q': query})}")
