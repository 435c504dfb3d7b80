"""Maildirs of any size, from a folder whose `index` has `spam PATH` and `ham PATH` lines."""

import re
import zlib
from email.utils import formatdate
from itertools import cycle, islice
from pathlib import Path

START = 1_600_000_000
IDS = re.compile(rb"(?mi)^(?:message-id|references|in-reply-to):.*(?:\n[ \t].*)*")


def read_stream(folder: Path) -> list[tuple[bool, Path]]:
    rows = (line.split(maxsplit=1) for line in (folder / "index").read_text().splitlines())
    return [(label == "spam", folder / path) for label, path in rows]


def distinct(path: Path, number: int, round: int) -> bytes:
    """Each round has threads of its own, and each message a word, as real mail does."""
    head, _, body = re.sub(rb"\AFrom .*\n", b"", path.read_bytes()).partition(b"\n\n")
    head = IDS.sub(lambda field: field[0].replace(b"<", b"<%d." % round), head)
    head = re.sub(rb"(?mi)^(subject:.*)", rb"\1 %d" % round, head)
    arrival = formatdate(START - 600 * 10**6 + 600 * number).encode()
    return b"Received: by mx.example.com; %s\n%s\n\n%s\nword%d\n" % (arrival, head, body, number)


def deliver(root: Path, is_spam: bool, raw: bytes, arrival: int) -> None:
    folder = root / (".Junk" if is_spam else "") / "cur"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{arrival}.{zlib.crc32(raw)}.example:2,S").write_bytes(raw)


def write_maildir(root: Path, mail: list[tuple[bool, Path]], size: int) -> None:
    for number, (is_spam, path) in enumerate(islice(cycle(mail), size)):
        deliver(root, is_spam, distinct(path, number, number // len(mail)), START + 600 * number)
