import os
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import click

from mailsift.cli import options
from mailsift.delivery import described
from mailsift.delivery.stamps import DEFAULT_MOST_POINTS, REQUIRED_POINTS
from mailsift.errors import HomeError, UsageError, cause
from mailsift.mail import limits
from mailsift.mail.harmless import harmless
from mailsift.reporting import Reporter
from mailsift.store.home import LEDGER_FILE, locate_home

_TRY_AGAIN = 75

max_score = click.option(
    "--max-score",
    type=click.FloatRange(REQUIRED_POINTS),
    default=DEFAULT_MOST_POINTS,
    show_default=True,
    metavar="POINTS",
    help="The highest score. Many sites discard mail at 10.",
)


class _Complaints(Reporter):
    def notice(self, text: str) -> None:
        """Past Python's buffer, since a failure to flush that would change the exit status."""
        with suppress(OSError), open(2, "wb", buffering=0, closefd=False) as errors:
            errors.write(f"mailsift: {harmless(text)}\n".encode())


class _NeverLosesMail(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            if sys.stdin is None or sys.stdin.isatty():
                raise
            _pass_on(partial(_refuse, error.format_message()))
            ctx.exit()


def _refuse(mistake: str, _: bytes) -> bytes:
    raise UsageError(mistake)


@click.command("filter", cls=_NeverLosesMail)
@click.option("--priority", is_flag=True, help="Add the priority too.")
@click.option("--trial", is_flag=True, help="Leave the X-Spam headers to another filter.")
@max_score
@options.home
def filter_(home: str | None, **how: Any) -> None:
    """Add a verdict to the header of a message in a pipe.

    Whatever goes wrong, the message goes out as it came.

    \b
    Example:
      mailsift filter < message.eml
    """

    def stamp(raw: bytes) -> bytes:
        from mailsift.delivery.filtering import filtered  # late: a failure must not lose the mail

        _check_ledger((path := locate_home(home)) / LEDGER_FILE)
        return filtered(raw, path, _Complaints(), **how)

    _pass_on(stamp)


def _check_ledger(path: Path) -> None:
    """A verdict needs no ledger, but a home that can learn no more must not go unnoticed."""
    with suppress(OSError), path.open("rb") as ledger:
        if not b"SQLite format 3".startswith(ledger.read(15)):
            raise HomeError(f"the ledger {path} is damaged")


def _pass_on(change: Callable[[bytes], bytes]) -> None:
    try:
        if sys.platform != "win32":  # or a pause in a pipe that does not block would seem its end
            for stream in (0, 1):
                os.set_blocking(stream, True)
        with open(0, "rb", closefd=False) as source, open(1, "wb", closefd=False) as target:
            message = _start_of(source)
            try:
                limits.check_size(len(message))
                message = change(message)
            except Exception as error:
                _Complaints().notice(f"the message goes out as it came: {described(error)}")
            target.write(message)
            if len(message) > limits.MESSAGE_BYTES:
                shutil.copyfileobj(source, target)
    except (OSError, MemoryError) as error:
        _Complaints().notice(f"cannot pass the message on: {cause(error)}")
        sys.exit(_TRY_AGAIN)


def _start_of(source: BinaryIO) -> bytes:
    """All of it, or enough to show that it is past the limit."""
    start = bytearray()
    while len(start) <= limits.MESSAGE_BYTES and (chunk := source.read(1 << 20)):
        start += chunk
    return bytes(start)
