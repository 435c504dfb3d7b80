"""Whole processes, timed from outside. Linux and macOS only."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

MAILSIFT = (sys.executable, "-m", "mailsift")

_MAXRSS_PER_MB = 1e6 if sys.platform == "darwin" else 1e3


class Cost(NamedTuple):
    seconds: float
    processor: float  # seconds, of its workers too
    megabytes: float  # the peak of its largest process

    def __str__(self) -> str:
        digits = 2 if self.seconds < 10 else 0
        return f"{self.seconds:.{digits}f} s ({self.processor:.{digits}f}), {self.megabytes:.0f} MB"


def cost_of(
    *command: str | Path,
    stdin: Path | None = None,
    drive: Callable[[subprocess.Popen], None] | None = None,
    **environment: str | Path,
) -> Cost:
    """A server is stopped once `drive` has returned."""
    output = subprocess.PIPE if drive else subprocess.DEVNULL
    with open(stdin or os.devnull, "rb") as given, tempfile.NamedTemporaryFile("r") as report:
        # A child's peak memory starts at its parent's, so a small process stands between.
        with subprocess.Popen(
            [sys.executable, __file__, report.name, *command],
            env={**os.environ, **environment},
            stdin=given,
            stdout=output,
            stderr=output,
        ) as process:
            if drive:
                try:
                    drive(process)
                finally:
                    process.terminate()
                    process.communicate()
        status, *cost = map(float, report.read().split())
    # bogofilter's status is the last verdict.
    if status not in ((0, 1, 2) if command[0] == "bogofilter" else (0,)):
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return Cost(*cost)


def _measure(report: str, *command: str) -> None:
    started = time.perf_counter()
    child = os.posix_spawnp(command[0], command, os.environ)
    signal.signal(signal.SIGTERM, lambda number, _: os.kill(child, number))
    _, status, usage = os.wait4(child, 0)
    seconds, processor = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    figures = (
        os.waitstatus_to_exitcode(status),
        seconds,
        processor,
        usage.ru_maxrss / _MAXRSS_PER_MB,
    )
    Path(report).write_text(" ".join(map(str, figures)))


if __name__ == "__main__":
    _measure(*sys.argv[1:])
