"""Time `serve` and `filter`, beside rspamd if one is running. Linux only, and needs spamc.

STREAM is a folder whose `index` has a `spam PATH` or `ham PATH` line for each message. Both servers
learn the same random half, and one client then sends them the other half, a connection a message.
Marked mail, which only shows that both have learnt, is our verdict of spam or rspamd's BAYES_SPAM.
"""

import argparse
import os
import random
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path

from streams import START, deliver, distinct, read_stream, write_maildir

MAILSIFT = Path(sys.executable).with_name("mailsift")
CLIENTS, ROUNDS, SINGLE_MESSAGES, FILTER_RUNS = 16, 3, 200, 30
LARGE_HOME, SOAK_REQUESTS, SOAK_STEPS = 60_000, 200_000, 10

Mail = list[tuple[bool, bytes]]


def spamd_request(raw: bytes) -> bytes:
    return b"SYMBOLS SPAMC/1.5\r\nContent-length: %d\r\n\r\n%s" % (len(raw), raw)


def http_request(raw: bytes, path: bytes = b"checkv2") -> bytes:
    return b"POST /%s HTTP/1.0\r\nContent-Length: %d\r\n\r\n%s" % (path, len(raw), raw)


def load(port: int, requests: list[bytes]) -> list[bytes]:
    replies, waiting = [b""] * len(requests), iter(enumerate(requests))

    def client(_: int) -> None:
        for number, request in waiting:
            with socket.socket() as connection:
                connection.connect(("127.0.0.1", port))
                connection.sendall(request)
                while chunk := connection.recv(1 << 16):
                    replies[number] += chunk

    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(client, range(CLIENTS)))
    return replies


def is_verdict(reply: bytes) -> bool:
    return bool(re.match(rb"SPAMD/1.1 0 |HTTP/1.. 200", reply)) and b"NOT_JUDGED" not in reply


def seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def run(command: list[object], raw: bytes = b"") -> bytes:
    words = list(map(str, command))
    return subprocess.run(words, input=raw, capture_output=True, check=True).stdout


@contextmanager
def serving(home: Path) -> Iterator[tuple[int, int]]:
    command = [MAILSIFT, "serve", "--home", home, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield server.pid, int(re.search(r"port (\d+)", server.stderr.readline())[1])
        finally:
            server.terminate()
            print(server.stderr.read(), end="", file=sys.stderr)


def megabytes(pid: int) -> float:
    """Of the server and its children, with shared pages counted once."""
    family = [pid, *Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
    reports = (Path(f"/proc/{member}/smaps_rollup").read_text() for member in family)
    return sum(int(re.search(r"Pss: +(\d+)", report)[1]) for report in reports) / 1000


def throughput(ways: dict[str, tuple[int, list[bytes]]], mail: Mail) -> None:
    print("| Server | Messages a second | Range | Spam marked | Good mail marked |")
    print("| --- " * 5 + "|")
    found = {}
    for name, (port, requests) in ways.items():  # which also warms it up
        replies = load(port, requests)
        assert all(map(is_verdict, replies)), name
        found[name] = [bool(re.search(rb"Spam: True|BAYES_SPAM", reply)) for reply in replies]
    times = [[seconds(load, *way) for way in ways.values()] for _ in range(ROUNDS)]
    for name, taken in zip(ways, zip(*times, strict=True), strict=True):
        rates = sorted(len(mail) / each for each in taken)
        called = [is_spam for (is_spam, _), hit in zip(mail, found[name], strict=True) if hit]
        print(
            f"| {name} | {statistics.median(rates):,.0f} | {rates[0]:,.0f} to {rates[-1]:,.0f} "
            f"| {sum(called)} | {len(called) - sum(called)} |"
        )


def one_at_a_time(commands: dict[str, list[object]], mail: Mail) -> None:
    print("\n| One message, whole process | Median |\n| --- | --- |")
    times = [[seconds(run, c, raw) for c in commands.values()] for _, raw in mail[:SINGLE_MESSAGES]]
    for name, taken in zip(commands, zip(*times, strict=True), strict=True):
        print(f"| {name} | {1000 * statistics.median(taken):.1f} ms |")


def side_by_side(port: int, rspamd: list[int] | None, taught: Mail, mail: Mail) -> None:
    ways = {"`serve`": (port, [spamd_request(raw) for _, raw in mail])}
    commands: dict[str, list[object]] = {"spamc to `serve`": ["spamc", "-x", "-y", "-p", port]}
    if rspamd:
        scanning, learning = rspamd
        paths = {True: b"learnspam", False: b"learnham"}
        load(learning, [http_request(raw, paths[is_spam]) for is_spam, raw in taught])
        ways["rspamd, by HTTP"] = scanning, [http_request(raw) for _, raw in mail]
        ways["rspamd, as spamd"] = scanning, [spamd_request(raw) for _, raw in mail]
        commands["rspamc to rspamd"] = ["rspamc", "-h", f"127.0.0.1:{scanning}"]
    throughput(ways, mail)
    one_at_a_time(commands, mail)


def time_filter(stream: list[tuple[bool, Path]], mail: Mail, home: Path, scratch: Path) -> None:
    if not home.exists():
        write_maildir(scratch / "large", stream, LARGE_HOME)
        run([MAILSIFT, "learn", "--home", home, scratch / "large"])
    run([MAILSIFT, "learn", "--home", home, tempfile.mkdtemp(dir=scratch)])
    command = [MAILSIFT, "filter", "--home", home]
    assert b"X-Mailsift-Verdict" in run(command, mail[0][1])
    taken = [1000 * seconds(run, command, raw) for _, raw in mail[:FILTER_RUNS]]
    spread = f"{min(taken):.0f} to {max(taken):.0f}"
    print(f"| `filter`, {LARGE_HOME:,} learnt | {statistics.median(taken):.0f} ms ({spread}) |")


def soak(pid: int, port: int, home: Path, mail: Mail) -> None:
    stop, lessons = threading.Event(), []

    def learn() -> None:
        for number, (is_spam, raw) in enumerate(cycle(mail)):
            label, fresh = "--spam" if is_spam else "--ham", b"Subject: %d\n%s" % (number, raw)
            lessons.append(run([MAILSIFT, "learn", "--home", home, label, "-"], fresh))
            if stop.is_set():
                return

    requests = (spamd_request(raw) for _, raw in cycle(mail))
    step, failed = SOAK_REQUESTS // SOAK_STEPS, 0
    print("\n| Requests | Failed | Runs of `learn` | Memory |\n| --- | --- | --- | --- |")
    with ThreadPoolExecutor(1) as pool:
        learning = pool.submit(learn)
        try:
            for done in range(step, SOAK_REQUESTS + 1, step):
                failed += step - sum(map(is_verdict, load(port, list(islice(requests, step)))))
                print(f"| {done:,} | {failed} | {len(lessons)} | {megabytes(pid):.0f} MB |")
        finally:
            stop.set()
        learning.result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stream", type=Path, metavar="STREAM")
    parser.add_argument(
        "--rspamd", nargs=2, type=int, metavar=("SCAN", "LEARN"), help="an empty one's ports"
    )
    parser.add_argument("--large-home", type=Path, help="keep filter's home here, to use it again")
    parser.add_argument("--soak", action="store_true", help=f"send {SOAK_REQUESTS:,} requests")
    options = parser.parse_args()
    stream = read_stream(options.stream)
    mail = [(is_spam, distinct(path, n, 1000)) for n, (is_spam, path) in enumerate(stream)]
    random.Random(0).shuffle(mail)
    taught, mail = mail[: len(mail) // 2], mail[len(mail) // 2 :]
    spam = sum(is_spam for is_spam, _ in mail)
    print(f"{os.cpu_count()} cores, {CLIENTS} clients, {spam} spam and {len(mail) - spam} good\n")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for number, (is_spam, raw) in enumerate(taught):
            deliver(scratch / "Maildir", is_spam, raw, START + number)
        run([MAILSIFT, "learn", "--home", scratch / "home", scratch / "Maildir"])
        with serving(scratch / "home") as (pid, port):
            if options.soak:
                soak(pid, port, scratch / "home", mail)
                return
            side_by_side(port, options.rspamd, taught, mail)
        time_filter(stream, mail, options.large_home or scratch / "large-home", scratch)


if __name__ == "__main__":
    main()
