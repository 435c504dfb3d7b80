from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

from mailsift.cli import options
from mailsift.cli.rows import row
from mailsift.cli.terminal import Terminal
from mailsift.cli.text import counted, json_line
from mailsift.errors import TOO_MUCH, MailsiftError
from mailsift.mail.harmless import harmless

if TYPE_CHECKING:
    from mailsift.results import Plan, Result
    from mailsift.sifter import Sifter

CANNOT_MARK = "This mailbox keeps no keywords, so important mail was not marked; --star stars it."


@click.command()
@options.mailbox
@click.option("--apply", is_flag=True, help="Carry the plan out.")
@click.option("--all", "everything", is_flag=True, help="Mail over 14 days old too.")
@options.star
@options.yes
@options.as_json
@options.with_sifter
def sort(sifter: "Sifter", terminal: Terminal, mailbox: str, as_json: bool, **how: bool) -> None:
    """Move spam to Junk and mark important mail, with --apply.

    MAILBOX is an account or a Maildir. `mailsift undo` takes a run back.

    \b
    Example:
      mailsift sort work --apply
    """
    plan = sifter.sort(mailbox, **how)
    terminal.print(plan_as_json(plan) if as_json else _view(plan, terminal))
    if plan.cannot_mark:
        terminal.notice(CANNOT_MARK)
    if plan.is_too_much and how["apply"]:
        raise MailsiftError(TOO_MUCH)


def plan_as_json(plan: "Plan") -> Iterator[str]:
    facts = {"mailbox": plan.mailbox, "done": plan.is_applied, "run": plan.run}
    return actions_as_json({"move": plan.to_junk, "mark": plan.to_mark}, facts)


def actions_as_json(
    actions: Mapping[str, Sequence["Result"]], facts: dict[str, Any]
) -> Iterator[str]:
    for action, results in actions.items():
        yield from (json_line({"action": action, **facts, **r.as_json()}) for r in results)


def listed(title: str, results: Sequence["Result"], terminal: Terminal) -> Iterator[str]:
    if results:
        yield terminal.style(f"{harmless(title)} ({len(results):,})", bold=True)
        yield from (f"  {row(result, terminal.width - 2, terminal)}" for result in results)
        yield ""


def _view(plan: "Plan", terminal: Terminal) -> Iterator[str]:
    moved, marked = ("Moved", "Marked") if plan.is_applied else ("Would move", "Would mark")
    yield from listed(f"{moved} to {plan.junk or 'Junk, which is missing'}", plan.to_junk, terminal)
    yield from listed(f"{marked} as important", plan.to_mark, terminal)
    if plan.unsure:
        yield f"Unsure, and left in the Inbox: {counted(plan.unsure, 'message')}."
    if plan.too_old:
        yield f"Over 14 days old, and left without --all: {counted(plan.too_old, 'message')}."
    if plan.to_junk:
        yield "Providers empty Junk, often after 30 days: look through it before then."
    if not plan.to_junk and not plan.to_mark:
        yield "There is nothing to do."
    elif plan.is_applied:
        yield f"`mailsift undo {plan.run}` takes this back."
    elif plan.is_too_much:
        yield "Nothing was changed. That is over half of the Inbox, so it takes --apply --yes."
    else:
        yield "Nothing was changed. --apply does this."
