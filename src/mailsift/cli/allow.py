from pathlib import Path
from typing import TYPE_CHECKING

import click

from mailsift.cli import options
from mailsift.cli.terminal import Terminal
from mailsift.cli.text import json_line

if TYPE_CHECKING:
    from mailsift.sifter import Sifter


@click.command()
@click.argument("senders", metavar="[ADDRESS]...", nargs=-1)
@click.option("--remove", is_flag=True, help="Take them off the list.")
@click.option(
    "--spamassassin",
    "rule_files",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Take the senders from this file's welcomelist_from and whitelist_from. Repeatable.",
)
@options.as_json
@options.with_sifter
def allow(
    sifter: "Sifter",
    terminal: Terminal,
    senders: tuple[str, ...],
    remove: bool,
    rule_files: tuple[Path, ...],
    as_json: bool,
) -> None:
    """Never call mail from these senders or domains spam.

    Prints all that are allowed. A From that your server shows to be forged is not protected.

    \b
    Example:
      mailsift allow ann@example.org example.com
      mailsift allow --spamassassin /etc/spamassassin/local.cf
    """
    from mailsift.learning.welcomelists import welcomed  # late: --help does not need it

    allowed = sifter.allow(*senders, *welcomed(rule_files, terminal), remove=remove)
    terminal.print((json_line({"allowed": name}) for name in allowed) if as_json else allowed)
    if not allowed:
        terminal.notice("No sender is on the list.")
