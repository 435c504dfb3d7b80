from pathlib import Path
from typing import Any

import click

from mailsift.cli import options
from mailsift.cli.filter import max_score
from mailsift.cli.terminal import Terminal
from mailsift.cli.text import json_line
from mailsift.errors import MailsiftError, UsageError
from mailsift.mail.limits import MESSAGE_BYTES
from mailsift.process import usable_cores
from mailsift.store.home import LEDGER_FILE, locate_home

_PORT = 783


@click.command()
@click.option(
    "--host", multiple=True, metavar="ADDRESS", help="Listen here. Repeatable.  [default: loopback]"
)
@click.option("--port", type=click.IntRange(0, 65535), help=f"[default: {_PORT}]")
@click.option("--socket", type=click.Path(path_type=Path), help="A Unix socket, instead of a port.")
@click.option(
    "--homes",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="The users' own homes, each under the user's name.",
)
@click.option("--allow-tell", is_flag=True, help="Let any client teach, under any user's name.")
@click.option("--read-only", is_flag=True, help="Write nothing; a copy of models/ will do.")
@max_score
@click.option(
    "--max-size",
    type=click.IntRange(1, MESSAGE_BYTES),
    default=64_000_000,
    show_default=True,
    metavar="BYTES",
    help="Refuse larger messages.",
)
@click.option(
    "--timeout",
    type=click.IntRange(1, 86_400),
    default=30,
    show_default=True,
    metavar="SECONDS",
    help="For each of receiving, judging and replying.",
)
@click.option("--workers", type=click.IntRange(1, 256), help="[default: one for each core]")
@options.as_json
@options.home
def serve(
    host: tuple[str, ...],
    port: int | None,
    socket: Path | None,
    workers: int | None,
    as_json: bool,
    home: str | None,
    **how: Any,
) -> None:
    """Answer spamc, Exim and milters in place of spamd.

    \b
    Example:
      mailsift serve --port 7830 --home /var/lib/mailsift/site
    """
    from mailsift.spamd import listening, server  # late: --help does not need asyncio
    from mailsift.spamd.log import Log
    from mailsift.spamd.settings import Settings

    if socket and (host or port is not None):
        raise UsageError("--socket cannot be given with --host or --port")
    if how["read_only"] and how["allow_tell"]:
        raise UsageError("--read-only and --allow-tell cannot be given together")
    workers = workers or max(usable_cores(), 2)  # so that one slow message stalls no other
    settings = Settings(locate_home(home), workers=workers, keeps_records=as_json, **how)
    terminal = Terminal()
    terminal.become_log()
    _prepare(settings.home, settings.read_only, terminal)
    with (
        listening.on_path(socket)
        if socket
        else listening.on_port(host, _PORT if port is None else port)
    ) as listeners:
        server.serve(listeners, settings, Log(terminal, lambda r: click.echo(json_line(r))))


def _prepare(home: Path, read_only: bool, terminal: Terminal) -> None:
    """Fit a model that is missing. A copy that has none must not seem well to a load balancer."""
    from mailsift.delivery.knowledge import judging_knowledge

    try:
        judging_knowledge(home)
    except MailsiftError:
        if read_only:
            raise
        if (home / LEDGER_FILE).exists():
            from mailsift.sifter import Sifter

            Sifter(home, reporter=terminal).learn()
