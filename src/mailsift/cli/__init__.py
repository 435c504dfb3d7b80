"""The command line: read a request, call the library, show the answer."""

import io
import sys
from typing import Any

import click

from mailsift.cli.account import account
from mailsift.cli.allow import allow
from mailsift.cli.backups import export, import_
from mailsift.cli.check import check
from mailsift.cli.demo import demo
from mailsift.cli.evaluate import evaluate
from mailsift.cli.explain import explain
from mailsift.cli.filter import filter_
from mailsift.cli.learn import learn
from mailsift.cli.rank import rank
from mailsift.cli.review import review
from mailsift.cli.role import role
from mailsift.cli.serve import serve
from mailsift.cli.sort import sort
from mailsift.cli.status import status
from mailsift.cli.triage import triage
from mailsift.cli.undo import undo
from mailsift.cli.watch import watch
from mailsift.cli.web import web
from mailsift.errors import MailsiftError, TryAgainError, UsageError, cause
from mailsift.mail.harmless import harmless
from mailsift.process import tune_process


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        tune_process()
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                encoding = stream.encoding if stream.isatty() else "utf-8"
                stream.reconfigure(encoding=encoding, errors="replace")
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # click ends quietly, as `| head` expects
            raise
        except (MailsiftError, OSError) as error:
            where = f"{name}: " if (name := getattr(error, "filename", None)) else ""
            click.echo(f"mailsift: {harmless(where + cause(error))}", err=True)
            ctx.exit(
                2
                if isinstance(error, UsageError)
                else 75
                if isinstance(error, TryAgainError)
                else 1
            )


@click.group(
    cls=_Commands,
    commands=[
        demo,
        triage,
        learn,
        check,
        rank,
        explain,
        review,
        allow,
        role,
        account,
        sort,
        watch,
        undo,
        filter_,
        serve,
        web,
        status,
        export,
        import_,
        evaluate,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="mailsift")
def main() -> None:
    """Sort the mailbox you already have: important mail first, spam last.

    \b
    Example:
      mailsift triage ~/Maildir
    """
