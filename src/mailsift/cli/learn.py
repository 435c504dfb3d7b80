from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from mailsift.cli import options
from mailsift.cli.terminal import Terminal
from mailsift.cli.text import counted, json_line
from mailsift.errors import UsageError

if TYPE_CHECKING:
    from mailsift.results import Learnt
    from mailsift.sifter import Sifter

_OUTCOMES = {
    "spam": "Labelled {} as spam.",
    "ham": "Labelled {} as good.",
    "important": "Labelled {} as important.",
    "unimportant": "Labelled {} as unimportant.",
    "unlabel": "Took your labels off {}.",
    "forget": "Forgot {}.",
}


@click.command()
@options.paths()
@click.option("--spam", is_flag=True, help="All of it is spam.")
@click.option("--ham", is_flag=True, help="All of it is good mail.")
@click.option("--important", is_flag=True, help="All of it is important, and so good.")
@click.option("--unimportant", is_flag=True, help="None of it is important.")
@click.option("--unlabel", is_flag=True, help="Take back your labels.")
@click.option("--forget", is_flag=True, help="Erase it from the home for good.")
@click.option("--moved", is_flag=True, help="A hook reports a move: ignore mailsift's own.")
@options.as_json
@options.with_sifter
def learn(
    sifter: "Sifter",
    terminal: Terminal,
    sources: tuple[str, ...],
    moved: bool,
    as_json: bool,
    **labels: bool,
) -> None:
    """Learn from mail. Its folders give the labels, unless you do.

    \b
    Example:
      mailsift learn ~/Maildir
      mailsift learn --spam offer.eml
    """
    chosen = [label for label in _OUTCOMES if labels[label]]
    if len(chosen) > 1:
        raise UsageError(f"--{chosen[0]} and --{chosen[1]} cannot be given together")
    label = chosen[0] if chosen else None
    outcome = _OUTCOMES[label] if label else None
    show_learnt(sifter.learn(*sources, label=label, moved=moved), outcome, terminal, as_json)


def show_learnt(learnt: "Learnt", outcome: str | None, terminal: Terminal, as_json: bool) -> None:
    if outcome:
        done = outcome.format(counted(learnt.labelled, "message"))
    else:
        done = f"Read {counted(learnt.new, 'new message')}."
    known = f"Known so far: {learnt.good:,} good and {learnt.spam:,} spam."
    terminal.print([json_line(asdict(learnt))] if as_json else [done, known])
