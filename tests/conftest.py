import json
import os
import shutil
import subprocess
import sys
import tempfile
import uuid
from contextlib import closing
from pathlib import Path

import pytest
from imapserver import Dovecot, Proxy
from imapuser import User, password_command
from mailmaker import Maildir
from stamps import learn_site

from mailsift import Reporter, Sifter


class Notices(Reporter, list):
    def notice(self, text):
        self.append(text)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test can reach the real home."""
    monkeypatch.setenv("MAILSIFT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("TZ", "UTC")
    return tmp_path / "home"


@pytest.fixture
def notices():
    return Notices()


@pytest.fixture
def sifter(home, notices):
    return Sifter(home, reporter=notices)


@pytest.fixture
def box(tmp_path):
    return Maildir(tmp_path / "我的 mail")


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A home that can call mail spam. It is shared: to change it, use `trained`."""
    return learn_site(tmp_path_factory.mktemp("site"))


@pytest.fixture
def trained(site, home):
    return shutil.copytree(site, home)


@pytest.fixture
def labels(sifter):
    """Learn the sources, and count the labels that are in use."""

    def learn_and_count(*sources, **options):
        sifter.learn(*sources, **options)
        return {label: count for label, count in sifter.status().labels.items() if count}

    return learn_and_count


@pytest.fixture
def cli():
    def run(*words, stdin=b"", status=0):
        command = [sys.executable, "-m", "mailsift", *words]
        done = subprocess.run(command, input=stdin, capture_output=True)
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert done.returncode == status, done.stderr
        if "--json" in words:
            done.records = [json.loads(line) for line in done.stdout.splitlines()]
        return done

    return run


@pytest.fixture(scope="session")
def program():
    def find(name):
        path = shutil.which(name) or shutil.which(name, path="/usr/sbin")
        if path is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
        return path

    return find


@pytest.fixture(scope="session")
def dovecot_server(program):
    # Not under tmp_path: Dovecot runs unprivileged, and could not reach it.
    with tempfile.TemporaryDirectory() as root:
        server = Dovecot(program, Path(root))
        yield server
        server.stop()


@pytest.fixture
def proxy(dovecot_server):
    with closing(Proxy(dovecot_server.port)) as proxy:
        yield proxy


@pytest.fixture
def user(dovecot_server):
    user = User(dovecot_server, f"{uuid.uuid4().hex}@example.com")
    yield user
    user.client.shutdown()


@pytest.fixture
def account(sifter, user, proxy, tmp_path):
    """The account `work`, reached through the proxy."""
    address = f"imap://{user.fill().name}@127.0.0.1:{proxy.port}"
    sifter.add_account("work", address, password_command=password_command(tmp_path))
    return address
