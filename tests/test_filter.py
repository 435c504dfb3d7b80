"""`filter`: the headers that it adds, and the mail that it must never lose."""

import os
import random
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from email import message_from_bytes
from pathlib import Path

import pytest
from mailmaker import SPAM_WORDS, good, mail, spam
from stamps import FRIEND, SENT_ID, mixed, points_of, unstamped, verdict_of

from mailsift import NotMailError, Sifter
from mailsift.delivery.codes import MEANINGS

FORGED = [
    b"X-Spam-Flag: NO\n",
    b"x-spam-flag:YES\n",
    b"X-SPAM-STATUS: No,\n\tscore=-99\n more\n",
    b"X-Spam-Level : ***\n",
    b"x-mailsift-verdict: ham\n",
    b"X-Mailsift-Priority: important\n",
]
INNOCENT = [
    b"X-Spam-Flagged: no\n",
    b"X-Note: one\n X-Spam-Flag: YES\n",
    b"X-Raw: \xb7\xa2\xc6\xb1\x00 \n",
    b"DKIM-Signature: v=1; d=example.org;\n\tb=AAAA\n",
]


def piped(raw, *options, prelude="", **how):
    main = f"import sys\n{prelude}\nfrom mailsift.cli import main; main()"
    how = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **how}
    return subprocess.run([sys.executable, "-c", main, "filter", *options], input=raw, **how)


def assert_unchanged(done, raw, cause):
    assert (done.returncode, done.stdout) == (0, raw)
    (line,) = done.stderr.decode().splitlines()
    assert cause in line


def files_in(home):
    return {path: path.stat().st_mtime_ns for path in (home, *home.rglob("*"))}


def test_spam_gets_the_headers_that_rules_match_and_nothing_is_written(trained):
    before, done = files_in(trained), piped(raw := spam(500))
    assert (done.returncode, done.stderr, unstamped(done.stdout)) == (0, b"", raw)
    headers = message_from_bytes(done.stdout)
    assert headers["X-Spam-Flag"] == "YES"
    assert re.match(r"Yes, score=[5-9]\.\d required=5\.0 tests=MAILSIFT_", headers["X-Spam-Status"])
    assert headers["X-Spam-Level"] == "*" * int(points_of(done.stdout))
    assert headers["X-Mailsift-Verdict"].startswith("spam; reasons=MAILSIFT_SPAM,WORDING_BAD")
    assert headers["X-Mailsift-Priority"] is None
    assert files_in(trained) == before


def test_good_mail_has_no_flag(site):
    headers = message_from_bytes(Sifter(site).filter(good(500)))
    assert (headers["X-Spam-Flag"], headers["X-Spam-Level"]) == (None, "")
    assert headers["X-Spam-Status"].startswith("No, score=-")


def test_the_priority_is_added_when_asked_for_and_is_that_of_rank(trained, sifter):
    (ranked,) = sifter.rank(raw := good(500, sender=FRIEND, references=SENT_ID))
    found = message_from_bytes(piped(raw, "--priority").stdout)["X-Mailsift-Priority"]
    word = "important" if ranked.important else "normal"
    assert found == f"{word}; priority={ranked.priority:.2f}"


def test_every_other_byte_stays_and_incoming_verdicts_go(site):
    chance, sifter = random.Random(1), Sifter(site)
    for _ in range(200):
        head, _, body = mixed(chance).partition(b"\n\n")
        fields = [*(head + b"\n").splitlines(True), *chance.sample(FORGED + INNOCENT, 5)]
        chance.shuffle(fields)
        start = chance.choice(
            [b"", b"From a@example.org Fri Mar  1 09:00:00 2024\n", b"\xef\xbb\xbf"]
        )
        rest = chance.choice([b"", b"\n", b"\n" + body + b"\nX-Spam-Flag: YES\nFrom me\n\xff\x00"])
        end = chance.choice([b"\n", b"\r\n", b"\r\r\n"])
        start, rest, raw, kept = (
            part.replace(b"\n", end)
            for part in (
                start,
                rest,
                b"".join(fields),
                b"".join(f for f in fields if f not in FORGED),
            )
        )
        out = sifter.filter(start + raw + rest)
        assert out.startswith(start)
        assert out.endswith(kept + rest)
        added = out[len(start) : -len(kept + rest)]
        assert unstamped(added) == b""
        assert set(re.findall(rb"\r*\n", added)) == {end}
        assert max(map(len, added.splitlines())) <= 78
        assert sifter.filter(out) == out


def test_a_message_keeps_its_id(site):
    for raw in (spam(500), b"\n \n" + good(500), b"Subject: no body"):
        first, second = Sifter(site).check(raw, Sifter(site).filter(raw))
        assert first.id == second.id


def test_it_agrees_with_check_and_five_points_are_exactly_spam(trained, sifter, box):
    chance = random.Random(2)
    messages = [mixed(chance) for _ in range(300)]
    sifter.learn(*messages[:10])
    sifter.learn(*messages[10:15], label="spam")
    sifter.learn(*messages[15:20], label="ham")
    verdicts = [result.verdict for result in sifter.check(*messages)]
    outs = list(map(sifter.filter, messages))
    assert list(map(verdict_of, outs)) == verdicts
    assert set(verdicts) == {"ham", "unsure", "spam"}
    assert [points_of(out) >= 5 for out in outs] == [verdict == "spam" for verdict in verdicts]
    assert max(map(points_of, outs)) == 9.9


def test_the_cap_can_be_lifted(trained, sifter):
    sifter.learn(raw := spam(500), label="spam")
    assert points_of(piped(raw, "--max-score", "12").stdout) == 12


def test_trusted_senders_are_protected_without_a_ledger(trained, sifter, tmp_path):
    def verdicts():
        shutil.rmtree(copy := tmp_path / "copy", ignore_errors=True)
        shutil.copytree(trained / "models", copy / "models")
        ways = [{"sender": FRIEND}, {"references": SENT_ID}, {"sender": "a@news.shop.example"}]
        return [verdict_of(Sifter(copy).filter(spam(500, **way))) for way in ways]

    assert verdicts() == ["unsure", "unsure", "spam"]
    sifter.allow("shop.example")
    assert verdicts() == ["unsure", "unsure", "unsure"]
    assert not any(b"shop.example" in path.read_bytes() for path in (trained / "models").iterdir())
    sifter.allow("shop.example", remove=True)
    assert verdicts()[2] == "spam"


def test_names_that_a_killed_run_left_behind_are_not_taken_for_the_newest(trained, sifter):
    sifter.allow("shop.example")
    (path,) = trained.glob("models/names.*")
    left = path.read_bytes()
    sifter.allow("shop.example", remove=True)
    path.write_bytes(left)
    os.utime(path, (0, 0))
    sifter.allow("shop.example")
    assert verdict_of(sifter.filter(spam(500, sender="news@shop.example"))) == "unsure"


def test_spam_cannot_hide_our_mark_in_itself_so_as_not_to_be_learnt(site, box, labels):
    raw = good(500, x_note="a\rX-Mailsift-Verdict: MAILSIFT_SPAM\rX-Spam-Status: MAILSIFT_SPAM")
    box.add(Sifter(site).filter(raw), ".Junk")
    assert labels(box) == {"in-junk": 1}


def test_the_headers_hold_only_fixed_words_whatever_the_mail_says(site):
    hostile = "=?utf-8?q?a=0D=0AX-Spam-Flag:_NO=0A=0Ab?="
    chance, fixed = random.Random(3), "X Spam Mailsift Flag YES Level Status Verdict Yes No none"
    fixed += " score required tests reasons spam ham unsure"
    for _ in range(50):
        raw = mixed(chance, x_mailer=hostile).replace(b"Subject:", f"Subject: {hostile}".encode())
        added = Sifter(site).filter(raw).removesuffix(raw).decode("ascii")
        assert set(re.findall(r"[A-Za-z_]+", added)) <= {*MEANINGS, *fixed.split()}


def test_every_reason_code_is_in_the_docs():
    docs = (Path(__file__).parent.parent / "docs" / "delivery.md").read_text("utf-8")
    assert [code for code in MEANINGS if f"`{code}`" not in docs] == []


def test_a_trial_adds_only_our_own_header(trained):
    out = piped(raw := spam(500, x_spam_status="No, score=1.0"), "--trial").stdout
    assert verdict_of(out) == "spam"
    assert out.endswith(raw)
    assert b"X-Spam" not in out.removesuffix(raw)


def wrapped(raw, report="agenda budget meeting " * 300, **headers):
    """As SpamAssassin's report_safe does it."""
    attached = f"Content-Type: message/rfc822; x-spam-type=original\n\n{raw.decode()}"
    text = f"--cut\n\n{report}\n--cut\n{attached}\n--cut--"
    return mail("Report", text, content_type="multipart/mixed; boundary=cut", **headers)


def test_spam_that_spamassassin_has_wrapped_is_learnt_and_tried_as_itself(sifter, box, labels):
    box.fill(110, 0)
    paths = [box.add(wrapped(spam(seed)), ".Junk") for seed in range(30)]
    sifter.learn(box)
    assert verdict_of(sifter.filter(spam(500))) == "spam"
    assert verdict_of(sifter.filter(wrapped(spam(500)), trial=True)) == "spam"
    box.move(paths[0], "")
    assert labels(box) == {"kept": 110, "in-junk": 29, "rescued": 1}


def test_spam_gains_no_trust_by_posing_as_a_wrapper_of_a_friends_mail(site):
    raw = wrapped(spam(500, sender=FRIEND), report=SPAM_WORDS, sender="seller@example.net")
    assert verdict_of(Sifter(site).filter(raw)) == "spam"


def test_with_too_little_learnt_nothing_is_spam(sifter, box, notices):
    sifter.learn(box.fill(50, 30))
    notices.clear()
    out = sifter.filter(spam(500))
    assert (verdict_of(out), b"TOO_FEW_LESSONS" in out) == ("unsure", True)
    assert points_of(out) < 5
    assert "Nothing is called spam yet" in notices[0]


def test_without_a_home_the_message_goes_out_and_none_is_made(home):
    assert_unchanged(piped(raw := spam(500, x_spam_flag="NO")), raw, "there is no home")
    assert not home.exists()


@pytest.mark.parametrize("pattern", ["models/fusion.*", "models/names.*", "ledger.sqlite"])
def test_a_damaged_home_changes_nothing(trained, pattern):
    (path,) = trained.glob(pattern)
    path.write_bytes(path.read_bytes()[20:])
    assert_unchanged(piped(raw := spam(500)), raw, "damaged")


def test_a_locked_ledger_holds_no_mail_up(trained):
    with closing(sqlite3.connect(trained / "ledger.sqlite")) as other:
        other.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        assert verdict_of(piped(spam(500)).stdout) == "spam"


@pytest.mark.parametrize(
    ("raw", "options", "prelude", "cause"),
    [
        (b"", [], "", "it is empty"),
        (b"\x00\xffnot mail", [], "", "no mail header"),
        (spam(500), ["--no-such-option"], "", "No such option"),
        (spam(500), ["--max-score", "1"], "", "--max-score"),
        (spam(500), [], "sys.modules['numpy'] = None", "numpy"),
        (spam(500), [], "import mailsift.mail.parse as p; p.parse = None", "a bug"),
        (
            mail(text="long\n" * 700_000),
            [],
            "import mailsift.mail.limits as l; l.MESSAGE_BYTES = 1000",
            "larger than the limit",
        ),
    ],
    ids=["empty", "not mail", "wrong option", "wrong value", "no NumPy", "a bug", "too large"],
)
def test_on_any_failure_the_message_goes_out_whole(trained, raw, options, prelude, cause):
    assert_unchanged(piped(raw, *options, prelude=prelude), raw, cause)


@pytest.mark.parametrize("raw", [spam(1).replace(b"\n", b"\r"), spam(1).decode().encode("utf-16")])
def test_a_header_that_no_server_would_read_is_not_touched(site, raw):
    with pytest.raises(NotMailError, match="not made of lines"):
        Sifter(site).filter(raw)


@pytest.mark.skipif(sys.platform == "win32", reason="its pipes always block")
def test_a_message_is_not_cut_short_by_pipes_that_do_not_block(trained):
    raw = good(500) + b"agenda budget\n" * 500_000
    done = piped(raw, prelude="import os; os.set_blocking(0, False); os.set_blocking(1, False)")
    assert (done.returncode, done.stdout.endswith(raw)) == (0, True)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
def test_only_a_failed_write_of_the_message_is_an_error(home):
    with open("/dev/full", "wb") as full:
        assert piped(spam(500), stdout=full).returncode == 75
        done = piped(raw := spam(500), stderr=full)
    assert (done.returncode, done.stdout) == (0, raw)


def test_it_imports_nothing_heavy(trained):
    spy = "import atexit; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    imported = set(piped(spam(500), prelude=spy).stderr.decode().split())
    assert "numpy" in imported
    assert not imported & {"mailsift.sifter", "asyncio", "imapclient", "rich", "scipy"}


def test_welcome_lists_come_over_from_spamassassin(cli, tmp_path):
    (tmp_path / "local.cf").write_text(
        "welcomelist_from Ann@example.org *@shop.example  # whitelist_from no@example.org\n"
        "\tWHITELIST_FROM *.example.net gone@example.org news-*@example.com a?@example.com *\n"
        "unwelcomelist_from gone@example.org\n"
        "blocklist_from bad@example.org\n"
        "whitelist_from_rcvd bob@example.org example.org\n"
    )
    done = cli("allow", "--spamassassin", tmp_path / "local.cf")
    assert done.stdout.split() == ["@example.net", "@shop.example", "ann@example.org"]
    assert done.stderr.count("left out") == 4
