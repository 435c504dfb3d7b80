"""Kills, full disks, damage and other processes. FAULT_POINTS sets how many of each are tried."""

import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from mailmaker import ME, Maildir, good, mail, mbox, spam

from mailsift import HomeError, Sifter
from mailsift.learning import syncing
from mailsift.mail.parse import parse

POINTS = int(os.environ.get("FAULT_POINTS", "4"))
PROBES = [spam(900), good(900), mail("Lunch?", "Can you come?")]
# Runs `learn`, and dies at the given call of a function; with 0, it prints how many there were.
LEARN = """
import os, resource, sys
import mailsift.history.neighbourhoods, mailsift.learning.syncing
import mailsift.priority.learned.model, mailsift.spam.fusion.model
from mailsift.cli import main
mailsift.history.neighbourhoods._MESSAGES_AT_ONCE = 100
fatal, most_bytes, calls = int(sys.argv[1]), int(sys.argv[2]), 0
def count(frame, event, arg):
    global calls
    calls += 1
    if calls == fatal:
        os.kill(os.getpid(), 9)
resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, -1))
sys.setprofile(count)
status = main(["learn", *sys.argv[3:]], standalone_mode=False)
print(calls)
sys.exit(status)
"""


def learn(box, home, fatal=0, most_bytes=-1):
    pytest.importorskip("resource")
    command = [sys.executable, "-c", LEARN, str(fatal), str(most_bytes), box, "--home", home]
    return subprocess.run(command, capture_output=True, text=True)


def outcome(home, box):
    Sifter(home).learn(box)
    with closing(sqlite3.connect(home / "ledger.sqlite")) as database:
        rows = [line for line in database.iterdump() if 'INSERT INTO "folders"' not in line]
    judged = [*Sifter(home).check(*PROBES), *Sifter(home).rank(*PROBES)]
    return rows, judged, Sifter(home).triage(box, everything=True).results


@pytest.fixture(scope="module", params=["first run", "after moves"])
def scene(request, tmp_path_factory):
    """A mailbox, the home before the run, the outcome of an undisturbed run, and its calls."""
    root = tmp_path_factory.mktemp("scene")
    box = Maildir(root / "mail").fill(goods=560, spams=40)
    asked = mail("Lunch")
    paths = [box.add(raw) for raw in (asked, spam(500), good(500))]
    (root / "before").mkdir()
    if request.param == "after moves":
        Sifter(root / "before").learn(box)
        box.move(paths[1], ".Junk")
        box.fill(goods=9, spams=2)
    box.add(mail("Re: Lunch", sender=ME, in_reply_to=parse(asked).message_id), ".Sent")
    calls = int(learn(box, shutil.copytree(root / "before", root / "calm")).stdout.split()[-1])
    return box, root / "before", outcome(root / "calm", box), calls


@pytest.mark.parametrize("seed", range(POINTS))
def test_a_killed_learn_ends_as_an_undisturbed_one(scene, home, seed):
    box, before, expected, calls = scene
    fatal = random.Random(seed).randrange(1, calls * 98 // 100)
    assert learn(box, shutil.copytree(before, home), fatal).returncode == -signal.SIGKILL
    assert outcome(home, box) == expected


@pytest.mark.parametrize("seed", range(POINTS))
def test_a_full_disk_is_named_and_loses_nothing(scene, home, seed):
    box, before, expected, _ = scene
    most_bytes = int(10 ** random.Random(seed).uniform(3, 6.3))
    done = learn(box, shutil.copytree(before, home), most_bytes=most_bytes)
    assert done.returncode == 1
    assert done.stderr.startswith("mailsift: cannot ")
    assert not list(home.rglob("*.tmp"))
    assert outcome(home, box) == expected


def test_an_interrupted_learn_does_not_parse_again_what_it_kept(sifter, box, monkeypatch):
    box.fill(goods=600, spams=0)
    store = syncing.Sync._store

    def interrupted(self, *change):
        if self.new == 550:
            raise KeyboardInterrupt
        store(self, *change)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(syncing.Sync, "_store", interrupted)
        sifter.learn(box)
    assert 50 <= sifter.learn(box).new <= 300


@pytest.mark.parametrize("seed", range(POINTS * 5))
def test_a_damaged_model_is_fitted_again_without_the_mail(sifter, home, box, seed):
    sifter.learn(box.fill(goods=20, spams=5))
    before, chance = [*sifter.check(*PROBES), *sifter.rank(*PROBES)], random.Random(seed)
    shutil.rmtree(box.path)
    for model in (home / "models").iterdir():
        data = bytearray(model.read_bytes())
        place = chance.choice([chance.randrange(len(data)), chance.randrange(-900, 400)])
        data[place] ^= 1 << chance.randrange(8)
        model.write_bytes(data[:place] if seed % 5 == 0 else data)
    assert [*sifter.check(*PROBES), *sifter.rank(*PROBES)] == before


def test_a_damaged_extract_is_reported(sifter, home, box):
    sifter.learn(box.fill())
    with closing(sqlite3.connect(home / "ledger.sqlite")) as database, database:
        database.execute("UPDATE contents SET zlib_json = x'00' WHERE message = 3")
    shutil.rmtree(home / "models")
    with pytest.raises(HomeError, match="is damaged"):
        list(sifter.check(mail()))


def test_no_writers_label_is_lost_and_readers_see_whole_models(sifter, box, tmp_path, labels):
    sifter.learn(box.fill())
    runs = []
    for n in range(4):
        (path := tmp_path / f"{n}.mbox").write_bytes(mbox(*(spam(100 * n + k) for k in range(9))))
        runs.append(subprocess.Popen([sys.executable, "-m", "mailsift", "learn", "--spam", path]))
    while any(run.poll() is None for run in runs):
        assert [result.verdict for result in sifter.check(*PROBES[:2])] == ["spam", "ham"]
    assert [run.wait() for run in runs] == [0] * 4
    assert labels(box)["taught-spam"] == 36


def test_an_unmounted_mailbox_is_not_an_emptied_one(sifter, box, tmp_path):
    box.fill().add(good(500))
    before = sifter.triage(box).results
    box.path.rename(tmp_path / "disk")
    box.path.mkdir()
    assert not sifter.triage(box).results
    assert [(f.missing, sum(f.roles.values())) for f in sifter.status().folders] == [
        (True, 1), (True, 110), (True, 30)
    ]  # fmt: skip
    (tmp_path / "disk").rename(box.path)
    assert sifter.triage(box).results == before


@pytest.mark.parametrize("seed", range(5))
def test_history_is_the_same_in_any_order_of_learning(tmp_path, seed, monkeypatch):
    monkeypatch.setattr("mailsift.history.neighbourhoods._MESSAGES_AT_ONCE", 3)
    chance, box, letters = random.Random(seed), Maildir(tmp_path / "mail"), []
    for n in range(60):
        is_sent, other = chance.random() < 0.4, f"p{chance.randrange(3)}@example.org"
        references = " ".join(
            f"<{chance.randrange(90)}@a.example>" for _ in range(chance.randrange(2) * 3)
        )
        raw = mail(
            f"{chance.choice(['', 'Re: ', 'Fwd: '])}Topic {chance.randrange(25)}",
            sender=ME if is_sent else other,
            to=other if is_sent else ME,
            day=n / 2,
            message_id=f"<{n}@a.example>",
            references=references or None,
        )
        letters.append((raw, ".Sent" if is_sent else "", chance.choice(["S", ""])))
    for letter in chance.sample(letters, len(letters)):
        box.add(*letter)
        if chance.random() < 0.2:
            Sifter(tmp_path / "stepwise").learn(box)
    Sifter(tmp_path / "stepwise").learn(box)
    monkeypatch.undo()
    Sifter(tmp_path / "at once").learn(box)
    found = []
    for name in ("stepwise", "at once"):
        with closing(sqlite3.connect(tmp_path / name / "ledger.sqlite")) as database:
            query = "SELECT id, placed, sent, answer_time, thread FROM messages ORDER BY id"
            found.append(database.execute(query).fetchall())
    assert found[0] == found[1]
    assert any(answer_time for *_, answer_time, _ in found[0])


def test_a_message_put_beside_cur_and_new_is_found_in_a_still_maildir(sifter, box, monkeypatch):
    monkeypatch.setattr("mailsift.sources.maildir._STILL_NANOSECONDS", 0)
    box.add(mail())
    sifter.learn(box)
    (box.path / "saved.eml").write_bytes(mail())
    assert sifter.learn(box).new == 1
