"""The commands, run as processes."""

import os
import pty
import re
import subprocess
import sys
from pathlib import Path

import pytest
from mailmaker import good, mail, mbox, spam
from rich.cells import cell_len

from mailsift.cli import main

ROOT = Path(__file__).parent.parent
COMMON = {"id", "message_id", "location", "from", "from_name", "subject", "date"}
VERDICT, PRIORITY = (
    {"verdict", "spam_score"},
    {"priority", "important", "thread", "answered", "waiting"},
)
HOSTILE = "=?utf-8?q?a=1B]0;title=07b=1B[2Jc=C2=9B1md=E2=80=AEe=0Af=08?="
UNSAFE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")


def on_a_terminal(*words, prelude="", **environment):
    screen, child = pty.openpty()
    command = [sys.executable, "-c", f"{prelude}\nfrom mailsift.cli import main; main()", *words]
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **environment}
    with subprocess.Popen(command, stdout=child, stderr=child, env=environment):
        os.close(child)
        shown = b""
        try:
            while chunk := os.read(screen, 4096):
                shown += chunk
        except OSError:  # Linux's way to say that the terminal has closed
            pass
    os.close(screen)
    return shown.decode()


def test_json_fields(cli, box):
    path = box.fill().add(spam(500, sender="Seller <S@example.net>", message_id="<a@example.net>"))
    (triaged,) = cli("triage", box, "--json").records
    (checked,), (ranked,) = (cli(verb, path, "--json").records for verb in ("check", "rank"))
    assert set(triaged) == COMMON | VERDICT | PRIORITY
    assert (set(checked), set(ranked)) == (COMMON | VERDICT, COMMON | PRIORITY)
    assert checked.items() >= {
        ("message_id", "<a@example.net>"),
        ("location", str(path)),
        ("from", "s@example.net"),
        ("date", "2024-03-01T09:00:00+00:00"),
        ("verdict", "spam"),
    }


def test_standard_input_is_a_message_or_an_mbox(cli, box):
    cli("learn", box.fill())
    assert cli("check", "-", stdin=spam(500)).stdout.startswith("spam ")
    piped = cli("check", "/dev/stdin", "--json", stdin=mbox(good(500), spam(500)))
    assert [record["verdict"] for record in piped.records] == ["ham", "spam"]
    assert "Labelled 1 message as spam" in cli("learn", "--spam", "-", stdin=spam(501)).stdout
    assert cli("status", "--json").records[0]["spam"] == 31


def test_the_view_is_aligned_plain_and_within_80_columns(cli, box):
    for sender in ("李伟", "Ann Lee", "名字很长" * 10, "A very long name " * 5):
        box.add(mail("标记" + "很长的主题 long " * 20, sender=f"{sender} <a@example.org>"))
    for verb in ("triage", "check", "rank"):
        lines = cli(verb, box).stdout.splitlines()
        starts = [cell_len(line.partition("标记")[0]) for line in lines if "标记" in line]
        assert starts == starts[:1] * 4
        assert max(map(cell_len, lines)) <= 80
        assert not UNSAFE.search("".join(lines))


def test_pipes_carry_utf_8_whatever_the_locale(cli, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert "会议" in cli("check", "-", stdin=mail("会议")).stdout


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_escape_codes_do_not_reach_the_output(cli, box, options):
    box.add(mail(HOSTILE, sender=f"{HOSTILE} <a\x1b[2J@example.org>"))
    box.add(mail(sender="me\x1b[2J@example.com"), ".Sent")
    box.add(b"garbage", ".\x1b[2J")
    for words in (["triage", box], ["check", box], ["rank", box], ["status"]):
        done = cli(*words, *options)
        assert not UNSAFE.search(done.stdout + done.stderr)


def test_a_terminal_gets_colour_and_progress_but_none_of_the_mails_codes(box):
    box.add(mail(HOSTILE))
    impatient = "import mailsift.cli.terminal as t; t._PATIENCE_SECONDS = 0"
    shown = on_a_terminal("triage", box, prelude=impatient)
    assert "Reading" in shown
    assert "\x1b[1mThe rest" in shown
    assert not re.search("\x1b]|\x1b\\[2J|\x9b", shown)
    assert "\x1b[1m" not in on_a_terminal("triage", box, NO_COLOR="1")


def test_a_long_section_is_cut_unless_all_is_given(cli, box):
    for _ in range(30):
        box.add(mail("Same", "FYI", sender="noreply@example.org", to=None))
    assert "and 15 more" in cli("triage", box).stdout
    assert cli("triage", box, "--all").stdout.count("Same") == 30


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["triage", "missing"], 1, "missing: No such file"),
        (["check", "notes.txt"], 1, "neither a message nor an mbox"),
        (["check", "-"], 1, "standard input: it is empty"),
        (["status", "--home", "notes.txt"], 1, "not a directory"),
        (["status", "--home", "notes.txt/home"], 1, "cannot write to the home"),
        (["status", "--me", "nobody"], 2, "not a mail address"),
        (["learn", "--spam", "--ham", "-"], 2, "cannot be given together"),
    ],
)
def test_bad_input_gives_one_line(cli, tmp_path, monkeypatch, words, status, cause):
    monkeypatch.chdir(tmp_path)
    Path("notes.txt").write_text("Buy milk.")
    done = cli(*words, status=status)
    (line,) = done.stderr.splitlines()
    assert cause in line
    assert not done.stdout


def test_a_closed_pipe_ends_quietly(box):
    for _ in range(1000):
        box.add(mail())
    command = [sys.executable, "-m", "mailsift", "check", box, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        run.stdout.readline()
        run.stdout.close()
        assert b"pipe" not in run.stderr.read().lower()


def test_the_list_of_commands_cuts_no_summary_short(cli):
    assert "...\n" not in cli("--help").stdout.partition("Commands:")[2]


def test_the_readme_shows_the_demos_real_output(cli, home):
    done = cli("demo")
    assert f"$ mailsift demo\n{done.stdout}```" in (ROOT / "README.md").read_text("utf-8")
    assert not done.stderr
    assert not home.exists()


@pytest.mark.parametrize("name", main.commands)
def test_every_command_has_an_example_and_is_in_the_docs(name):
    command, docs = main.commands[name], (ROOT / "docs" / "commands.md").read_text("utf-8")
    assert f"mailsift {name}" in command.help
    assert f"`{name}" in docs
    for subcommand in getattr(command, "commands", {name: command}).values():
        flags = [flag for option in subcommand.params for flag in option.opts if flag[0] == "-"]
        assert [flag for flag in flags if flag not in docs] == []
