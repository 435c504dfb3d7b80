"""Made-up mail of the kinds that the public corpora lack, with threads, answers and spam."""

import base64
import quopri
import random
from collections.abc import Iterator
from email.utils import formatdate
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

KINDS = ("plain", "chinese", "html", "attachment")
OWNER = "mei@example.com"
START = 1_700_000_000

_USUAL_SHARES = (0.45, 0.25, 0.298, 0.002)
_SPAM_SHARE, _ANSWERED_SHARE = 0.25, 0.1
_WORDS = 30_000
_ZIPF = list(accumulate(1 / rank for rank in range(1, _WORDS + 1)))
_CELL = (
    '<tr><td class="c{n}" align="left" style="padding:{n}px 24px;font-family:Arial,sans-serif;'
    'font-size:15px;line-height:22px;color:#{colour:06x}"><table role="presentation" width="100%">'
    '<tr><td><img src="https://cdn.example.net/{token}.png" width="64" alt=""></td><td><p>{text}'
    '</p><a href="https://click.example.net/{token}" style="color:#0b57d0">More</a></td></tr>'
    "</table></td></tr>\n"
)


class Sample(NamedTuple):
    folder: str  # inbox, sent or junk
    arrival: int
    raw: bytes


def _vocabulary(seed: int, is_chinese: bool) -> list[str]:
    """Good mail and spam share every other word."""
    letters = [*map(chr, range(0x4E00, 0x5A00))] if is_chinese else "aeioubcdfghklmnprstvwy"
    own, shared = random.Random(seed), random.Random(-1)
    return [
        "".join(chance.choices(letters, k=2 if is_chinese else chance.randint(2, 9)))
        for chance in (own, shared) * (_WORDS // 2)
    ]


_VOCABULARIES = {(s, c): _vocabulary(1 + s, c) for s in (False, True) for c in (False, True)}


class _Writer:
    def __init__(self, seed: int) -> None:
        self.chance = random.Random(seed)

    def words(self, count: int, is_spam: bool, is_chinese: bool = False) -> str:
        words = self.chance.choices(_VOCABULARIES[is_spam, is_chinese], cum_weights=_ZIPF, k=count)
        lines = (words[start : start + 12] for start in range(0, count, 12))
        return "\n".join(("" if is_chinese else " ").join(line) for line in lines)

    def noise(self, size: int) -> str:
        return base64.encodebytes(self.chance.randbytes(size)).decode().strip()

    def relays(self, domain: str, date: str) -> str:
        """About 6 kB, as today's servers write."""
        hops = (
            f"Received: from hop{n}.{domain} (hop{n}.{domain} [192.0.2.{n}])\n\tby mx.example.com"
            f" (Postfix) with ESMTPS id {self.noise(9)}\n\tfor <{OWNER}>; {date}\n"
            for n in range(4)
        )
        names = ("ARC-Seal", "ARC-Message-Signature", "DKIM-Signature", "X-Filter-Info", "X-Trace")
        signatures = (
            f"{name}: v=1; a=rsa-sha256; d={domain};\n\tb=" + self.noise(700).replace("\n", "\n\t")
            for name in names
        )
        proof = f"dkim=pass header.d={domain}; dmarc=pass (p=none) header.from={domain}"
        return f"{''.join(hops)}Authentication-Results: mx.example.com; {proof}\n" + "\n".join(
            signatures
        )

    def content(self, kind: str, is_spam: bool) -> str:
        text = self.words(self.chance.randint(30, 400), is_spam, kind == "chinese")
        if kind == "chinese":
            head = "Content-Type: text/plain; charset=gb2312\nContent-Transfer-Encoding: base64"
            return f"{head}\n\n{base64.encodebytes(text.encode('gbk')).decode()}"
        plain = f"Content-Type: text/plain; charset=utf-8\n\n{text}\n"
        if kind == "plain":
            return plain
        subtype, other = "alternative", self.html(is_spam)
        if kind == "attachment":
            head = "Content-Type: application/pdf; name=plan.pdf\nContent-Transfer-Encoding: base64"
            subtype, other = "mixed", f"{head}\n\n{self.noise(1_000_000)}\n"
        edge = self.chance.randbytes(12).hex()
        parts = f"--{edge}\n{plain}--{edge}\n{other}--{edge}--\n"
        return f'Content-Type: multipart/{subtype}; boundary="{edge}"\n\n{parts}'

    def html(self, is_spam: bool) -> str:
        """About 30 kB of nested tables."""
        colour = self.chance.randrange(0x555555)
        rows = "".join(
            _CELL.format(n=n % 9, colour=colour, token=self.noise(18), text=self.words(15, is_spam))
            for n in range(55)
        )
        page = f"<style>.c1{{font-weight:bold}}</style><body><table>{rows}</table></body>\n"
        head = "Content-Type: text/html; charset=utf-8\nContent-Transfer-Encoding: quoted-printable"
        return f"{head}\n\n{quopri.encodestring(page.encode()).decode()}"


def samples(count: int, kind: str | None = None, seed: int = 0) -> Iterator[Sample]:
    """Of one kind, or a mix. The same seed gives the same mail."""
    writer, unanswered = _Writer(seed), None
    chance = writer.chance
    for number in range(count):
        arrival = START + 300 * (seed * count + number)
        date, message_id = formatdate(arrival), f"<{seed}.{number}@example.org>"
        head = f"Date: {date}\nMessage-ID: {message_id}\nMIME-Version: 1.0"
        if unanswered and not kind:
            head += "\nFrom: {}\nTo: {}\nSubject: Re: {}\nIn-Reply-To: {}".format(
                OWNER, *unanswered
            )
            folder, content, unanswered = "sent", writer.content("plain", False), None
        else:
            is_spam, person = chance.random() < _SPAM_SHARE, int(chance.paretovariate(0.4))
            domain = f"site{person % 300}.example.{'net' if is_spam else 'org'}"
            sender, subject = f"person{person}@{domain}", writer.words(6, is_spam)
            head = f"{writer.relays(domain, date)}\n{head}\nFrom: {sender}\nTo: {OWNER}"
            head += f"\nSubject: {subject}"
            content = writer.content(kind or chance.choices(KINDS, _USUAL_SHARES)[0], is_spam)
            folder = "junk" if is_spam else "inbox"
            if not is_spam and chance.random() < _ANSWERED_SHARE * (3 if person < 3 else 0.5):
                unanswered = sender, subject, message_id
        yield Sample(folder, arrival, f"{head}\n{content}".encode())


def write_maildir(root: Path, mail: Iterator[Sample]) -> None:
    folders = {"inbox": root / "cur", "sent": root / ".Sent/cur", "junk": root / ".Junk/cur"}
    for folder in folders.values():
        folder.mkdir(parents=True)
    for folder, arrival, raw in mail:
        (folders[folder] / f"{arrival}.example:2,S").write_bytes(raw)


def write_mboxes(root: Path, mail: Iterator[Sample]) -> None:
    root.mkdir()
    for folder, _, raw in mail:
        with (root / f"{folder}.mbox").open("ab") as file:
            file.write(b"From - Thu Jan  1 00:00:00 2026\n" + raw + b"\n")
