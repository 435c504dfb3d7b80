"""Time the page's answers, over HTTP, on a Maildir made from a corpus.

usage: python benchmarks/web.py STREAM [MESSAGES [SCRATCH]]

STREAM is as in streams.py. A SCRATCH folder keeps the Maildir and its home for another run. Each
kind of request is timed at rest, and again while mailsift is learning from a correction.
"""

import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from urllib.parse import urlencode, urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from streams import read_stream, write_maildir

USUAL_SIZE, ROUNDS = 100_000, 30
QUERIES = ("the", "linux kernel", "mail", "from:com", '"free software"', "word4711", "会议", "的")
LINK = re.compile(r'href="[^"]*/message/([0-9a-f]{32})"')


class Visitor:
    def __init__(self, url: str) -> None:
        self.url, self.times = url, defaultdict(list)
        self.opener = build_opener(ProxyHandler({}), HTTPCookieProcessor())
        self.opener.open(url).close()

    def ask(self, path: str, name: str = "", **form: str) -> str:
        """A POST is timed with the page that it leads back to."""
        started, data = time.perf_counter(), urlencode(form).encode() if form else None
        with self.opener.open(urljoin(self.url, path), data) as response:
            page = response.read().decode()
        self.times[name].append(1000 * (time.perf_counter() - started))
        return page

    def wait_for(self, path: str, name: str, started: float) -> None:
        while re.search("<progress|still being indexed", self.ask(path)):
            time.sleep(0.5)
        print(f"{name} after {time.perf_counter() - started:.0f} s", flush=True)

    def look(self, id: str, query: str, when: str) -> None:
        self.ask("./", f"The Inbox, {when}")
        self.ask(f"message/{id}", f"A message, {when}")
        self.ask(f"search?{urlencode({'q': query})}", f"A search, {when}")


def visit(visitor: Visitor) -> None:
    chance = random.Random(1)
    pages = (visitor.ask(f"search?in=inbox&page={page}") for page in (1, 2, 100))
    ids = sorted({id for page in pages for id in LINK.findall(page)})
    for number in range(ROUNDS):
        visitor.look(chance.choice(ids), QUERIES[number % len(QUERIES)], "at rest")
    for number, id in enumerate(chance.sample(ids, ROUNDS)):
        lesson = ("spam", "important", "spam", "unimportant")[number % 4]
        visitor.ask("correct", "A correction", id=id, lesson=lesson)
        # So that the next requests fall at any moment of the learning that this one sets off.
        time.sleep(chance.uniform(0, 8))
        visitor.look(chance.choice(ids), QUERIES[number % len(QUERIES)], "while learning")
    for _ in range(ROUNDS):
        visitor.ask("undo", "An undo", back="")
    print("\n| Request | Median | 9 in 10 | Slowest |\n| --- | --- | --- | --- |")
    for name, times in sorted(visitor.times.items())[1:]:
        figures = statistics.median(times), sorted(times)[len(times) * 9 // 10 - 1], max(times)
        print(f"| {name} | {' | '.join(f'{figure:.0f} ms' for figure in figures)} |")


def benchmark(stream: Path, size: int, scratch: Path) -> None:
    box, home = scratch / "Maildir", scratch / "home"
    if not box.exists():
        write_maildir(box, read_stream(stream), size)
    command = [sys.executable, "-m", "mailsift", "web", box, "--home", home, "--no-browser"]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            visitor = Visitor(server.stdout.readline().strip())
            visitor.wait_for("./", "Listed", started)
            visitor.wait_for("search", "Indexed", started)
            visit(visitor)
        finally:
            server.terminate()
    index = sum(path.stat().st_size for path in home.rglob("search.*"))
    print(f"\nThe search index takes {index / size / 1000:.1f} kB a message.")


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    size = int(sys.argv[2]) if sys.argv[2:] else USUAL_SIZE
    with tempfile.TemporaryDirectory() as scratch:
        benchmark(Path(sys.argv[1]), size, Path(sys.argv[3] if sys.argv[3:] else scratch))


if __name__ == "__main__":
    main()
