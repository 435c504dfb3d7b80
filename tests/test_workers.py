"""Work on several cores gives what one core gives, whatever happens to a worker."""

import os
import shutil
import signal
import subprocess
import sys

import pytest
from imapserver import eventually
from mailmaker import ME, good, mail, mbox, spam

from mailsift import Sifter, UsageError, workers
from mailsift.learning import fitting, reading


@pytest.fixture
def mailbox(tmp_path):
    (root := tmp_path / "mail").mkdir()
    inbox = [good(n, day=n / 20, message_id=f"<{n}@example.org>") for n in range(900)]
    inbox[700] = mail(text="--a\n\n" * 20_001, content_type="multipart/mixed; boundary=a")
    answers = [
        mail("Re: it", sender=ME, day=n / 20 + 0.1, in_reply_to=f"<{n}@example.org>")
        for n in range(0, 900, 7)
    ]
    junk = [spam(n, day=n / 5) for n in range(200)]
    for name, messages in {"inbox": inbox, "sent": answers, "junk": junk}.items():
        (root / f"{name}.mbox").write_bytes(mbox(*messages))
    return root


@pytest.fixture
def outcomes(monkeypatch):
    """Makes workers worth it at once, and collects how their calls ended."""
    found, start = [], workers.Worker.start

    def start_and_wait(worker, function):
        found.append((call := start(worker, function)).exception())
        return call

    monkeypatch.setattr(workers.Worker, "start", start_and_wait)
    monkeypatch.setattr(workers, "_WORTH_SECONDS", -1)
    monkeypatch.setattr(fitting, "_WORTH_MESSAGES", 1)
    monkeypatch.setattr(reading, "_BATCH_MESSAGES", 100)
    return found


@pytest.fixture
def everything(home, mailbox, notices, monkeypatch):
    def with_workers(count):
        monkeypatch.setenv("MAILSIFT_WORKERS", str(count))
        shutil.rmtree(home, ignore_errors=True)
        notices.clear()
        sifter = Sifter(home, reporter=notices)
        learnt = sifter.learn(mailbox)
        models = {path.name: path.read_bytes() for path in (home / "models").iterdir()}
        checked = list(
            sifter.check(mailbox / "junk.mbox", spam(1000, message_id=None), explain=True)
        )
        return learnt, models, checked, list(sifter.rank(mailbox)), list(notices)

    return with_workers


def test_results_do_not_depend_on_the_number_of_workers(everything, outcomes):
    alone = everything(1)
    assert not outcomes
    assert "inbox.mbox:701: it has more parts" in alone[-1][0]
    assert everything(3) == alone
    assert len(outcomes) > 30
    assert not any(outcomes)


def test_what_a_dead_worker_left_undone_is_done_without_it(everything, outcomes, monkeypatch):
    alone = everything(1)
    monkeypatch.setattr(sys, "executable", shutil.which("false"))
    assert everything(2) == alone
    assert outcomes
    assert all(outcomes)


def test_a_program_with_no_main_guard_runs_once_and_leaves_no_worker(tmp_path, mailbox):
    (script := tmp_path / "script.py").write_text(
        "import mailsift, mailsift.workers, time\n"
        "mailsift.workers._WORTH_SECONDS = -1\n"
        "print('started', flush=True)\n"
        f"results = mailsift.Sifter().check({str(mailbox)!r})\n"
        "print(next(results).verdict, flush=True)\n"
        "time.sleep(60)\n"
    )
    environment = os.environ | {"MAILSIFT_WORKERS": "2"}
    command, pipe = [sys.executable, script], subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, env=environment, start_new_session=True) as program:
        assert [program.stdout.readline() for _ in range(2)] == [b"started\n", b"ham\n"]
        assert len(running_in(program.pid)) == 3
        program.send_signal(signal.SIGKILL)
    eventually(lambda: not running_in(program.pid))


def running_in(group):
    listing = subprocess.check_output(["ps", "-A", "-o", "pgid=,stat="], text=True).splitlines()
    return [row for row in map(str.split, listing) if row[0] == str(group) and "Z" not in row[1]]


@pytest.mark.parametrize("given", ["0", "many", "-2"])
def test_a_number_of_workers_that_is_none_is_named(sifter, monkeypatch, given):
    monkeypatch.setenv("MAILSIFT_WORKERS", given)
    with pytest.raises(UsageError, match="MAILSIFT_WORKERS"):
        sifter.learn(good(1))
