"""Time syncing, sorting and watching an account on a Dovecot on loopback.

usage: python benchmarks/live.py STREAM [MESSAGES]

Needs Dovecot and Linux. The account is made by streams.py.
"""

import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from email.utils import formatdate
from pathlib import Path

from streams import read_stream, write_maildir
from timing import MAILSIFT, cost_of

from mailsift import Sifter

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from imapserver import Dovecot, Proxy, eventually
from imapuser import password_command

ARRIVALS, DELAY_SECONDS, DELAYED_MESSAGES = 100, 0.05, 5000


def account(dovecot, name, mail, size):
    write_maildir(dovecot.maildir(name), mail, size)
    for path in dovecot.root.glob("home/**/") if os.getuid() == 0 else ():
        shutil.chown(path, "nobody")
    with dovecot.client(name) as client:  # so that Dovecot has made its index
        for folder in ("INBOX", "Junk"):
            client.select_folder(folder)


def measure(name, home, *words):
    print(f"| {name} | {cost_of(*MAILSIFT, *words, MAILSIFT_HOME=home)} |", flush=True)


def watch(dovecot, home, mail):
    """Spam arrives, one at a time, and every twentieth time the server has restarted."""
    spam = [re.sub(rb"\AFrom .*\n", b"", path.read_bytes()) for is_spam, path in mail if is_spam]
    verdicts = Sifter(home).check(*spam[-2 * ARRIVALS :])
    spam = [
        raw for raw, r in zip(spam[-2 * ARRIVALS :], verdicts, strict=True) if r.verdict == "spam"
    ]
    command = [*MAILSIFT, "watch", "big", "--home", home]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    eventually(lambda: Sifter(home).status().sorted, 120)
    delays, memory = [], []
    for number, raw in enumerate(spam[:ARRIVALS]):
        if number % 20 == 19:
            dovecot.stop()
            dovecot.start()
        time.sleep(5 if number % 20 == 19 else 2.5)
        with dovecot.client("big") as client:
            junk = client.folder_status("Junk", ["MESSAGES"])
            client.append("INBOX", f"Received: by mx.example.com; {formatdate()}\n".encode() + raw)
            came = time.perf_counter()
            eventually(lambda c=client, j=junk: c.folder_status("Junk", ["MESSAGES"]) != j, 120)
            delays.append(time.perf_counter() - came)
        memory.append(int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) * 4096 / 1e6)
    process.terminate()
    process.wait()
    quarters = (
        statistics.median(memory[n:][: len(memory) // 4])
        for n in range(0, len(memory) - 3, len(memory) // 4)
    )
    median, worst = statistics.median(delays), max(delays)
    print(f"\n`watch`, {len(delays)} arrivals: median {median:.2f} s, worst {worst:.2f} s")
    print("Its memory in each quarter of them:", ", ".join(f"{mb:.0f} MB" for mb in quarters))


def main():
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    mail, size = read_stream(Path(sys.argv[1])), int((sys.argv[2:] or [50_000])[0])
    with tempfile.TemporaryDirectory() as server, tempfile.TemporaryDirectory() as name:
        dovecot, scratch = (
            Dovecot(lambda n: shutil.which(n) or f"/usr/sbin/{n}", Path(server)),
            Path(name),
        )
        command = password_command(scratch)
        try:
            account(dovecot, "big", mail, size)
            address = f"imap://big@127.0.0.1:{dovecot.port}"
            Sifter(scratch / "big").add_account("big", address, password_command=command)
            print(f"| {size:,} messages | Time (processor), peak memory |\n| --- | --- |")
            measure("`learn`, first", scratch / "big", "learn", "big")
            measure("`sort`, nothing new", scratch / "big", "sort", "big")
            account(dovecot, "far", mail, DELAYED_MESSAGES)
            with closing(Proxy(dovecot.port)) as proxy:
                proxy.delay, address = DELAY_SECONDS, f"imap://far@127.0.0.1:{proxy.port}"
                Sifter(scratch / "far").add_account("far", address, password_command=command)
                proxy.commands.clear()
                measure(
                    f"`learn`, {DELAYED_MESSAGES:,} with 50 ms of delay",
                    scratch / "far",
                    "learn",
                    "far",
                )
                print(f"\nThat took {len(proxy.commands)} round trips.", flush=True)
            watch(dovecot, scratch / "big", mail)
        finally:
            dovecot.stop()


if __name__ == "__main__":
    main()
