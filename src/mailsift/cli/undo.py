from typing import TYPE_CHECKING

import click

from mailsift.cli import options
from mailsift.cli.sort import actions_as_json, listed
from mailsift.cli.terminal import Terminal
from mailsift.cli.text import json_line, local_time
from mailsift.mail.harmless import harmless

if TYPE_CHECKING:
    from mailsift.sifter import Sifter
    from mailsift.store.journal import Run


@click.command()
@click.argument("run", type=int, required=False)
@click.option("--list", "only_list", is_flag=True, help="List the runs, newest first.")
@options.as_json
@options.with_sifter
def undo(
    sifter: "Sifter", terminal: Terminal, run: int | None, only_list: bool, as_json: bool
) -> None:
    """Take back the last run of moves and marks, or run RUN.

    A correction on the page that moved mail is a run too, and its label goes with it. One that
    moved mail out of Junk is taken back only by its number.

    \b
    Example:
      mailsift undo
    """
    if only_list:
        terminal.print(_line(run, as_json) for run in sifter.runs())
        return
    undone = sifter.undo(run)
    if not undone or not (undone.returned or undone.unmarked or undone.left):
        terminal.notice("There is nothing to undo.")
    elif as_json:
        actions = {"return": undone.returned, "unmark": undone.unmarked, "leave": undone.left}
        terminal.print(actions_as_json(actions, {"mailbox": undone.mailbox, "run": undone.run}))
    else:
        terminal.print(listed("Moved back", undone.returned, terminal))
        terminal.print(listed("No longer marked", undone.unmarked, terminal))
        terminal.print(listed("Left alone, since you have moved it", undone.left, terminal))
        terminal.print([f"Undid run {undone.run}."])


def _line(run: "Run", as_json: bool) -> str:
    if as_json:
        counts = {"moved": run.moved, "marked": run.marked, "undone": run.undone}
        return json_line({"run": run.number, "mailbox": run.mailbox, "time": run.time, **counts})
    done = f"{run.moved:,} moved, {run.marked:,} marked" + f", {run.undone:,} undone" * bool(
        run.undone
    )
    return f"{run.number:4}  {local_time(run.time)}  {harmless(run.mailbox)}: {done}"
