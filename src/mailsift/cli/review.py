import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click

from mailsift.cli import options
from mailsift.cli.learn import show_learnt
from mailsift.cli.rows import fitted, row
from mailsift.cli.terminal import Terminal
from mailsift.cli.text import counted, json_line
from mailsift.errors import UsageError

if TYPE_CHECKING:
    from mailsift.results import Group
    from mailsift.sifter import Sifter

_SAMPLES = 5
_LOOKS = {"ham": "filed as spam, but like good mail", "spam": "kept as good mail, but like spam"}
_KEYS = {"s": "spam", "g": "ham"}
_PROMPT = "s: spam   g: good   a: show all   Enter: skip   q: stop"


@click.command()
@click.option("--spam", multiple=True, metavar="GROUP", help="Label that group as spam.")
@click.option("--ham", multiple=True, metavar="GROUP", help="Label that group as good.")
@click.option("--except", "but", multiple=True, metavar="ID", help="But leave that message.")
@options.as_json
@options.with_sifter
def review(
    sifter: "Sifter",
    terminal: Terminal,
    spam: tuple[str, ...],
    ham: tuple[str, ...],
    but: tuple[str, ...],
    as_json: bool,
) -> None:
    """Settle the mail that seems misfiled, a group at a time.

    In a terminal, one key settles a group. Otherwise the groups are listed. No mail is moved.

    \b
    Example:
      mailsift review
      mailsift review --spam 3fa85f64
    """
    if both := set(spam) & set(ham):
        raise UsageError(f"the group {min(both)} cannot be both spam and good")
    labels = dict.fromkeys(spam, "spam") | dict.fromkeys(ham, "ham")
    try:
        if not labels:
            _show(sifter.review(), labels, terminal, as_json)
    finally:  # Ctrl-C keeps what was settled
        if labels:
            show_learnt(sifter.settle(labels, but), "Settled {}.", terminal, as_json)


def _show(
    groups: Sequence["Group"], labels: dict[str, str], terminal: Terminal, as_json: bool
) -> None:
    if as_json:
        terminal.print(json_line(group.as_json()) for group in groups)
    elif not groups:
        terminal.print(["No mail is hazy."])
    elif sys.stdin.isatty() and sys.stdout.isatty():
        _ask(groups, labels, terminal)
    else:
        terminal.print(line for group in groups for line in (*_view(group, terminal), ""))
        terminal.print(["Settle a group with `mailsift review --spam GROUP` or `--ham GROUP`."])


def _ask(groups: Sequence["Group"], labels: dict[str, str], terminal: Terminal) -> None:
    for number, group in enumerate(groups, 1):
        key, limit = "a", _SAMPLES
        while key == "a":
            terminal.print([*_view(group, terminal, limit), f"[{number}/{len(groups)}] {_PROMPT}"])
            while (key := click.getchar().lower()) not in (*_KEYS, *"aq \r\n"):
                pass
            limit = len(group.messages)
        if key == "q":
            return
        if key in _KEYS:
            labels[group.name] = _KEYS[key]
        terminal.print([{"s": "Spam.", "g": "Good."}.get(key, "Skipped."), ""])


def _view(group: "Group", terminal: Terminal, limit: int = _SAMPLES) -> Iterator[str]:
    size = len(group.messages)
    title = f"{group.name}: {counted(size, 'message')} {_LOOKS[group.looks_like]}"
    yield terminal.style(title, "red" if group.looks_like == "spam" else "green", bold=True)
    if group.shared:
        yield "  " + fitted(f"They share: {', '.join(group.shared)}", terminal.width - 2).rstrip()
    # From the surest to the most doubtful.
    for n in sorted({step * (size - 1) // max(limit - 1, 1) for step in range(limit)}):
        yield f"  {row(group.messages[n], terminal.width - 2, terminal)}"
    if size > limit:
        yield terminal.style(f"  and {size - limit:,} more", dim=True)
