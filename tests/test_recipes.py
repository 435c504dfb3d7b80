"""The recipes in the docs, with the real programs."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from email import message_from_bytes
from email.utils import formatdate
from pathlib import Path

import pytest
from imapserver import Dovecot, eventually, free_port
from imapuser import password_command
from mailmaker import ME, Maildir, good, mail, spam
from mailservers import MAILSIFT, RECIPES, exim, postfix, recipe, running
from spamdserver import Spamd

from mailsift import Sifter

NOBODY = 65534
as_root = pytest.mark.skipif(os.getuid() != 0, reason="a mail server starts as root")


@pytest.fixture
def root():
    # Not under tmp_path: the servers give up root, and then could not reach it.
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o1777)
        yield Path(name)


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{MAILSIFT.parent}:{os.environ['PATH']}")
    monkeypatch.setenv("HOME", str(tmp_path))

    def run(script):
        return subprocess.run(["sh", "-c", script], stdout=subprocess.PIPE, check=True).stdout

    return run


@pytest.fixture
def procmail(program, tmp_path, home):
    def deliver(rules, message):
        (tmp_path / "procmailrc").write_text(rules)
        variables = [f"PATH={MAILSIFT.parent}", f"HOME={tmp_path}", f"MAILSIFT_HOME={home}"]
        command = [program("procmail"), "-m", *variables, tmp_path / "procmailrc"]
        subprocess.run(command, input=message, check=True)

    return deliver


def delivered(folder, count):
    """By subject."""
    paths = eventually(lambda: len(found := list(folder.glob("new/*"))) >= count and found)
    return {(m := message_from_bytes(path.read_bytes()))["Subject"]: m for path in paths}


def labels_of(sifter):
    return {label: count for label, count in sifter.status().labels.items() if count}


def test_every_recipe_is_in_the_docs_and_in_these_tests():
    page, tests = RECIPES.with_suffix(".md").read_text(), Path(__file__).read_text()
    for path in RECIPES.iterdir():
        assert f"(recipes/{path.name})" in page
        assert f'"{path.name}"' in tests


def test_the_move_from_spamassassin(shell, procmail, tmp_path, home, sifter):
    ann, bob = (Maildir(tmp_path / "vmail" / name / "Maildir") for name in ("ann", "bob"))
    ann.fill(110, 0)
    bob.fill(0, 30)
    (tmp_path / "local.cf").write_text("whitelist_from *@shop.example\nrequired_score 5\n")
    paths = {"/var/vmail": tmp_path / "vmail", "/var/lib/mailsift/site": home}
    shell(recipe("site.sh", paths | {"/etc/spamassassin": tmp_path}))
    assert next(sifter.check(spam(500, sender="news@shop.example"))).verdict == "unsure"

    rules = recipe("trial.procmailrc", paths) + f"DEFAULT={ann.path}/\n"
    procmail(rules, spam(501, subject="both", x_spam_flag="YES"))
    procmail(rules, spam(502, subject="ours"))
    procmail(rules, good(503, subject="theirs", x_spam_flag="YES"))
    lines = shell(recipe("compare.sh", paths)).decode().splitlines()
    found = {
        who: message_from_bytes(Path(path).read_bytes())
        for who, path in (line.split(": ") for line in lines)
    }
    assert len(lines) == 2
    assert found["only mailsift"]["Subject"] == "ours"
    assert found["only mailsift"]["X-Spam-Flag"] is None
    assert found["only SpamAssassin"]["Subject"] == "theirs"


def test_procmail_files_spam_which_is_then_not_learnt(procmail, tmp_path, sifter, labels):
    box, rules = Maildir(tmp_path / "Maildir").fill(), recipe("procmailrc", {})
    procmail(rules, spam(500, subject="before there is a home"))
    before = labels(box)
    procmail(rules, spam(501, subject="offer"))
    procmail(rules, good(502, subject="minutes", x_spam_flag="YES"))
    assert set(delivered(box.path, 2)) == {"before there is a home", "minutes"}
    assert set(delivered(box.path / ".Junk", 1)) == {"offer"}
    assert labels(box) == before | {"none": 3}


def test_notmuch_is_tagged_from_json(program, shell, tmp_path, sifter):
    box = Maildir(tmp_path / "Maildir").fill()
    hostile = '<a"OR"id:one@example.org>'
    box.add(spam(500, message_id=hostile), flags=None)
    box.add(good(500, message_id="<one@example.org>"), flags=None)
    for raw in (
        good(501, message_id="<two@example.org>"),
        spam(501, message_id="<two@example.org>"),
    ):
        box.add(raw, flags=None)
    sifter.learn(box.add(mail(message_id="<three@example.org>")), label="important")
    (tmp_path / ".notmuch-config").write_text(f"[database]\npath={box.path}\n")
    notmuch, _ = program("notmuch"), program("jq")
    shell(f"{notmuch} new")
    (box.path / ".notmuch" / "hooks").mkdir(exist_ok=True)
    shutil.copy(RECIPES / "notmuch-post-new.sh", box.path / ".notmuch" / "hooks" / "post-new")
    shell(f"{notmuch} new")

    def tagged(tag):
        return shell(f"{notmuch} search --output=messages tag:sift/{tag}").decode().split()

    assert len(tagged("spam")) == 1
    assert "OR" in tagged("spam")[0]
    assert tagged("unsure") == ["id:two@example.org"]
    assert "id:three@example.org" in tagged("important")


@as_root
def test_exim_from_smtp_to_mailbox(program, root, site, labels, box):
    with Spamd(site) as server:
        main = recipe("exim-main.conf", {"783": server.port})
        with exim(program, root, main, recipe("exim-data-acl.conf", {})) as send:
            send(spam(500, subject="offer"))
            forged = {"x_spam_flag": "YES", "x_spam_status": "Yes", "x_spam_level": "*****"}
            send(good(500, subject="minutes", x_mailsift_priority="important", **forged))
            server.process.terminate()
            server.process.wait()
            send(spam(501, subject="while it is away"))
    found = delivered(root / "Maildir", 3)
    flags = {subject: message["X-Spam-Flag"] for subject, message in found.items()}
    assert flags == {"offer": "YES", "minutes": None, "while it is away": None}
    assert {"X-Spam-Status", "X-Spam-Level", "X-Mailsift-Priority"}.isdisjoint(found["minutes"])
    assert float(found["minutes"]["X-Spam-Score"]) < 0
    assert 5 <= float(found["offer"]["X-Spam-Score"]) < 10
    box.add(found["offer"].as_bytes(), ".Junk")
    assert labels(box) == {"none": 1}


@as_root
def test_postfix_with_spamass_milter(program, root, site, labels, box):
    program("spamass-milter")
    port = {"7831": free_port()}
    with (
        Spamd(site) as server,
        running(
            ["sh", "-c", recipe("spamass-milter.sh", {"783": server.port} | port)], port["7831"]
        ),
        postfix(program, root, recipe("postfix-milter-main.cf", port)) as send,
    ):
        send(spam(500, subject="offer", x_mailsift_verdict="ham"))
        send(good(500, subject="minutes", x_spam_flag="YES"))
        found = delivered(root / "Maildir", 2)
    assert (found["offer"]["X-Spam-Flag"], found["minutes"]["X-Spam-Flag"]) == ("YES", None)
    assert found["minutes"]["X-Spam-Status"].startswith("No, score=-")
    assert found["offer"].get_all("X-Mailsift-Verdict") == ["ham"]  # as the docs warn
    box.add(found["offer"].as_bytes(), ".Junk")
    assert labels(box) == {"none": 1}


@contextmanager
def dovecot_with_sieve(program, root, teach, changes):
    program("sievec")
    scripts = root / "scripts"
    scripts.mkdir()
    for name in ("file-spam.sieve", "into-junk.sieve", "out-of-junk.sieve"):
        (scripts / name).write_text(recipe(name, {}))
    (scripts / "teach.sh").write_text(recipe(teach, changes))
    (scripts / "teach.sh").chmod(0o755)
    shutil.chown(scripts, NOBODY)
    (root / "dovecot").mkdir()
    more = recipe("dovecot.conf", {"/etc/dovecot/mailsift": scripts})
    dovecot = Dovecot(program, root / "dovecot", more + "postmaster_address = root@example.com\n")
    try:
        yield dovecot
    finally:
        dovecot.stop()


def move(client, subject, source, target):
    client.select_folder(source)
    client.move(client.search(["SUBJECT", subject]), target)


@as_root
def test_postfix_with_spamc_and_sieve_that_files_spam_and_learns_from_moves(program, root, site):
    (own := root / "users" / ME).mkdir(parents=True)
    with Spamd(site, "--homes", own.parent, "--allow-tell") as server:
        port = {"783": server.port}
        lda = {"dovecot-lda": f"dovecot-lda -c {root}/dovecot/dovecot.conf", "vmail": "nobody"}
        main = recipe("postfix-spamc-main.cf", {})
        with (
            dovecot_with_sieve(program, root, "teach.sh", port) as dovecot,
            postfix(program, root, main, recipe("postfix-spamc-master.cf", port | lda)) as send,
            dovecot.client(ME) as client,
        ):
            for subject in ("mistake", "offer"):
                send(spam(500, subject=subject, sender=f"{subject}@example.net"))
            send(good(500, subject="missed"))
            assert set(delivered(dovecot.maildir(ME) / ".Junk", 2)) == {"mistake", "offer"}
            assert set(delivered(dovecot.maildir(ME), 1)) == {"missed"}

            client.create_folder("Trash")
            move(client, "offer", "Junk", "Trash")
            move(client, "offer", "Trash", "Junk")
            assert labels_of(Sifter(own)) == {"none": 1}
            move(client, "mistake", "Junk", "INBOX")
            move(client, "missed", "INBOX", "Junk")
            assert labels_of(Sifter(own)) == {"none": 1, "taught-good": 1, "taught-spam": 1}

            client.close_folder()
            send(spam(501, subject="the next", sender="mistake@example.net"))
            eventually(lambda: client.folder_status("INBOX")[b"MESSAGES"] == 2)


@as_root
def test_sieve_does_not_echo_the_moves_of_sort_and_undo(program, root, sifter, home, box, tmp_path):
    sifter.learn(box.fill())
    with (
        Spamd(home, "--allow-tell") as server,
        dovecot_with_sieve(program, root, "teach.sh", {"783": server.port}) as dovecot,
        dovecot.client(ME) as client,
    ):
        client.create_folder("Junk")
        for raw in (good(500), good(501), spam(500, subject="offer", date=formatdate(time.time()))):
            client.append("INBOX", raw)
        address = f"imap://{ME}@127.0.0.1:{dovecot.port}"
        sifter.add_account("work", address, password_command=password_command(tmp_path))
        sifter.set_role("work:Junk", "junk")
        assert len(sifter.sort("work", apply=True).to_junk) == 1
        assert len(sifter.undo().returned) == 1
        assert set(labels_of(sifter)) <= {"kept", "unopened", "in-junk", "none"}
        move(client, "offer", "INBOX", "Junk")
        assert labels_of(sifter)["taught-spam"] == 1


@as_root
def test_sieve_can_teach_without_a_server(program, root):
    if subprocess.run(["sh", "-c", f"{MAILSIFT} -h"], user=NOBODY, capture_output=True).returncode:
        pytest.skip("this checkout is closed to other users")
    paths = {"/usr/local/bin/mailsift": MAILSIFT, "/var/lib/mailsift/users": root}
    with (
        dovecot_with_sieve(program, root, "teach-without-server.sh", paths) as dovecot,
        dovecot.client(ME) as client,
    ):
        client.create_folder("Junk")
        client.append("INBOX", spam(500, subject="offer"))
        move(client, "offer", "INBOX", "Junk")
    assert labels_of(Sifter(root / ME)) == {"taught-spam": 1}
