import os
import shutil
import subprocess
import sys
from itertools import count

import pytest
from imapuser import JUNK, TODAY, history, notice, password_command, question
from mailmaker import ME, Maildir, mbox, spam

from mailsift import AccountError, Sifter, SourceError, TryAgainError, UsageError

CAPABILITIES = {"all": [], "no MOVE": [b"MOVE"], "no UIDPLUS either": [b"MOVE", b"UIDPLUS"]}
ACTS = {"moved-to-junk", "rescued", "flagged"}


def fresh_spam(seed, **options):
    return spam(500 + seed, **{"day": TODAY, **options})


def live(contents):
    return [copy for copy in contents if b"\\Deleted" not in copy[1]]


@pytest.fixture
def inbox(account, user):
    """Message-IDs by name."""
    for seed in range(3):
        user.add(notice(seed))
    return {
        "spam": user.add(fresh_spam(0)),
        "read spam": user.add(fresh_spam(1), "INBOX", "\\Seen", "Work"),
        "important": user.add(question(9)),
        "deleted": user.add(notice(9), "INBOX", "\\Deleted"),
    }


def test_a_plan_changes_nothing(cli, inbox, user, proxy):
    before, shown = user.contents(), cli("sort", "work").stdout
    for text in ("Would move to work:Rubbish (2)", "Would mark as important (1)", "empty Junk"):
        assert text in shown
    assert user.contents() == before
    assert not proxy.sent(rb"^\S+ (SELECT|UID STORE|UID MOVE)")


@pytest.mark.parametrize("hidden", CAPABILITIES.values(), ids=CAPABILITIES)
def test_sort_and_an_exact_undo(sifter, inbox, user, proxy, labels, notices, hidden):
    proxy.hidden, before, junk = hidden, user.contents(), user.contents(JUNK)
    plan = sifter.sort("work", apply=True, star=True)
    assert {result.message_id for result in plan.to_junk} == {inbox["spam"], inbox["read spam"]}
    assert user.flags(inbox["read spam"], JUNK) == [[b"$MailsiftJunk", b"Work", b"\\Seen"]]
    assert user.flags(inbox["important"]) == [[b"$Important", b"$MailsiftStar", b"\\Flagged"]]
    assert len(live(user.contents())) == 4
    assert any("marked as deleted" in text for text in notices) == (b"UIDPLUS" in hidden)
    counts = labels("work")
    assert (counts["in-junk"], ACTS & counts.keys()) == (30, set())

    undone = sifter.undo()
    assert (len(undone.returned), len(undone.unmarked), undone.left) == (2, 1, [])
    assert (user.contents(), live(user.contents(JUNK))) == (before, junk)
    assert not ACTS & labels("work").keys()
    assert sifter.sort("work", apply=True).run is None
    assert not proxy.sent(rb"^\S+ (EXPUNGE|CLOSE)")


@pytest.mark.parametrize("hidden", CAPABILITIES.values(), ids=CAPABILITIES)
@pytest.mark.parametrize("verb", ["sort", "undo"])
def test_a_cut_at_any_step_loses_nothing(sifter, inbox, user, proxy, labels, hidden, verb):
    """Each step is cut before and after the server has done it."""
    proxy.hidden, changing = hidden, rb"^\S+ UID (STORE|MOVE|COPY|EXPUNGE)"
    sifter.sort("work", apply=True)
    for step in count():
        before, junk = live(user.contents()), live(user.contents(JUNK))
        message_id = user.add(fresh_spam(10 + step), "INBOX", "\\Seen", "Work")
        arrived = live(user.contents())
        if verb == "undo":
            sifter.sort("work", apply=True)
        proxy.commands.clear()

        def cut(line, step=step):
            is_due = proxy.sent(changing)[step // 2 :] == [line]
            return (proxy.CUT, proxy.CUT_AFTER)[step % 2] if is_due else line

        proxy.on_command = cut
        try:
            sifter.undo() if verb == "undo" else sifter.sort("work", apply=True)
        except TryAgainError:
            copies = user.flags(message_id) + user.flags(message_id, JUNK)
            assert any({b"Work", b"\\Seen"} == set(f) - {b"$MailsiftJunk"} for f in copies)
        else:
            break
        proxy.on_command = lambda line: line
        assert not ACTS & labels("work").keys()
        if verb == "undo":
            sifter.undo()
            assert (live(user.contents()), live(user.contents(JUNK))) == (arrived, junk)
        else:
            sifter.sort("work", apply=True)
            assert (live(user.contents()), len(live(user.contents(JUNK)))) == (
                before,
                len(junk) + 1,
            )
        assert not ACTS & labels("work").keys()
    assert step >= 2
    assert user.flags(inbox["deleted"]) == [[b"\\Deleted"]]


def test_an_original_that_is_starred_after_a_cut_is_kept_and_reported(
    sifter, inbox, user, proxy, notices
):
    proxy.hidden = [b"MOVE"]
    proxy.on_command = lambda line: proxy.CUT_AFTER if b"UID COPY" in line else line
    with pytest.raises(TryAgainError):
        sifter.sort("work", apply=True)
    user.client.add_flags(user.uids(inbox["spam"], "INBOX"), ["\\Flagged"])
    sifter.sort("work", apply=True)
    assert (len(user.flags(inbox["spam"])), user.flags(inbox["read spam"])) == (1, [])
    assert any("1 spare" in text for text in notices)


def test_old_mail_moves_only_with_all(sifter, account, user):
    old = user.add(fresh_spam(5, day=TODAY - 15))
    plan = sifter.sort("work")
    assert (plan.to_junk, plan.too_old) == ([], 1)
    assert [r.message_id for r in sifter.sort("work", everything=True).to_junk] == [old]


@pytest.mark.parametrize("flag", ["\\Flagged", "\\Answered", "$NotJunk"])
def test_mail_that_the_user_has_marked_is_never_moved(sifter, account, user, flag):
    user.add(raw := fresh_spam(0), "INBOX", flag)
    sifter.learn(raw, label="spam")
    assert (sifter.triage("work").results[0].verdict, sifter.sort("work").to_junk) == ("spam", [])


def test_mail_that_is_half_way_out_of_junk_is_not_moved(sifter, account, user):
    user.add(raw := fresh_spam(0), JUNK)
    sifter.learn("work")
    user.add(raw)
    assert (sifter.triage("work").results[0].verdict, sifter.sort("work").to_junk) == ("spam", [])


def test_mail_that_is_starred_after_the_plan_stays(sifter, inbox, user, proxy):
    def star(line):
        if b" SELECT " in line:
            user.client.add_flags(user.uids(inbox["spam"], "INBOX"), ["\\Flagged"])
        return line

    proxy.on_command = lambda line: star(line) if len(proxy.sent(rb" SELECT ")) == 1 else line
    assert [r.message_id for r in sifter.sort("work", apply=True).to_junk] == [inbox["read spam"]]


def test_moving_most_of_the_inbox_takes_yes(cli, account, user):
    user.add(fresh_spam(0))
    assert "--yes" in cli("sort", "work", "--apply", status=1).stderr
    assert len(user.contents()) == 1
    assert "over half" in cli("status", "--json").records[0]["sorted"][0]["error"]
    [moved] = cli("sort", "work", "--apply", "--yes", "--json").records
    assert (moved["action"], moved["done"], user.contents()) == ("move", True, [])


def test_undo_takes_a_named_run_and_leaves_what_the_user_has_moved(cli, inbox, user):
    cli("sort", "work", "--apply")
    later = user.add(fresh_spam(7))
    cli("sort", "work", "--apply")
    user.move(inbox["spam"], JUNK, "归档")
    runs = cli("undo", "--list", "--json").records
    assert [(run["moved"], run["marked"]) for run in runs] == [(1, 0), (2, 1)]
    actions = {
        r["message_id"]: r["action"] for r in cli("undo", str(runs[1]["run"]), "--json").records
    }
    assert actions == {
        inbox["spam"]: "leave",
        inbox["read spam"]: "return",
        inbox["important"]: "unmark",
    }
    assert user.flags(later, JUNK)
    assert "no run 9" in cli("undo", "9", status=2).stderr


def test_another_home_tells_our_moves_from_the_users(sifter, inbox, user, second_home):
    other = second_home

    def acts(home):
        home.learn("work")
        return {label: n for label, n in home.status().labels.items() if n and label in ACTS}

    assert acts(other) == {}
    sifter.sort("work", apply=True, star=True)
    assert acts(other) == {}
    user.move(inbox["read spam"], JUNK, "INBOX")
    sifter.undo()
    assert acts(other) == acts(sifter) == {"rescued": 1}
    assert not other.sort("work").to_junk
    user.move(inbox["read spam"], "INBOX", JUNK)
    user.move(inbox["spam"], "INBOX", JUNK)
    assert acts(other) == acts(sifter) == {"moved-to-junk": 2}


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("maildirsize", "1S\n9999999 1\n", "Quota exceeded"),
        ("dovecot-acl", "owner lr\n", "read-only"),
    ],
)
def test_a_refusal_is_named_and_changes_nothing(sifter, inbox, user, proxy, file, content, cause):
    proxy.hidden, before = [b"MOVE"], user.contents()
    maildir = user.dovecot.maildir(user.name)
    (maildir / file).write_text(content)
    shutil.chown(maildir / file, maildir.stat().st_uid)
    with pytest.raises(AccountError, match=cause):
        sifter.sort("work", apply=True)
    assert user.contents() == before
    (maildir / file).unlink()
    assert len(sifter.sort("work", apply=True).to_junk) == 2


def test_a_missing_junk_folder_is_named(sifter, inbox, user):
    sifter.learn("work")
    user.client.delete_folder(JUNK)
    with pytest.raises(SourceError, match="no Junk folder"):
        sifter.sort("work", apply=True)


def test_an_mbox_is_refused_with_the_reason(cli, tmp_path):
    (tmp_path / "inbox.mbox").write_bytes(mbox(notice(1), notice(2)))
    for verb in ("sort", "watch"):
        assert "rewritten" in cli(verb, tmp_path / "inbox.mbox", status=2).stderr


@pytest.fixture
def maildir(box):
    for folder, raw in history():
        box.add(raw, "." + folder.replace(JUNK, "Junk"))
    for seed in range(3):
        box.add(notice(seed))
    box.add(fresh_spam(0), flags=None)
    (box.path / "cur" / "1700000000.R1.host,U=7,S=9:2,Sa").write_bytes(fresh_spam(1))
    (box.path / "dovecot-keywords").write_text("0 Work\n")
    (box.path / ".Junk" / "dovecot-keywords").write_text("0 Other\n1 Work\n")
    return box


def files(box, folder=""):
    found = (path for part in ("cur", "new") for path in (box.path / folder / part).iterdir())
    return sorted(
        (p.read_bytes(), p.parent.name, p.name.partition(":")[2], p.stat().st_mtime_ns)
        for p in found
    )


def test_a_maildir_is_sorted_as_mbsync_needs_and_restored(sifter, maildir, labels):
    before = files(maildir)
    assert len(sifter.sort(maildir, apply=True).to_junk) == 2
    [moved] = (maildir.path / ".Junk" / "cur").glob("1700000000.*")
    assert moved.name.endswith(",S=9:2,Sb")
    assert ",U=" not in moved.name
    moved.rename(str(moved).replace(":2,", ",U=31:2,"))
    assert len(sifter.undo().returned) == 2
    assert files(maildir) == before
    assert not ACTS & labels(maildir).keys()
    assert not sifter.sort(maildir).to_junk


def test_a_maildir_takes_a_star_or_says_that_it_keeps_no_keywords(sifter, maildir, labels):
    path = maildir.add(question(9), flags="S")
    assert sifter.sort(maildir, apply=True).cannot_mark
    assert len(sifter.sort(maildir, apply=True, star=True).to_mark) == 1
    assert os.path.exists(str(path).replace("2,S", "2,FS"))
    assert "flagged" not in labels(maildir)
    sifter.undo()
    assert path.exists()


def test_dovecot_sees_the_keyword_that_we_put_in_its_maildir(sifter, inbox, user):
    user.contents()
    sifter.set_role(user.dovecot.maildir(user.name) / f".{JUNK}", "junk")
    sifter.sort(user.dovecot.maildir(user.name), apply=True)
    assert user.flags(inbox["important"]) == [[b"$Important"]]
    assert user.flags(inbox["spam"], JUNK) == [[]]


KILLED = """
import os, sys
from mailsift.cli import main
left, rename = int(sys.argv[1]), os.rename
def counted(*paths):
    global left
    for step in (lambda: None, lambda: rename(*paths)):
        step()
        left -= 1
        if left < 0:
            os._exit(9)
os.rename = counted
main(sys.argv[2:])
"""


@pytest.mark.parametrize("step", range(4))
def test_a_kill_between_renames_loses_nothing(sifter, maildir, labels, step):
    before, everything = files(maildir), len(files(maildir)) + len(files(maildir, ".Junk"))
    for words in (["sort", maildir, "--apply"], ["undo"]):
        assert subprocess.run([sys.executable, "-c", KILLED, str(step), *words]).returncode == 9
        assert len(files(maildir)) + len(files(maildir, ".Junk")) == everything
        if words[0] == "sort":
            sifter.sort(maildir, apply=True)
            assert len(files(maildir)) == 3
            if len(sifter.runs()) > 1:  # a run of one has too few steps to be killed in
                break
    while sifter.undo():
        pass
    assert files(maildir) == before
    assert not ACTS & labels(maildir).keys()


@pytest.fixture
def second_home(account, tmp_path):
    other = Sifter(tmp_path / "other")
    other.add_account("work", account, password_command=password_command(tmp_path))
    return other


def test_a_home_that_never_saw_the_rescue_does_not_move_it_back(sifter, inbox, user, second_home):
    sifter.sort("work", apply=True)
    user.move(inbox["spam"], JUNK, "INBOX")
    assert not second_home.sort("work").to_junk


@pytest.mark.parametrize("route", [["INBOX"], ["归档", "INBOX"], ["Work", "INBOX"]])
def test_mail_that_has_left_junk_by_any_route_at_any_speed_stays(sifter, account, user, route):
    user.client.create_folder("Work")
    place, message_id = JUNK, user.add(fresh_spam(0, day=None), JUNK)
    for folder in route:
        sifter.learn("work")
        user.move(message_id, place, place := folder)
    assert not sifter.sort("work").to_junk


def test_a_correspondent_is_known_before_anything_moves(sifter, account, user, proxy, monkeypatch):
    monkeypatch.setattr("mailsift.learning.syncing.FIRST_MESSAGES", 1)
    user.add(fresh_spam(0, sender="boss@example.org"))
    proxy.on_command = lambda line: "NO [UNAVAILABLE] Later" if b'"Sent"' in line else line
    with pytest.raises(TryAgainError, match="work:Sent cannot be read"):
        sifter.sort("work", apply=True, yes=True)
    proxy.on_command = lambda line: line
    proxy.commands.clear()
    sifter.learn("work")
    assert proxy.sent(rb"PEEK")[0].split()[3] == b"5,4,3,2,1"


@pytest.mark.parametrize(
    ("folders", "headers"),
    [
        (["", ".All Mail"], {}),
        ([".All Mail"], {"authentication_results": "mx.example; dmarc=fail"}),
    ],
)
def test_mail_that_forges_the_owner_is_not_taken_as_sent(maildir, labels, folders, headers):
    forged = fresh_spam(7, sender=ME, **headers)
    for folder in folders:
        maildir.add(forged, folder)
    assert labels(maildir)["sent"] == 5


def test_the_nearest_inbox_and_junk_are_used_unless_one_is_named(sifter, maildir):
    maildir.add(fresh_spam(7), ".Old.Inbox")
    maildir.folder(".Clients.Spam")
    plan = sifter.sort(maildir)
    assert (len(plan.to_junk), os.path.basename(plan.junk)) == (2, ".Junk")
    sifter.set_role(maildir.folder(".Other"), "junk")
    assert sifter.sort(maildir).junk.endswith(".Other")


def test_mail_never_moves_between_accounts(sifter, maildir, tmp_path):
    sifter.learn(maildir)
    raw, names = fresh_spam(7), ("home", "work")
    for name in names:
        Maildir(tmp_path / "Mail" / name / "INBOX").add(raw, flags=None)
        Maildir(tmp_path / "Mail" / name / "Junk")
    with pytest.raises(UsageError, match="several Inboxes"):
        sifter.sort(tmp_path / "Mail")
    for name in names:
        assert sifter.sort(tmp_path / "Mail" / name, apply=True, yes=True).to_junk
    assert [len(sifter.undo().returned) for _ in names] == [1, 1]


def test_a_star_that_the_user_puts_back_is_theirs(sifter, inbox, user, labels):
    sifter.sort("work", apply=True, star=True)
    user.client.remove_flags(user.uids(inbox["important"], "INBOX"), ["\\Flagged"])
    sifter.learn("work")
    user.client.add_flags(user.uids(inbox["important"], "INBOX"), ["\\Flagged"])
    sifter.undo()
    assert b"\\Flagged" in user.flags(inbox["important"])[0]
    assert labels("work")["flagged"] == 1


def test_the_users_later_acts_outrank_ours(sifter, inbox, user):
    user.client.create_folder("Work")
    sifter.sort("work", apply=True)
    user.move(inbox["spam"], JUNK, "Work")
    sifter.learn("work")
    user.move(inbox["spam"], "Work", JUNK)
    undone = sifter.undo()
    assert [result.message_id for result in undone.left] == [inbox["spam"]]
    sifter.learn(undone.returned[0].location, label="spam")
    assert [result.message_id for result in sifter.sort("work").to_junk] == [inbox["read spam"]]


def test_forgetting_does_not_make_undo_take_an_earlier_run(sifter, inbox, user, notices):
    sifter.sort("work", apply=True)
    user.add(fresh_spam(7))
    sifter.learn(sifter.sort("work", apply=True).to_junk[0].id[:9], label="forget")
    assert (sifter.undo().returned, "forgotten" in notices[-1]) == ([], True)
