"""The page over HTTP: who may ask, what it shows, and what a correction does."""

import html
import os
import re
import signal
import socket
import stat
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlencode

import pytest
from imapserver import Proxy, eventually
from imapuser import JUNK, TODAY
from mailmaker import ME, Maildir, good, mail, mbox, spam
from webuser import Served, id_of

import mailsift
from mailsift import Sifter
from mailsift.web.language import chinese

INVOICE = mail("季度报告", "请查收发票和合同。Naïve café budgets.", sender="王芳 <fang@example.cn>")
QUESTION = mail("Lunch", "Shall we meet?", sender="bo@example.org", message_id="<q@example.org>")
ANSWER = mail("Re: Lunch", "Gladly.", sender=ME, to="bo@example.org", in_reply_to="<q@example.org>")
CHEAP = spam(77, subject="cheap casino", text="cheap casino jackpot winner 中奖")
ODD_SENDER = '"ann subject:zebra"@example.org'
QUOTING = mail("Hello", sender=ODD_SENDER)

DEEP = mail("Deep", "Hello" + "<div>" * 20_000, content_type="text/html")
# The parser repeats an unclosed link in every later block.
ECHOING = mail(
    "Echo",
    f'<p><a href="http://a.example/{"x" * 99_000}">' + "<p>Hello" * 500,
    content_type="text/html",
)


def files_in(box):
    """Each message's folder, flags and bytes."""
    paths = (path for path in box.path.rglob("*") if path.is_file())
    return sorted((path.parent, path.name.partition(":")[2], path.read_bytes()) for path in paths)


def folders_of(box, raw):
    return [
        str(part.parent.relative_to(box.path)) for part, _, held in files_in(box) if held == raw
    ]


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """For the tests that change nothing."""
    box = Maildir(tmp_path_factory.mktemp("mail")).fill()
    for raw, folder in ((INVOICE, ""), (QUESTION, ""), (ANSWER, ".Sent")):
        box.add(raw, folder)
    for raw in (QUOTING, *(mail(sender=ODD_SENDER) for _ in range(19))):
        box.add(raw, ".Archive")
    for raw in (CHEAP, DEEP, ECHOING):
        box.add(raw, flags=None)
    home = tmp_path_factory.mktemp("home")
    with Served("web", box.path, "--home", home, "--me", ME) as served:
        served.box, served.home = box, home
        yield served.ready()


PAGES = ["", "inbox/rest", "search?q=a", "review", "insights", "insights/spam.svg", "version"]
PAGES += [f"message/{id_of(INVOICE)}", f"message/{id_of(INVOICE)}/html", "static/page.js"]


def test_the_secret_is_traded_for_a_cookie_that_other_ports_do_not_get(shared):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\w{16}/\?secret=[\w-]{43}", shared.url)
    assert shared.welcome.headers["Location"] == shared.root
    assert f"HttpOnly; Path={shared.root[:-1]};" in shared.welcome.headers["Set-Cookie"]
    assert shared.cookie.partition("=")[2] not in shared.url


@pytest.mark.parametrize("path", [*PAGES, "/", "/nowhere", "?secret=wrong", "?secret=%E4%B8%AD"])
def test_without_the_cookie_a_page_is_refused_and_gives_nothing_away(shared, path):
    refusal = shared.ask(path, cookie="mailsift=guess")
    assert refusal.status == 403
    assert shared.root.strip("/") not in f"{refusal.headers}{refusal.text}"


def test_a_foreign_host_or_origin_is_refused_even_with_the_cookie(shared):
    before, form = files_in(shared.box), {"id": id_of(INVOICE), "lesson": "spam"}
    assert shared.ask(host=f"evil.example:{shared.port}").status == 403
    for origin in ("https://evil.example", "null", f"http://127.0.0.1:{shared.port + 1}"):
        assert shared.ask("correct", form, origin=origin).status == 403
    assert shared.ask("correct", form, cookie="").status == 403
    assert files_in(shared.box) == before


def test_no_get_changes_mail_or_labels(shared):
    before = files_in(shared.box), Sifter(shared.home).status().labels
    assert {shared.ask(path).status for path in PAGES} == {200}
    for action in ("correct", "undo", "undo-run"):
        assert shared.ask(f"{action}?id={id_of(INVOICE)}&lesson=spam&run=1").status == 405
    assert (files_in(shared.box), Sifter(shared.home).status().labels) == before


@pytest.mark.parametrize(
    ("path", "form", "status", "words"),
    [
        ("message/" + "0" * 32, None, 404, "does not know this message"),
        ("message/xyz", None, 404, "does not know this message"),
        (f"message/{id_of(INVOICE)}/file/3", None, 404, "no such page"),
        ("search?in=attic", None, 400, "makes no sense"),
        ("search?page=99999999999999999999999", None, 200, "Nothing is here"),
        ("correct", {"id": id_of(INVOICE), "lesson": "forget"}, 400, "no correction"),
        ("correct", {"id": "12", "lesson": "spam"}, 400, "whole ids"),
        ("correct", {"id": "0" * 32, "lesson": "spam"}, 404, "does not know this message"),
        ("undo", {"number": "x"}, 400, "makes no sense"),
        ("undo-run", {"run": "7"}, 400, "no run 7"),
    ],
)
def test_a_bad_request_gets_a_plain_sentence(shared, path, form, status, words):
    response = shared.ask(path, form)
    assert response.status == status
    assert words in response.text


def test_an_action_leads_back_only_to_the_page_itself(shared):
    response = shared.ask("undo", {"back": "//evil.example/"})
    assert response.headers["Location"] == f"{shared.root}?done=nothing-to-undo"


@pytest.mark.parametrize(
    "query",
    ["票", "合同", "季度报告", "王芳", "naive CAFE", "budgets 发票", "from:fang", '"naïve café"'],
)
def test_a_search_finds_words_of_any_length_in_either_language(shared, query):
    assert id_of(INVOICE) in shared.search(query)


@pytest.mark.parametrize("query", ["同合", "subject:合同", '" OR * NEAR(', "\0", "café -zebra"])
def test_a_search_takes_what_is_typed_as_words_that_must_all_be_there(shared, query):
    assert "No message has all of those words" in shared.read(f"search?{urlencode({'q': query})}")


def test_the_search_index_is_private(shared):
    modes = {stat.S_IMODE(path.stat().st_mode) for path in shared.home.rglob("search.*")}
    assert modes == {0o600} or os.name == "nt"


def test_a_message_comes_with_its_thread_its_history_and_a_reply_link(shared):
    page = shared.read(path := f"message/{id_of(QUESTION)}")
    assert "Gladly." in page
    assert "Mail from them 1 You answered 1 You wrote to them 1" in page
    assert (
        "mailto:bo@example.org?subject=Re%3A%20Lunch&amp;In-Reply-To=%3Cq" in shared.ask(path).text
    )


def test_the_telling_words_are_marked_and_the_reasons_are_in_chinese_too(shared):
    path = f"message/{id_of(CHEAP)}"
    prose = shared.ask(path).text.partition('class="prose"')[2].partition("</article>")[0]
    assert '<mark class="spam">' in prose
    assert "The wording is like your spam" in shared.read(path)
    assert "措辞像你的垃圾邮件" in shared.read(path, accept_language="zh-CN,en;q=0.5")


@pytest.mark.parametrize("raw", [DEEP, ECHOING], ids=["deep", "echoing"])
def test_html_that_would_swamp_a_parser_stays_small_and_readable(shared, raw):
    frame = shared.ask(f"message/{id_of(raw)}/html").text
    assert "Hello" in frame
    assert len(frame) < len(raw)


def test_every_sentence_of_the_page_has_its_chinese_with_the_same_blanks():
    web = Path(mailsift.__file__).parent / "web"
    sources = "".join(p.read_text("utf-8") for p in [*web.glob("templates/*"), *web.glob("*.py")])
    used = {text for _, text in re.findall(r"""(?:\b_|translate)\((["'])(.*?)\1""", sources)}
    assert used - chinese().keys() == set()
    for english, translated in chinese().items():
        blanks = [
            set(re.findall(r"{\w+}", t.replace("{month}", "{name}"))) for t in (english, translated)
        ]
        assert blanks[0] == blanks[1], english


def test_corrections_teach_and_move_and_undo_restores_everything(box, labels, sifter):
    box.fill()
    box.add(kept := good(500), flags="FS")
    box.add(unread := good(501), flags=None)
    box.add(junked := spam(502), ".Junk")
    before = labels(box), files_in(box)
    with Served("web", box.path) as served:
        served.ready().post("correct", id=[id_of(kept), id_of(unread)], lesson="spam")
        served.shows("2 messages marked as spam. Moved to Junk.", "?done=1")
        assert folders_of(box, kept) == folders_of(box, unread) == [".Junk"]
        assert served.ids("") == []
        served.post("correct", id=id_of(junked), lesson="important")
        served.shows("Moved to the Inbox.", "?done=2")
        assert served.ids("inbox/important") + served.ids("inbox/waiting") == [id_of(junked)]
        assert (labels(box)["taught-spam"], labels(box)["taught-good"]) == (2, 1)

        served.post("correct", id=id_of(kept), lesson="ham")
        assert "undo that first" in served.ask("undo", {"number": 1}).text
        for _ in range(3):
            assert "Undone." in served.post("undo")
        eventually(lambda: "Moving" not in served.read("?done=1"))
        assert "There is nothing to undo." in served.post("undo")
    assert (labels(box), files_in(box)) == before
    assert not sifter.explain(id_of(junked)).important
    assert (served.process.returncode, served.rest_of_output) == (0, b"")


def test_the_command_undo_takes_back_a_correction_but_a_rescue_only_by_number(box, labels, sifter):
    box.fill().add(raw := good(500))
    box.add(junked := spam(501), ".Junk")
    before = labels(box), files_in(box)
    with Served("web", box.path) as served:
        served.ready().post("correct", id=id_of(raw), lesson="spam")
        served.post("correct", id=id_of(junked), lesson="ham")
    assert [result.id for result in sifter.undo().returned] == [id_of(raw)]
    assert (sifter.undo(), folders_of(box, junked)) == (None, ["."])
    sifter.undo(2)
    assert (labels(box), files_in(box)) == before


def test_insights_show_what_sort_has_moved_and_undo_it(box, sifter):
    box.fill().add(raw := spam(500, day=TODAY), flags=None)
    sifter.sort(box, apply=True, yes=True)
    with Served("web", box.path) as served:
        assert "1 to Junk" in served.ready().read("insights")
        served.post("undo-run", run=1)
        assert folders_of(box, raw) == ["."]
        assert id_of(raw) in served.ids("")


def test_mail_that_changes_behind_the_page_loses_no_correction(box, labels, sifter, home):
    box.fill()
    renamed, deleted, secret = good(500), good(501), mail("Diagnosis", "xylophone")
    paths = [box.add(raw, ".Archive") for raw in (renamed, deleted, secret)]
    with Served("web", box.path) as served:
        assert served.ready().search("xylophone") == [id_of(secret)]
        paths[0].rename(f"{paths[0]}R")
        paths[1].unlink()
        assert "has gone from the mailbox" in served.read(f"message/{id_of(deleted)}")
        served.post("correct", id=[id_of(renamed), id_of(deleted)], lesson="spam")
        eventually(lambda: folders_of(box, renamed) == [".Junk"])

        sifter.learn(id_of(secret), label="forget")
        eventually(lambda: served.search("meeting"))
        assert served.search("xylophone") == []
    assert not any(b"xylophone" in path.read_bytes() for path in home.rglob("search.*"))
    assert labels(box)["taught-spam"] == 2


def test_a_small_mbox_says_what_it_lacks_and_is_taught_but_never_changed(tmp_path, labels):
    (path := tmp_path / "inbox.mbox").write_bytes(held := mbox(INVOICE, CHEAP))
    with Served("web", path) as served:
        page = served.ready().read()
        assert "until there are 20 spam messages, and there are 0" in page
        assert "There is no sent mail" in page
        eventually(lambda: "Fetching" not in served.read(f"message/{id_of(INVOICE)}"))
        assert "has gone" not in served.read(f"message/{id_of(INVOICE)}")
        assert "this mailbox is only read" in served.post("correct", id=id_of(CHEAP), lesson="spam")
    assert path.read_bytes() == held
    assert labels(path)["taught-spam"] == 1


@pytest.mark.parametrize("hidden", [[], [b"MOVE"]])
def test_an_account_is_corrected_through_an_outage(account, user, proxy, labels, hidden):
    proxy.hidden = hidden
    known_as = user.add(raw := good(500, day=TODAY), "INBOX", "\\Seen", "\\Flagged")
    before = labels("work"), user.contents(), user.contents(JUNK)
    with Served("web", "work") as served:
        served.ready()
        proxy.on_command = lambda _: Proxy.CUT
        served.shows("cannot be fetched just now", f"message/{id_of(raw)}")
        served.post("correct", id=id_of(raw), lesson="spam")
        served.shows("Your corrections are saved")
        proxy.on_command = lambda line: line
        served.shows("Moved to Junk.", "?done=1")
        assert (user.flags(known_as), len(user.flags(known_as, JUNK))) == ([], 1)
        served.post("undo")
        eventually(lambda: "Moving" not in served.read("?done=1"))
        assert (labels("work"), user.contents(), user.contents(JUNK)) == before

        user.add(mail("Just in", day=TODAY))
        served.shows("Just in")
    assert "BODY[]" not in b"".join(proxy.commands).decode()


def test_a_rescue_that_could_not_be_made_is_reported_and_offered_again(
    account, user, proxy, labels
):
    known_as = user.add(raw := spam(500, day=TODAY), JUNK)
    labels("work")
    proxy.on_command = lambda _: Proxy.CUT
    with Served("web", "work") as served:
        assert "cannot be read just now" in served.ready().read()
        served.post("correct", id=id_of(raw), lesson="ham")
    assert "could not be moved" in served.errors
    proxy.on_command = lambda line: line
    with Served("web", "work") as served:
        assert "you called good is still in Junk" in served.ready().read("review")
        served.post("correct", id=id_of(raw), lesson="ham")
        eventually(lambda: user.flags(known_as))


def test_a_query_that_is_not_text_is_refused_like_any_other(shared):
    with socket.create_connection(("127.0.0.1", shared.port)) as line, line.makefile("rb") as reply:
        line.sendall(b"GET //x?\xff HTTP/1.1\r\nHost: 127.0.0.1:%d\r\n\r\n" % shared.port)
        assert b" 403 " in reply.readline()


def test_a_senders_address_is_never_search_syntax(shared):
    for path in (f"message/{id_of(QUOTING)}", "insights"):
        links = map(
            html.unescape, re.findall(r'"(/[^"]*q=from[^"]*zebra[^"]*)', shared.ask(path).text)
        )
        assert [len(shared.ids(link)) for link in links] == [20]


@pytest.mark.parametrize("answer", [Proxy.CUT, "NO Mailbox is locked"], ids=["cut", "refused"])
def test_an_inbox_that_breaks_while_it_is_read_stays_listed(account, user, proxy, sifter, answer):
    user.add(raw := good(500, day=TODAY))
    sifter.learn("work")
    user.add(good(501, day=TODAY))
    proxy.on_command = lambda line: answer if re.search(rb"FETCH|SEARCH", line) else line
    with Served("web", "work") as served:
        assert id_of(raw) in served.ready().ids("")
        served.shows("cannot be read just now")


def test_undo_says_that_it_cannot_bring_back_forgotten_mail(box, sifter):
    box.fill().add(raw := good(500))
    with Served("web", box.path) as served:
        served.ready().post("correct", id=id_of(raw), lesson="spam")
        served.shows("Moved to Junk.", "?done=1")
        sifter.learn(id_of(raw), label="forget")
        served.post("undo")
        served.shows("It could not be moved back.", "?done=1")


def test_undo_brings_back_mail_that_sort_moved_on_the_corrections_word(box, sifter, labels):
    box.fill(spams=0).add(raw := good(500, day=TODAY))
    sifter.learn(*map(spam, range(30)), label="spam")
    before = labels(box), files_in(box)
    with Served("web", box.path) as served:
        assert "no Junk folder" in served.ready().post("correct", id=id_of(raw), lesson="spam")
        box.folder(".Junk")
        sifter.sort(box, apply=True, yes=True)
        assert folders_of(box, raw) == [".Junk"]
        served.post("undo")
        eventually(lambda: "Moving" not in served.read("?done=1"))
    assert (labels(box), files_in(box)) == before


def test_an_undo_that_was_cut_off_says_how_to_finish_it(account, user, proxy, sifter):
    known_as = user.add(raw := good(500, day=TODAY))
    with Served("web", "work") as served:
        served.ready().post("correct", id=id_of(raw), lesson="spam")
        served.shows("Moved to Junk.", "?done=1")
        proxy.on_command = lambda _: Proxy.CUT
        served.post("undo")
    assert "`mailsift undo 1`" in served.errors
    proxy.on_command = lambda line: line
    sifter.undo(1)
    assert (len(user.flags(known_as)), user.flags(known_as, JUNK)) == (1, [])


def test_what_another_command_teaches_reaches_the_page(box, sifter):
    box.fill().add(raw := spam(500), flags=None)
    with Served("web", box.path) as served:
        assert served.ready().ids("inbox/spam") == [id_of(raw)]
        sifter.allow("seller500@example.net")
        eventually(lambda: served.ids("inbox/spam") == [])
        sifter.learn(id_of(raw), label="spam")
        eventually(lambda: served.ids("inbox/spam") == [id_of(raw)])


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_the_demo_leaves_no_file_behind(tmp_path, monkeypatch, name):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    before = signal.signal(getattr(signal, name), signal.SIG_DFL)  # in case of nohup
    with Served("demo", "--web") as served:
        signal.signal(getattr(signal, name), before)
        served.process.send_signal(getattr(signal, name))
        assert served.process.wait(30) == 0
    assert list(tmp_path.iterdir()) == []


def test_a_worker_ends_in_the_middle_of_a_call_when_its_parent_is_killed():
    program = """if True:
        import functools, os, subprocess, sys
        from mailsift import workers
        subprocess.DEVNULL = None  # so that the worker holds our standard error open
        call = "import os, time; os.write(2, b'busy'); time.sleep(600)"
        workers.Worker().start(functools.partial(exec, call)).result()
    """
    with subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.PIPE) as parent:
        assert os.read(parent.stderr.fileno(), 4) == b"busy"
        parent.kill()
        parent.communicate(timeout=30)


def test_what_cannot_be_served_gets_one_line(cli, box):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        assert "cannot listen on port" in cli("web", box.path, "--port", port, status=1).stderr
    assert "No such file" in cli("web", box.path / "missing", status=1).stderr
    assert "name a mailbox" in cli("web", "-", status=2).stderr
    assert "need --web" in cli("demo", "--no-browser", status=2).stderr
