"""A made-up mailbox, written out as a Maildir so that the real code can read it."""

import random
import tomllib
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

_NOW = datetime(2026, 3, 13, 12, tzinfo=UTC)
_PRICES = "tea,kilos,price\n龙井,300,41\n碧螺春,120,38\n"
_WEEK = timedelta(weeks=1)
_HISTORY_DAYS = {".Archive": 120, ".Junk": 30}


class _Letter(NamedTuple):
    folder: str
    hours_ago: float
    sender: str
    subject: str
    text: str
    to: str = "me"
    unread: bool = False
    is_follow_up: bool = False  # to the letter before it
    html: str = ""
    file: str = ""  # the name of an attachment


def write_demo_mailbox(root: Path, *, for_page: bool = False) -> None:
    """For the page it is recent, and has HTML, attachments and hazy mail too."""
    script, now = _script("mailbox.toml"), _NOW
    letters = [
        *(_Letter("", **letter) for letter in script["inbox"]),
        *(letter for thread in script["thread"] for letter in _thread(thread)),
        *(letter for series in script["series"] for letter in _series(series)),
    ]
    if for_page:
        letters += (_Letter(**letter) for letter in _script("page.toml")["letter"])
        now += (datetime.now(UTC) - _NOW) // _WEEK * _WEEK  # the day of the week is a signal
    for number, letter in enumerate(letters):
        for part in ("cur", "new", "tmp"):
            (root / letter.folder / part).mkdir(parents=True, exist_ok=True)
        # Not a colon, which Windows does not allow in a name.
        name = f"new/{number}.demo" if letter.unread else f"cur/{number}.demo;2,S"
        (root / letter.folder / name).write_bytes(_compose(letter, number, script["people"], now))


def _script(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(name).read_text("utf-8"))


def _thread(thread: dict[str, Any]) -> Iterator[_Letter]:
    other = thread["turns"][0][0]
    for turn, (sender, text) in enumerate(thread["turns"]):
        yield _Letter(
            folder=".Sent" if sender == "me" else ".Archive",
            hours_ago=thread["days_ago"] * 24 - 3 * turn,
            sender=sender,
            subject=(thread.get("prefix", "Re: ") if turn else "") + thread["subject"],
            text=text,
            to=other if sender == "me" else "me",
            is_follow_up=turn > 0,
        )


def _series(series: dict[str, Any]) -> Iterator[_Letter]:
    """Mail that machines send again and again, with its blanks filled in."""
    chance, folder = random.Random(series["subject"]), series["folder"]
    for number in range(series["count"]):
        blanks = {name: values[number % len(values)] for name, values in series["blanks"].items()}
        blanks["n"] = 100 + int(900 * chance.random())
        texts = (series[name].format(**blanks) for name in ("sender", "subject", "text"))
        yield _Letter(folder, 24 * (2 + chance.random() * _HISTORY_DAYS[folder]), *texts)


def _compose(letter: _Letter, number: int, people: dict[str, str], now: datetime) -> bytes:
    mail = EmailMessage()
    mail["From"] = people.get(letter.sender, letter.sender)
    mail["To"] = people[letter.to]
    mail["Subject"] = letter.subject
    mail["Date"] = format_datetime(now - timedelta(hours=letter.hours_ago))
    mail["Message-ID"] = f"<demo-{number}@example.com>"
    if letter.is_follow_up:
        mail["In-Reply-To"] = f"<demo-{number - 1}@example.com>"
    mail.set_content(letter.text)
    if letter.html:
        mail.add_alternative(letter.html, subtype="html")
    if letter.file:
        mail.add_attachment(_PRICES, subtype="csv", filename=letter.file)
    for place, part in enumerate(part for part in mail.walk() if part.is_multipart()):
        part.set_boundary(f"part-{place}")  # not a random one, so that the id is always the same
    return mail.as_bytes()
