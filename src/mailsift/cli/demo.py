from pathlib import Path

import click

from mailsift.cli import options
from mailsift.cli.inbox_view import show_triage
from mailsift.cli.terminal import Terminal
from mailsift.cli.web import no_browser_option, port_option, show_page, stop_tidily_on_signals
from mailsift.errors import UsageError


@click.command()
@click.option("--web", "on_page", is_flag=True, help="Show it as a local page, until stopped.")
@port_option
@no_browser_option
@options.as_json
@options.unused_home
def demo(on_page: bool, port: int, no_browser: bool, as_json: bool) -> None:
    """Triage a made-up mailbox, in a throw-away home.

    \b
    Example:
      mailsift demo
      mailsift demo --web
    """
    from tempfile import TemporaryDirectory  # late: --help does not need these

    from mailsift.demo import write_demo_mailbox
    from mailsift.sifter import Sifter

    if on_page and as_json:
        raise UsageError("--web and --json cannot be given together")
    if (port or no_browser) and not on_page:
        raise UsageError("--port and --no-browser need --web")
    stop_tidily_on_signals()
    with (
        # Windows does not delete a model that is still mapped.
        TemporaryDirectory(prefix="mailsift-demo-", ignore_cleanup_errors=True) as scratch,
        Terminal() as terminal,
    ):
        mailbox = Path(scratch, "Maildir")
        write_demo_mailbox(mailbox, for_page=on_page)
        sifter = Sifter(Path(scratch, "home"), reporter=terminal)
        if on_page:
            show_page(sifter, str(mailbox), terminal, port, no_browser)
        else:
            show_triage(sifter, str(mailbox), terminal, as_json, everything=False)
