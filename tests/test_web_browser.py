"""The page in Chromium."""

import base64
import threading
from email.message import EmailMessage
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from axe_playwright_python.sync_playwright import Axe
from mailmaker import Maildir, good, mail, spam
from playwright.sync_api import expect, sync_playwright
from webuser import Served, id_of

expect.set_options(timeout=30_000)

DOT = base64.b64decode("R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==")
TRICK = """"'><img src={trap}/text onerror=fetch('{trap}/ran')>"""
HOSTILE = """<html><head><base href="{trap}/"><meta http-equiv="refresh" content="0;url={trap}/go">
<link rel="stylesheet" href="{trap}/css"><link rel="prefetch" href="{trap}/prefetch">
<style>@import "{trap}/import"; @font-face {{font-family: x; src: url({trap}/font)}}
p {{font-family: x}} .leads-to {{display: none}}</style></head>
<body background="{trap}/paper" onload="fetch('{trap}/ran')"><script>fetch('{trap}/ran')</script>
<p style="background: url({trap}/style); position: fixed">
Dear customer &lt;b&gt;agenda&lt;/b&gt;</p>
<img src="{trap}/pixel" srcset="{trap}/set 2x" alt="<i>Logo</i>"><img src="cid:dot">
<img src="../..">
<svg><image href="{trap}/svg"/></svg><video poster="{trap}/poster" src="{trap}/film"></video>
<iframe src="{trap}/frame"></iframe><object data="{trap}/object"></object>
<form action="{trap}/form"><input type="image" src="{trap}/input" autofocus></form>
<math><mtext><table><mglyph><style><img src="{trap}/mutant"></style></mglyph></table></mtext></math>
<a href="javascript:fetch('{trap}/ran')">Run</a> <a href="../../../undo">Relative</a>
<a href="https://bank.example@evil.example/" ping="{trap}/ping">https://bank.example</a>
<a href="https://b\u0430nk.example/">Sign in</a></body></html>"""


@pytest.fixture(scope="module")
def browser(program):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def visit(browser):
    """Opens the printed URL. A script's error, or a breach of the policy, fails the test."""
    pages, errors = [], []

    def open_page(served, **options):
        pages.append(page := browser.new_page(**options))
        page.on("pageerror", errors.append)
        page.on("console", lambda said: "Security Policy" in said.text and errors.append(said.text))
        page.goto(served.url)
        expect(page.locator(".row").first).to_be_visible()
        return page

    yield open_page
    for page in pages:
        page.context.close()
    assert errors == []


@pytest.fixture(scope="module")
def demo():
    with Served("demo", "--web") as served:
        yield served


@pytest.fixture
def trap():
    """A server on another port, which notes what is asked of it."""

    class Noting(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append((self.path, self.headers["Cookie"]))
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Noting) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def test_the_demo_is_corrected_and_undone_by_keys_alone(demo, visit):
    page = visit(demo)
    first, second = page.locator(".waiting .subject").all_inner_texts()[:2]
    current, toast = page.locator(".row:focus-within .subject"), page.get_by_role("status")
    page.keyboard.type("jjk!")
    expect(toast).to_contain_text("Marked as spam. Moved to Junk.")
    expect(current).to_have_text(second)
    expect(page.get_by_text(first)).to_have_count(0)
    assert first in demo.ready().read("search?in=junk")

    page.keyboard.type("-")
    expect(page.locator(".rest .row", has_text=second)).to_contain_text("You marked it unimportant")
    page.keyboard.type("zz")
    expect(current).to_have_text(first)
    expect(page.locator(".waiting .subject").nth(1)).to_have_text(second)
    assert first not in demo.read("search?in=junk")

    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_contain_text(first)
    page.wait_for_load_state()
    page.keyboard.type("u")
    expect(current).to_have_text(first)
    page.keyboard.type("?")
    expect(page.get_by_role("dialog")).to_contain_text("Undo")
    page.keyboard.press("Escape")
    page.keyboard.type("/船期")
    page.keyboard.press("Enter")
    expect(page.locator(".row mark").first).to_have_text("船期")


def test_a_cluster_is_settled_at_once_but_for_its_exceptions(demo, visit):
    page = visit(demo)
    page.get_by_role("navigation").get_by_role("link", name="Review").click()
    cluster = page.locator(".cluster").first
    expect(cluster).to_contain_text("2 filed as spam, but like good mail")
    cluster.get_by_role("checkbox", name="宁波").uncheck()
    cluster.get_by_role("button", name="Not spam").click()
    expect(page.get_by_role("status")).to_contain_text("Marked as not spam. Moved to the Inbox.")
    expect(cluster.get_by_role("listitem")).to_have_count(1)
    assert "second cafe" in demo.read()
    assert "宁波" not in demo.read()
    page.get_by_role("status").get_by_role("button", name="Undo").click()
    expect(page.locator(".cluster", has_text="second cafe")).to_be_visible()


def test_the_spam_key_rescues_a_cluster_that_lies_in_junk_as_it_does_a_row(demo, visit):
    page = visit(demo.ready())
    page.goto(demo.base + "review")
    page.keyboard.type("j!")
    expect(page.get_by_role("status")).to_contain_text("marked as not spam. Moved to the Inbox.")
    page.keyboard.type("z")
    expect(page.locator(".cluster.good").get_by_role("listitem")).to_have_count(2)


@pytest.mark.parametrize(
    ("locale", "scheme", "width"), [("en-GB", "light", 1280), ("zh-CN", "dark", 360)]
)
def test_every_page_passes_axe_and_fits_its_window(demo, visit, locale, scheme, width):
    size = {"width": width, "height": 800}
    page = visit(demo.ready(), locale=locale, color_scheme=scheme, viewport=size)
    messages = (demo.search(words)[0] for words in ("装箱单", "spring auction", "suspended"))
    paths = ["?done=nothing-to-undo", "search?q=invoice", "review", "insights", "nowhere"]
    for path in [*paths, *(f"message/{id}" for id in messages)]:
        page.goto(demo.base + path)
        found = Axe().run(page, options={"iframes": False})
        assert found.violations_count == 0, f"{path}: {found.generate_report()}"
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
        assert page.locator("html").get_attribute("lang")[:2] == locale[:2]


def test_the_language_can_be_changed_and_forms_work_without_script(demo, visit):
    page = visit(demo.ready(), java_script_enabled=False)
    page.get_by_role("button", name="中文").click()
    page.locator(".row", has_text="Harbour Bank").get_by_role(
        "button", name="重要", exact=True
    ).click()
    expect(page.locator("section.important")).to_contain_text("你把它标为了重要")
    page.get_by_role("button", name="撤销").click()
    expect(page.locator("section.rest")).to_contain_text("你从未回复过 Harbour Bank")


def test_new_mail_appears_by_itself_and_a_stopped_server_is_reported(box, visit):
    box.fill().add(good(500, subject="Already here"))
    with Served("web", box.path) as served:
        page = visit(served)
        page.keyboard.type("j")
        box.add(spam(501, subject="Just in"), flags=None)
        expect(page.get_by_text("Just in", exact=True)).to_be_visible()
        expect(page.locator(".row:focus-within")).to_contain_text("Already here")
    expect(page.get_by_role("status")).to_contain_text("mailsift has stopped")


def hostile_mail(trap):
    message, trick = EmailMessage(), TRICK.format(trap=trap)
    message["Subject"], message["To"] = trick, "me@example.com"
    message["From"] = f"=?utf-8?b?{base64.b64encode(trick.encode()).decode()}?= <x@example.net>"
    message.set_content(HOSTILE.format(trap=trap), subtype="html")
    message.add_related(DOT, "image", "gif", cid="<dot>")
    message.add_attachment(HOSTILE.format(trap=trap), subtype="html", filename=f"../{trick}.html")
    return message.as_bytes()


def test_hostile_mail_runs_no_script_and_makes_no_request(tmp_path, visit, trap):
    box, trick = Maildir(tmp_path / "mail"), TRICK.format(trap=trap.url)
    box.add(raw := hostile_mail(trap.url))
    box.add(plain := mail("Plain", f"{trick} http://bank.example@evil.example/"))
    with Served("web", box.path) as served:
        page, requests = visit(served.ready()), []
        page.context.on("request", lambda request: requests.append(request.url))
        for path in ("", "search?q=img", "insights", f"message/{id_of(plain)}"):
            page.goto(served.base + path)
            assert trick[2:] in page.locator("main").inner_text()
        expect(page.locator(".leads-to").last).to_have_text("evil.example")

        page.goto(f"{served.base}message/{id_of(raw)}")
        frame = page.frame_locator("iframe[sandbox]")
        expect(frame.locator("body")).to_contain_text("Dear customer <b>agenda</b>")
        expect(frame.locator("body")).to_contain_text("<i>Logo</i>")
        assert frame.locator("img").evaluate("image => image.naturalWidth") == 1
        assert frame.locator("body").evaluate("() => origin") == "null"
        assert frame.locator(".leads-to:visible").all_inner_texts() == [
            "evil.example",
            "xn--bnk-6cd.example",
        ]
        expect(frame.locator("a[href]")).to_have_count(2)
        with page.expect_download() as download:
            page.locator(".files a", has_text=trick).click()
        assert "/" not in download.value.suggested_filename
        saved = served.ask(f"message/{id_of(raw)}/file/1")
        assert saved.headers["Content-Type"] == "application/octet-stream"
        assert saved.headers["Content-Disposition"].startswith("attachment")

        page.goto(f"{served.base}message/{id_of(raw)}/html")  # outside its frame
        assert page.evaluate("origin") == "null"
        assert [url for url in requests if not url.startswith(served.base)] == []
        assert trap.asked == []

        page.goto(f"{trap.url}/visited")
        assert trap.asked[0] == ("/visited", None)
