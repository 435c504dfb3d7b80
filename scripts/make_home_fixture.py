"""Write tests/homes/format-N.zip, a made-up home that every later version must open.

usage: python scripts/make_home_fixture.py

Run it once for each new format version. An older fixture is never written again.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from mailsift import Sifter
from mailsift.demo import write_demo_mailbox
from mailsift.imap.account import Account
from mailsift.store.database import FORMAT_VERSION
from mailsift.store.ledger import open_ledger

FIXTURE = Path(__file__).parent.parent / "tests" / "homes" / f"format-{FORMAT_VERSION}"


def fill(home: Path, mailbox: Path) -> None:
    """Something of every kind that a user cannot get back from their mail."""
    write_demo_mailbox(mailbox)
    sifter = Sifter(home, me="old-address@example.com")
    by_subject = {result.subject: result.id for result in sifter.triage(mailbox)}
    sifter.learn(by_subject["An offer on tins and gift boxes"], label="spam")
    sifter.learn(by_subject["Your March statement is ready"], label="important")
    sifter.learn(by_subject["您的包裹已到达上海转运中心"], label="forget")
    sifter.allow("ann@example.org", "example.edu")
    sifter.set_role(mailbox / ".Archive", "other")
    sifter.sort(mailbox, apply=True, everything=True, yes=True)
    account = Account.at("work", "imaps://mei@mail.example.com")
    with open_ledger(home) as ledger, ledger.writing():
        ledger.accounts.put(account._replace(password_command="pass show mail"))
    sifter.learn(mailbox)


def main() -> None:
    if FIXTURE.with_suffix(".zip").exists():
        sys.exit(f"{FIXTURE}.zip exists")
    with tempfile.TemporaryDirectory(prefix="example-") as scratch:
        fill(Path(scratch, "home"), Path(scratch, "Maildir"))
        shutil.make_archive(str(FIXTURE), "zip", Path(scratch, "home"))


if __name__ == "__main__":
    main()
