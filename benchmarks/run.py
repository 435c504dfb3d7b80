"""Time every command, the library, `serve` and the page, on made-up mail of today's kinds.

usage: python benchmarks/run.py [MESSAGES...]

Each cell gives the wall time, the processor's time in brackets, and the peak memory of the largest
process. Where bogofilter is installed, a second table compares it on each kind of mail.
"""

import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from delivery import is_verdict, load, spamd_request
from samples import KINDS, samples, write_maildir, write_mboxes
from timing import MAILSIFT, Cost, cost_of
from web import LINK, Visitor

from mailsift import Sifter
from mailsift.batching import batches
from mailsift.priority.method import PRIORITY_METHODS
from mailsift.spam.method import SPAM_METHODS

SIZES = (1, 1000, 100_000)
BESIDE_THE_PEER = {kind: 500 if kind == "attachment" else 20_000 for kind in KINDS}
LIBRARY = (
    "import mailsift, sys; s = mailsift.Sifter(); s.triage(sys.argv[1]); [*s.check(sys.argv[2])]"
)


def ask_serve(files: list[Path], server: subprocess.Popen) -> None:
    port = next(int(p[1]) for line in server.stderr if (p := re.search(rb"port (\d+)", line)))
    for batch in batches(files, 2000):
        assert all(map(is_verdict, load(port, [spamd_request(f.read_bytes()) for f in batch])))


def visit_page(server: subprocess.Popen) -> None:
    visitor = Visitor(server.stdout.readline().decode().strip())
    while "<progress" in (inbox := visitor.ask("./")):
        time.sleep(0.05)
    for id in LINK.findall(inbox)[:1]:
        visitor.ask(f"message/{id}")


def wait_for_sorting(home: Path, _: subprocess.Popen) -> None:
    while not Sifter(home).status().sorted:
        time.sleep(0.2)


def costs(size: int, scratch: Path) -> Iterator[tuple[str, Cost]]:
    box, mboxes, later, home = (scratch / name for name in ("Maildir", "mboxes", "later", "home"))
    write_maildir(box, samples(size))
    write_mboxes(mboxes, samples(size))
    write_mboxes(later, samples(size, seed=1))
    (one := scratch / "one.eml").write_bytes(next(samples(size, seed=2)).raw)
    time.sleep(3)  # until then, the Maildir is not known to be still
    run = partial(cost_of, *MAILSIFT, MAILSIFT_HOME=home)

    yield "`--help`", run("--help")
    yield "`demo`", run("demo")
    yield "`learn`, mboxes", run("learn", mboxes, "--home", scratch / "other")
    yield "`triage`, a Maildir, first", run("triage", box)
    yield "`triage`, nothing new", run("triage", box)
    yield "`triage --all --json`", run("triage", box, "--all", "--json")
    for verb, methods in (("check", SPAM_METHODS), ("rank", PRIORITY_METHODS)):
        for method in methods:
            fitted = "" if method == methods[0] else ", with fitting"
            yield f"`{verb}` `{method}`, one message{fitted}", run(verb, one, "--method", method)
            yield f"`{verb}` `{method}`, new mboxes", run(verb, later, "--json", "--method", method)
    yield "`check`, the Maildir", run("check", box, "--json")
    yield (
        "The library: `triage`, `check` of one",
        cost_of(sys.executable, "-c", LIBRARY, box, one, MAILSIFT_HOME=home),
    )
    yield "`explain`", run("explain", one)
    yield "`filter`", run("filter", stdin=one)
    files = sorted(box.rglob("*.example:*"))
    yield (
        "`serve`, a request for each",
        run("serve", "--port", "0", drive=partial(ask_serve, files)),
    )
    yield "`web`, until a message is shown", run("web", box, "--no-browser", drive=visit_page)
    yield "`watch`, until it has sorted", run("watch", box, drive=partial(wait_for_sorting, home))
    yield "`review`", run("review", "--json")
    yield "`status`", run("status")
    yield "`allow`", run("allow", "example.edu")
    yield "`learn --spam`, one message", run("learn", "--spam", one)
    yield "`role`", run("role", box / ".Junk", "junk")
    yield "`sort --apply`", run("sort", box, "--apply", "--all", "--yes", "--star")
    yield "`undo`", run("undo")
    yield "`export`", run("export", scratch / "backup")
    yield "`import`", run("import", scratch / "backup", "--home", scratch / "imported")
    for task in ("spam", "priority") if size > 100 else ():
        yield f"`evaluate {task}`", run("evaluate", task, box)


def beside_bogofilter(kind: str, scratch: Path) -> str:
    box, later, count = scratch / "mail", scratch / "later", BESIDE_THE_PEER[kind]
    write_mboxes(box, samples(count, kind))
    write_mboxes(later, samples(count, kind, seed=1))
    peer = partial(cost_of, "bogofilter", "-C", "-d", scratch, "-M")
    learning = (
        peer("-n", "-I", box / "inbox.mbox").seconds + peer("-s", "-I", box / "junk.mbox").seconds
    )
    checking = sum(peer("-T", "-I", path).seconds for path in later.iterdir())
    ratios = []
    for workers in ("", "1"):
        run = partial(
            cost_of, *MAILSIFT, MAILSIFT_HOME=scratch / f"home{workers}", MAILSIFT_WORKERS=workers
        )
        ratios += (
            learning / run("learn", box).seconds,
            checking / run("check", later, "--json").seconds,
        )
    return f"| {kind}, {count:,} | {' | '.join(f'{ratio:.2f}' for ratio in ratios)} |"


def main() -> None:
    sizes, table = list(map(int, sys.argv[1:])) or SIZES, defaultdict(dict)
    for size in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            for name, cost in costs(size, Path(scratch)):
                table[name][size] = cost
                print(f"{size:,}: {name}: {cost}", file=sys.stderr)
    print(f"| Messages | {' | '.join(f'{size:,}' for size in sizes)} |")
    print("| --- " * (len(sizes) + 1) + "|")
    for name, row in table.items():
        print(f"| {name} | {' | '.join(str(row.get(size, '')) for size in sizes)} |")
    if shutil.which("bogofilter") and not sys.argv[1:]:
        print(
            "\n| Against bogofilter | `learn` | `check` | `learn`, one core | `check`, one core |"
        )
        print("| --- " * 5 + "|")
        for kind in KINDS:
            with tempfile.TemporaryDirectory() as scratch:
                print(beside_bogofilter(kind, Path(scratch)), flush=True)


if __name__ == "__main__":
    main()
