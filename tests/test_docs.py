"""Every command that the docs or a help text shows is run, on made-up mail."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest
from imapserver import PASSWORD, eventually
from mailmaker import good, mail, mbox, spam

from mailsift import Sifter
from mailsift.cli import main
from mailsift.demo import write_demo_mailbox

ROOT = Path(__file__).parents[1]
PAGES = {
    path.name: path.read_text("utf-8") for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
}
BLOCK = re.compile(r"(?ms)^ *```(sh|python)\n(.*?)^ *```")
COMMAND = re.compile(r"(?m)^ *(mailsift .*?)(?: +#.*)?$")
ACCOUNT = "imaps://mei@mail.example.com"
LISTENS = re.compile(r"mailsift (?:serve|web|demo --web)")
KEYRING = """
import os
from keyring.backend import KeyringBackend

class Keyring(KeyringBackend):
    priority = 1
    def get_password(self, *_): return open(os.path.expanduser("~/keyring")).read()
    def set_password(self, _, __, secret): open(os.path.expanduser("~/keyring"), "w").write(secret)
    def delete_password(self, *_): pass
"""


def blocks(page, language):
    return [text for kind, text in BLOCK.findall(page) if kind == language]


def helps(command):
    yield command.help
    for subcommand in getattr(command, "commands", {}).values():
        yield from helps(subcommand)


SCRIPTS = {name: COMMAND.findall("".join(blocks(page, "sh"))) for name, page in PAGES.items()}
EXAMPLES = [line for text in helps(main) for line in COMMAND.findall(text)]
SHOWN = {line for lines in SCRIPTS.values() for line in lines}
SCRIPTS["--help"] = [line for line in dict.fromkeys(EXAMPLES) if line not in SHOWN]
# The account is in use until then.
SCRIPTS["--help"].sort(key=lambda line: "account remove" in line)


class Desktop:
    """A user's machine, with what the docs take for granted."""

    def __init__(self, root, home):
        self.root, self.sifter = root, Sifter(home)
        write_demo_mailbox(root / "Maildir", for_page=True)
        (root / "Maildir/.Rubbish/cur").mkdir(parents=True)
        files = {
            "offer.eml": spam(1),
            "message.eml": good(1),
            "local.cf": b"welcomelist_from *@example.edu\n",
            "desktop_keyring.py": KEYRING.encode(),
            "pass": f"#!/bin/sh\necho '{PASSWORD}'\n".encode(),
            "mailsift": f'#!/bin/sh\nexec "{sys.executable}" -m mailsift "$@"\n'.encode(),
            ".thunderbird/a.default/Mail/Local Folders/Inbox": mbox(good(2)),
            **{
                f"PU/pu1/part{n // 4 + 1}/{n}{'spmsg' if n % 2 else 'legit'}": (good, spam)[n % 2](
                    n
                )
                for n in range(40)
            },
        }
        for name, data in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(data)
            (root / name).chmod(0o755)
        with zipfile.ZipFile(root / "takeout.zip", "w") as archive:
            archive.writestr(
                "Takeout/Mail/All mail.mbox", mbox(mail(x_gmail_labels="Inbox,Unread"))
            )
        self.sifter.learn(root / "Maildir")
        shutil.copytree(home / "models", root / "copy/models")
        self.stand_ins = {
            "/var/lib/mailsift/site": home,
            "/path/to/home": home,
            "/srv/copy": root / "copy",
            "/etc/spamassassin/": "",
            "192.0.2.1": "127.0.0.1",
            " --port 7830": "",
            "mailsift serve": "mailsift serve --port 0",
            "3fa85f64": self.sifter.review()[0].name,
            "mailsift import": "MAILSIFT_HOME=new-home mailsift import",
        }
        self.environment = os.environ | {
            "HOME": str(root),
            "PATH": f"{root}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": str(root),
            "PYTHON_KEYRING_BACKEND": "desktop_keyring.Keyring",
            "BROWSER": "true",
        }

    def local(self, text):
        for shown, stand_in in self.stand_ins.items():
            text = text.replace(shown, str(stand_in))
        return text

    def run(self, *command, until=None):
        log = self.root / "log"
        how = {"cwd": self.root, "env": self.environment, "stdin": subprocess.PIPE}
        with log.open("wb") as out, subprocess.Popen(command, stdout=out, stderr=out, **how) as run:
            try:
                if until:
                    eventually(lambda: until(log.read_text()) or run.poll() is not None)
                    run.send_signal(signal.SIGTERM)
                run.communicate(f"{PASSWORD}\n".encode(), timeout=120)
            finally:
                run.kill()
        assert run.returncode == 0, (command, log.read_text())
        return log.read_text()

    def type(self, line):
        def has_sorted(_):
            return self.sifter.status().sorted not in ([], sorted_before)

        def is_listening(log):
            return "http://" in log or "Listening" in log

        sorted_before = self.sifter.status().sorted
        time.sleep(1 if " watch " in line else 0)  # a success is noted to the second
        until = has_sorted if " watch " in line else is_listening if LISTENS.match(line) else None
        self.run("bash", "-c", f"exec env {self.local(line)}", until=until)


@pytest.fixture
def desktop(tmp_path, home):
    return Desktop(tmp_path / "desktop", home)


@pytest.mark.parametrize(
    "page", [page for page, lines in SCRIPTS.items() if lines and ".zh" not in page]
)
def test_the_commands_that_are_shown_work(desktop, request, page):
    if any(ACCOUNT in line for line in SCRIPTS[page]):
        user, proxy = map(request.getfixturevalue, ("user", "proxy"))
        desktop.stand_ins[ACCOUNT] = f"imap://{user.fill().name}@127.0.0.1:{proxy.port}"
    for line in SCRIPTS[page]:
        desktop.type(line)


@pytest.mark.parametrize("page", [name for name, text in PAGES.items() if blocks(text, "python")])
def test_the_programs_that_are_shown_work(desktop, page):
    for program in blocks(PAGES[page], "python"):
        desktop.run(sys.executable, "-c", desktop.local(program))


def test_both_readmes_show_the_same_commands_and_figures():
    def facts(page):
        commands = [
            line.partition("#")[0].strip() for b in blocks(page, "sh") for line in b.split("\n")
        ]
        return commands, set(
            re.findall(r"\d+\.\d+|\d+%", BLOCK.sub("", page.split("```console")[0]))
        )

    assert facts(PAGES["README.zh.md"]) == facts(PAGES["README.md"])


@pytest.mark.parametrize(
    "path", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda p: p.name
)
def test_links_lead_somewhere(path):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", path.read_text("utf-8")):
        found = path.parent / target if target else path
        assert found.exists(), target
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", found.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("tri", "triage"), ("check --method hazy-", "hazy-literal"), ("filter --pri", "--priority")],
)
def test_bash_completes(tmp_path, program, typed, offered):
    [setting] = re.findall(r"`(eval .*bash_source.*?)`", PAGES["commands.md"])
    words = ["mailsift", *typed.split()]
    script = f"""{setting}
        COMP_WORDS=({" ".join(words)}) COMP_CWORD={len(words) - 1}
        _mailsift_completion mailsift; echo "${{COMPREPLY[@]}}"
    """
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    shown = subprocess.check_output(
        [program("bash"), "-c", script], env=os.environ | {"PATH": path}
    )
    assert shown.decode().split() == [offered]
