"""`serve`: the spamd protocol, with real spamc and with clients that misbehave."""

import json
import os
import random
import resource
import shutil
import signal
import socket
import sqlite3
import struct
import subprocess
import tempfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest
from imapserver import eventually
from mailmaker import good, mail, spam
from spamdserver import Reply, Spamd, read_all, request
from stamps import FRIEND, mixed, points_of, unstamped, verdict_of

from mailsift import Sifter

SPAM, GOOD = spam(500), good(500)
LARGE = spam(501) + b"lottery prize\n" * 50_000


@pytest.fixture(scope="module")
def server(site):
    with Spamd(site, "--max-size", "1000000") as server:
        yield server
        assert "Traceback" not in server.log


@pytest.fixture
def spamc(program):
    def run(port, *options, raw=SPAM, status=0):
        command = [program("spamc"), "-F", os.devnull, *(["-p", str(port)] if port else [])]
        done = subprocess.run([*command, *options], input=raw, capture_output=True)
        assert done.returncode == status, done.stderr
        return done.stdout

    return run


def test_spamc_for_every_verb_that_judges(spamc, server, site):
    port, stamped = server.port, Sifter(site).filter(SPAM)
    score = b"%.1f/5.0\n" % points_of(stamped)
    assert spamc(port, "-x") == spamc(port, "-x", "--headers") == stamped
    assert spamc(port, "-x", "-E", status=1) == stamped
    assert spamc(port, "-x", "-c", status=1) == score
    assert spamc(port, "-x", "-c", raw=GOOD).startswith(b"-")
    assert spamc(port, "-x", "-y").startswith(b"MAILSIFT_SPAM,WORDING_BAD")
    assert spamc(port, "-x", "-R").startswith(score + b"mailsift: spam")
    assert b"MAILSIFT_SPAM" in spamc(port, "-x", "-r")
    assert spamc(port, "-x", "-r", raw=GOOD) == b""
    assert spamc(port, "-x", "-K") == b"SPAMD/1.5 0\n"
    crlf = LARGE.replace(b"\n", b"\r\n")
    for options in ([], ["--headers"]):
        assert spamc(port, "-x", "-s", "999999", *options, raw=crlf) == Sifter(site).filter(crlf)


@pytest.mark.parametrize("gap", [b"\n\r\n", b"\r\n\n", b"\nX-Spam-Flag: NO\r\n\r\n"])
@pytest.mark.parametrize("start", [b"", b"\n\n"])
def test_spamc_loses_nothing_when_it_joins_our_header_to_its_body(spamc, server, start, gap):
    raw = start + b"Subject: Minutes" + gap + b"The first paragraph.\n\nThe second.\n"
    assert unstamped(spamc(server.port, "-x", "--headers", raw=raw)) == unstamped(raw)


def test_spamc_teaches_and_the_new_model_is_used_at_once(spamc, trained, sifter):
    with Spamd(trained, "--allow-tell") as server:
        assert b"successfully" in spamc(server.port, "-L", "ham")
        assert not server.ask("CHECK", SPAM).is_spam
        assert b"successfully" in spamc(server.port, "-L", "forget")
        assert server.ask("CHECK", SPAM).is_spam
        assert b"successfully" in spamc(server.port, "-L", "spam", raw=GOOD)
        assert server.ask("CHECK", GOOD).points == 9.9
        assert server.tell("spam", b"not mail").code == 65
        assert server.ask("TELL", SPAM, message_class="spam", set="remote").headers == {}
        assert server.tell("spam", server.ask("PROCESS", spam(502)).body).headers == {}
        from_line = b"From a@example.org Fri Mar  1 09:00:00 2024\n"
        server.tell("spam", from_line + spam(503) + b"\n" + from_line + good(503))
        assert sifter.status().labels["taught-spam"] == 2
        sifter.allow("seller504@example.net")
        assert not server.ask("CHECK", spam(504)).is_spam


def test_tell_is_refused_by_default(spamc, server, site):
    spamc(server.port, "-L", "ham", status=74)
    assert server.tell("ham", LARGE).code == 69
    assert Sifter(site).status().labels["taught-good"] == 0


def test_the_reply_suits_the_clients_version(server):
    def head(verb, version):
        reply = Reply.of(server.exchange(request(verb, SPAM, version)))
        assert int(reply.headers.get("Content-length", len(reply.body))) == len(reply.body)
        return reply.status, *reply.headers

    ok = "SPAMD/1.1 0 EX_OK"
    assert head("REPORT", "1.2") == head("CHECK", "1.5") == (ok, "Spam")
    assert head("REPORT", "1.3") == head("PROCESS", "1.5") == (ok, "Content-length", "Spam")
    assert head("PROCESS", "1.2") == (ok, "Content-length")
    oldest = server.exchange(b"PROCESS SPAMC/1.0\r\n" + SPAM)
    assert oldest.startswith(b"SPAMD/1.0 0 EX_OK\r\nX-Mailsift-Verdict: spam")
    assert server.ask("REPORT", GOOD, version="1.2").body.decode("ascii")
    assert server.exchange(b"PING SPAMC/1.2\r\n") == b"SPAMD/1.5 0 PONG\r\n"
    assert server.exchange(b"SKIP SPAMC/1.5\r\n\r\n") == server.exchange(b"") == b""


def test_a_message_may_be_compressed_or_have_no_length_or_come_in_pieces(server):
    chance = random.Random(1)
    for raw in (SPAM, LARGE, SPAM + chance.randbytes(200_000)):
        plain = server.ask("PROCESS", raw)
        assert plain.body.endswith(raw)
        assert server.ask("PROCESS", zlib.compress(raw), compress="zlib") == plain
        assert Reply.of(server.exchange(b"PROCESS SPAMC/1.5\n\n" + raw)) == plain
        assert Reply.of(server.exchange(request("PROCESS", raw) + b"\r\n")) == plain
    with server.connect() as client:
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for byte in request("CHECK", SPAM):
            client.send(bytes([byte]))
        assert Reply.of(read_all(client)).is_spam


def test_many_clients_at_once_each_get_their_own_mail_as_filter_would_give_it(server, site):
    chance = random.Random(2)
    messages = [b"not mail %d" % n if n % 50 == 0 else mixed(chance) for n in range(300)]
    with ThreadPoolExecutor(30) as pool:
        replies = list(pool.map(lambda raw: server.ask("PROCESS", raw), messages))
    for raw, reply in zip(messages, replies, strict=True):
        assert reply.body == (raw if raw.startswith(b"not") else Sifter(site).filter(raw))
        assert reply.is_spam == (reply.points >= 5) == (b"X-Spam-Flag" in reply.body)


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (request("DANCE", SPAM), 76),
        (b"GET / HTTP/1.1\r\n\r\n", 76),
        (b"CHECK SPAMC/1.5\r\nUser: a", 76),
        (b"CHECK SPAMC/1.5\r\nno colon\r\n\r\n", 76),
        (b"CHECK SPAMC/1.5\r\n" + b"A: b\r\n" * 100_000, 76),
        (request("PROCESS", SPAM, content_length="-1"), 76),
        (request("PROCESS", SPAM, content_length=len(SPAM) + 1), 76),
        (request("PROCESS", SPAM, content_length=len(SPAM) - 9), 76),
        (request("PROCESS", LARGE, content_length=300_000), 76),
        (request("CHECK", SPAM, compress="lzma"), 76),
        (request("TELL", SPAM, set="local", message_class="eggs"), 76),
        (request("CHECK", SPAM, compress="zlib"), 65),
        (request("CHECK", zlib.compress(SPAM)[:-9], compress="zlib"), 65),
        (request("CHECK", zlib.compress(bytes(50_000_000), 1), compress="zlib"), 65),
        (request("CHECK", LARGE * 3), 65),
        (request("CHECK", LARGE * 3, content_length=None), 65),
        (request("CHECK", content_length=10**17), 65),
    ],
    ids=lambda value: str(value if isinstance(value, int) else len(value)),
)
def test_a_bad_request_gets_one_line_with_the_protocols_error(server, data, code):
    (line,) = server.exchange(data).splitlines()
    assert line.startswith(b"SPAMD/1.0 %d EX_" % code)
    assert server.ask("CHECK", SPAM).is_spam


def test_mangled_requests_never_get_more_than_an_error(server):
    chance = random.Random(3)
    for _ in range(300):
        data = bytearray(request(chance.choice(["PROCESS", "REPORT", "HEADERS"]), SPAM, user="a"))
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(chance.choice([60, 200]))
            data[at : at + chance.randint(0, 1)] = chance.choice(
                [b"\n", b"\r", b"\xff", b":", b"9"]
            )
        assert Reply.of(server.exchange(data)).code in (0, 76)
    assert "a bug" not in server.log


def test_clients_that_vanish_give_their_room_back(server):
    for data in [request("PROCESS", LARGE), request("PROCESS", LARGE)[:-9]] * 5:
        with server.connect() as client:
            client.sendall(data)
            client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    eventually(lambda: server.ask("CHECK", LARGE).code == 0)


def test_large_messages_cannot_fill_the_memory_or_crowd_small_ones_out(server):
    with ExitStack() as stack:
        for _ in range(5):
            stack.enter_context(server.connect()).sendall(request("CHECK", LARGE)[:-1])
        eventually(lambda: server.ask("CHECK", LARGE).code == 75)
        assert server.ask("CHECK", SPAM).is_spam


def test_a_client_that_stalls_gets_a_time_out(site):
    with Spamd(site, "--timeout", "1") as server, server.connect() as one, server.connect() as two:
        one.sendall(request("CHECK", SPAM)[:-9])
        assert server.ask("CHECK", SPAM).is_spam
        assert [Reply.of(read_all(client)).code for client in (one, two)] == [79, 79]


@pytest.mark.parametrize("files", [None, 600])
def test_a_thousand_idle_connections_keep_nobody_waiting(site, files):
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, 4096), hard))
    limit = f"import resource as r; r.setrlimit(r.RLIMIT_NOFILE, (256, {files or hard}))"
    with Spamd(site, "--timeout", "600", prelude=limit) as server, ExitStack() as stack:
        idle = [stack.enter_context(server.connect()) for _ in range(1000)]
        assert server.ask("CHECK", SPAM).is_spam
        idle[0].sendall(b"" if files else request("CHECK", SPAM))
        assert Reply.of(read_all(idle[0])).code == (79 if files else 0)


def test_clients_that_do_not_read_cannot_fill_the_server(site):
    limit = "import mailsift.spamd.listening as l; l._MOST_CONNECTIONS = 2"
    data = request("PROCESS", SPAM + b"lottery prize\n" * 1_000_000)
    with Spamd(site, "--timeout", "600", prelude=limit) as server, ExitStack() as stack:
        for _ in range(2):
            stack.enter_context(client := server.connect()).sendall(data)
            client.recv(1)
        assert server.ask("CHECK", SPAM).is_spam


def test_workers_that_die_or_hang_are_replaced_and_no_request_is_lost(site):
    with Spamd(site) as server:
        for worker in (hanging := server.workers()):
            os.kill(worker, signal.SIGSTOP)
        assert server.ask("CHECK", SPAM).is_spam
        eventually(lambda: server.workers().isdisjoint(hanging))
        for worker in (dead := server.workers()):
            os.kill(worker, signal.SIGKILL)
        eventually(lambda: server.workers().isdisjoint(dead))
        assert server.ask("CHECK", SPAM).is_spam
        eventually(lambda: len(server.workers() - dead) >= 2)
        assert "died" in server.log
        assert "too long" in server.log


def test_a_lesson_that_waits_for_the_ledger_stalls_no_verdict(trained):
    other = sqlite3.connect(trained / "ledger.sqlite")
    other.execute("BEGIN IMMEDIATE")
    with Spamd(trained, "--allow-tell") as server, ThreadPoolExecutor(3) as pool:
        told = [pool.submit(server.tell, "spam", spam(600 + n)) for n in range(3)]
        eventually(lambda: len(server.workers()) == 3)
        assert server.ask("CHECK", SPAM).is_spam
        assert server.ask("CHECK", LARGE).is_spam
        assert not any(lesson.done() for lesson in told)
        other.close()
        assert [lesson.result().headers for lesson in told] == [{"DidSet": "local"}] * 3


def test_sigterm_finishes_the_requests_in_hand(site):
    def is_refused():
        try:
            server.connect().close()
        except ConnectionError:
            return True

    data = request("PROCESS", SPAM)
    with Spamd(site) as server, server.connect() as busy, server.connect() as idle:
        busy.sendall(data[:-9])
        server.process.send_signal(signal.SIGHUP)
        assert server.ask("PING").code == 0
        workers = server.workers()
        os.killpg(server.process.pid, signal.SIGTERM)
        eventually(is_refused)
        assert Reply.of(read_all(idle)).code == 79
        busy.sendall(data[-9:])
        assert verdict_of(Reply.of(read_all(busy)).body) == "spam"
        assert server.process.wait() == 0
        assert not any(Path(f"/proc/{worker}").exists() for worker in workers)
        assert "Traceback" not in server.log


def test_it_warns_and_passes_mail_on_until_there_is_a_model(home, sifter, box):
    with Spamd(home, "--json") as server:
        assert "Nothing is called spam: there is no home" in server.log
        reply = server.ask("PROCESS", SPAM)
        assert (reply.is_spam, reply.points, reply.body) == (False, 0, SPAM)
        assert b"NOT_JUDGED" in server.ask("REPORT", SPAM, version="1.2").body
        assert not home.exists()
        sifter.learn(box.fill(110, 5))
        eventually(lambda: "that takes 20 spam messages" in server.log)
        sifter.learn(box.fill(0, 25))
        assert server.ask("CHECK", SPAM, user="ann").is_spam
        (record,) = map(json.loads, eventually(lambda: server.output).splitlines())
        assert (record["user"], record["verdict"]) == ("ann", "spam")
        assert record["id"] == next(sifter.check(SPAM)).id


def test_a_missing_model_is_fitted_at_the_start(trained):
    shutil.rmtree(trained / "models")
    with Spamd(trained, "--max-score", "5") as server:
        assert server.ask("CHECK", SPAM).points == 5


def test_a_unix_socket_is_taken_over_from_a_dead_server_but_not_from_a_live_one(spamc, site, cli):
    with tempfile.TemporaryDirectory() as short:
        path = f"{short}/spamd"
        with socket.socket(socket.AF_UNIX) as dead:
            dead.bind(path)
        with Spamd(site, "--socket", path) as server:
            assert "in use" in cli("serve", "--socket", path, status=1).stderr
            assert verdict_of(spamc(None, "-x", "-U", path)) == "spam"
            server.process.terminate()
            assert server.process.wait() == 0
        assert not os.path.exists(path)


def test_it_listens_on_loopback_alone(server):
    (line,) = (line for line in server.log.splitlines() if line.startswith("Listening on "))
    hosts = {place.split()[0] for place in line.removeprefix("Listening on ").split(", ")}
    assert hosts - {"::1"} == {"127.0.0.1"}


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        (["--read-only"], 1, "there is no home"),
        (["--read-only", "--allow-tell"], 2, "cannot be given together"),
        (["--socket", "s", "--port", "0"], 2, "cannot be given with"),
        (["--socket", "notes.txt"], 1, "cannot listen"),
        (["--homes", "missing"], 2, "does not exist"),
    ],
)
def test_bad_usage_is_named(cli, tmp_path, monkeypatch, options, status, cause):
    monkeypatch.chdir(tmp_path)
    Path("notes.txt").write_text("Buy milk.")
    assert cause in cli("serve", *options, status=status).stderr
    assert Path("notes.txt").read_text() == "Buy milk."


def test_spamc_fails_over_between_two_hosts_that_have_only_a_copied_model(spamc, site, tmp_path):
    copies = [shutil.copytree(site / "models", tmp_path / name / "models") for name in "ab"]
    before = sorted(tmp_path.rglob("*"))
    with Spamd(copies[0].parent, "--read-only", "--host", "127.0.0.1") as first:
        there = ["--read-only", "--host", "127.0.0.2", "--port", str(first.port)]
        with Spamd(copies[1].parent, *there) as second:
            hosts = [first.port, "-d", "127.0.0.1,127.0.0.2", "--retry-sleep", "0"]
            assert verdict_of(stamped := spamc(*hosts)) == "spam"
            first.process.kill()
            first.process.wait()
            assert spamc(*hosts) == stamped
            assert verdict_of(spamc(*hosts, raw=spam(500, sender=FRIEND))) == "unsure"
            second.process.kill()
            second.process.wait()
            assert spamc(*hosts) == SPAM
    assert sorted(tmp_path.rglob("*")) == before


def test_a_copy_that_writes_over_the_model_in_use_does_no_harm(site, tmp_path):
    copy = shutil.copytree(site / "models", tmp_path / "copy" / "models")
    (model,) = copy.glob("fusion.*")
    with Spamd(copy.parent, "--read-only") as server:
        model.write_bytes(model.read_bytes()[:1000])
        assert server.ask("CHECK", SPAM).is_spam
        shutil.rmtree(copy)
        assert server.ask("CHECK", SPAM).is_spam
        eventually(lambda: "The last model stays in use" in server.log)
        assert "died" not in server.log


def test_a_model_that_is_half_copied_is_not_used_until_it_is_whole(trained, sifter, tmp_path):
    copy = shutil.copytree(trained / "models", tmp_path / "copy" / "models")
    sifter.learn(raw := mail(), label="spam")
    (model,) = trained.glob("models/fusion.*")
    with Spamd(copy.parent, "--read-only", "--workers", "1") as server:
        (copy / model.name).write_bytes(model.read_bytes()[:1000])
        assert server.ask("CHECK", SPAM).is_spam
        assert b"OWN_LABEL" not in server.ask("SYMBOLS", raw).body
        shutil.copy(model, copy)
        assert b"OWN_LABEL" in server.ask("SYMBOLS", raw).body
