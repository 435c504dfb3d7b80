"""Whole processes, timed from outside. Linux and macOS only."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

MAILSIFT = (sys.executable, "-m", "mailsift")

_MAXRSS_PER_MB = 1e6 if sys.platform == "darwin" else 1e3


class Cost(NamedTuple):
    seconds: float
    processor: float  # seconds, of its workers too
    megabytes: float  # the peak of its largest process

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s ({self.processor:.2f}), {self.megabytes:.0f} MB"


def cost_of(*command: str | Path, stdin: Path | None = None, **environment: str | Path) -> Cost:
    with open(stdin or os.devnull, "rb") as given:
        started = time.perf_counter()
        process = subprocess.Popen(
            command,
            env={**os.environ, **environment},
            stdin=given,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
    _, status, usage = os.wait4(process.pid, 0)
    seconds, process.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
    # bogofilter's status is the last verdict.
    if process.returncode not in ((0, 1, 2) if command[0] == "bogofilter" else (0,)):
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / _MAXRSS_PER_MB)
