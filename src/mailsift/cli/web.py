import signal
import sys
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from mailsift.cli import options
from mailsift.cli.terminal import Terminal

if TYPE_CHECKING:
    from mailsift.sifter import Sifter

port_option = click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="PORT",
    help="Listen on this port of 127.0.0.1.  [default: a free one]",
)
no_browser_option = click.option("--no-browser", is_flag=True, help="Only print the URL.")


@click.command()
@options.mailbox
@port_option
@no_browser_option
@options.with_sifter
def web(sifter: "Sifter", terminal: Terminal, mailbox: str, port: int, no_browser: bool) -> None:
    """Show the priority inbox as a local page, until stopped.

    The URL that it prints holds a secret. A correction on the page teaches, and moves the
    message in a Maildir or an account.

    \b
    Example:
      mailsift web ~/Maildir
    """
    stop_tidily_on_signals()
    show_page(sifter, mailbox, terminal, port, no_browser)


def stop_tidily_on_signals() -> None:
    """As on Ctrl-C. A terminal that is closed sends SIGHUP, unless `nohup` has it ignored."""
    for name in ("SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)


def show_page(
    sifter: "Sifter", mailbox: str, terminal: Terminal, port: int, no_browser: bool
) -> None:
    from mailsift.web.server import Site  # late: --help does not need Flask

    terminal.become_log()
    with suppress(KeyboardInterrupt), Site(port) as site, sifter.desk(mailbox) as desk:
        terminal.print([site.url])
        sys.stdout.flush()
        terminal.notice("Open this URL in a browser, and keep it to yourself. Ctrl-C stops.")
        if not no_browser:
            site.open_browser()
        site.serve(desk)
