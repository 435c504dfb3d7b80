import signal
import sys
from threading import Event, Lock
from typing import TYPE_CHECKING

import click

from mailsift.cli import options
from mailsift.cli.rows import row
from mailsift.cli.sort import CANNOT_MARK, plan_as_json
from mailsift.cli.terminal import Terminal
from mailsift.errors import TOO_MUCH

if TYPE_CHECKING:
    from mailsift.results import Plan
    from mailsift.sifter import Sifter


@click.command()
@options.paths("MAILBOX...")
@options.star
@options.yes
@options.as_json
@options.with_sifter
def watch(
    sifter: "Sifter", terminal: Terminal, sources: tuple[str, ...], as_json: bool, **how: bool
) -> None:
    """Sort mail as it arrives, and learn from your moves.

    \b
    Example:
      mailsift watch work ~/Maildir
    """
    stop, printing = Event(), Lock()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    terminal.become_log()

    def show(plan: "Plan") -> None:
        with printing:
            if plan.is_too_much:
                terminal.notice(f"{plan.mailbox}: {TOO_MUCH}")
                return
            if plan.cannot_mark:
                terminal.notice(f"{plan.mailbox}: {CANNOT_MARK}")
            actions = [*(("junk", r) for r in plan.to_junk), *(("mark", r) for r in plan.to_mark)]
            rows = (f"{what}  {row(r, terminal.width - 6, terminal)}" for what, r in actions)
            terminal.print(plan_as_json(plan) if as_json else rows)
            sys.stdout.flush()

    sifter.watch(*sources, stop=stop, show=show, **how)
