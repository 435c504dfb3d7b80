"""Exim and Postfix on loopback, with no way to send mail out, around the recipes in the docs."""

import os
import re
import shutil
import smtplib
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

from imapserver import eventually, free_port

RECIPES = Path(__file__).parent.parent / "docs" / "recipes"
MAILSIFT = Path(sys.executable).with_name("mailsift")

_EXIM = """
primary_hostname = mx.example.com
local_interfaces = 127.0.0.1
daemon_smtp_ports = {port}
spool_directory = {root}/spool
log_file_path = {root}/spool/%slog
pid_file_path = {root}/spool/pid
keep_environment =
tls_advertise_hosts =
acl_smtp_rcpt = accept
acl_smtp_data = data
{main}
begin acl
data:
{acl}
accept
begin routers
everything:
  driver = accept
  transport = maildir
begin transports
maildir:
  driver = appendfile
  directory = {root}/Maildir
  maildir_format
  user = nobody
"""
_POSTFIX_MAIN = """
compatibility_level = 3.6
myhostname = mx.example.com
mydestination =
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
smtpd_peername_lookup = no
default_transport = error
relay_transport = error
alias_maps =
mail_owner = daemon
setgid_group = mail
queue_directory = {root}/queue
data_directory = {root}/queue/data
daemon_directory = {package}/usr/lib/postfix/sbin
shlib_directory = {package}/usr/lib/postfix
meta_directory = {root}
import_environment = MAIL_CONFIG LD_LIBRARY_PATH
maillog_file = {root}/postfix.log
maillog_file_prefixes = {root}
virtual_mailbox_domains = example.com
virtual_mailbox_base = {root}
virtual_mailbox_maps = static:Maildir/
virtual_uid_maps = static:65534
virtual_gid_maps = static:65534
"""
_POSTFIX_MASTER = """
127.0.0.1:{port} inet n - n - - smtpd
cleanup unix n - n - 0 cleanup
qmgr unix n - n 300 1 qmgr
rewrite unix - - n - - trivial-rewrite
bounce unix - - n - 0 bounce
defer unix - - n - 0 bounce
error unix - - n - - error
virtual unix - n n - - virtual
proxymap unix - - n - - proxymap
anvil unix - - n - 1 anvil
postlog unix-dgram n - n - 1 postlogd
"""
_POSTFIX_QUEUES = "incoming active deferred defer bounce corrupt hold private public data"


def recipe(name, changes):
    """The file from the docs, with a test's paths and ports in place of a server's."""
    text = (RECIPES / name).read_text()
    for usual, ours in changes.items():
        text = re.sub(rf"{re.escape(usual)}(?!\d)", str(ours), text)
    return text


def _answers(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True


@contextmanager
def running(command, port, **how):
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True, **how) as run:
        try:
            eventually(lambda: _answers(port) or run.poll() is not None)
            assert run.poll() is None, f"{command[0]} did not start"
            yield
        finally:
            with suppress(ProcessLookupError):
                os.killpg(run.pid, 9)


def _sender_to(port):
    def send(message, recipient="me@example.com"):
        with smtplib.SMTP("127.0.0.1", port, "client.example.org", timeout=60) as client:
            client.sendmail("sender@example.org", recipient, message.replace(b"\n", b"\r\n"))

    return send


@contextmanager
def exim(program, root, main, acl):
    port = free_port()
    (root / "exim.conf").write_text(_EXIM.format(root=root, port=port, main=main, acl=acl))
    (root / "spool").mkdir()
    shutil.chown(root / "spool", "Debian-exim", "Debian-exim")
    # Exim keeps the right to deliver under another configuration only when root starts it.
    with running([program("exim4"), "-C", root / "exim.conf", "-bdf", "-odq"], port):

        def send(message):
            _sender_to(port)(message)
            subprocess.run([program("exim4"), "-C", root / "exim.conf", "-q"], check=True)

        yield send


@contextmanager
def postfix(program, root, main, master=""):
    """Its package conflicts with Exim's, so it may only be unpacked, with its sbin on the PATH."""
    port, package = free_port(), Path(program("postconf")).parents[2]
    settings = root / "postfix"
    settings.mkdir()
    (settings / "main.cf").write_text(_POSTFIX_MAIN.format(root=root, package=package) + main)
    (settings / "master.cf").write_text(_POSTFIX_MASTER.format(port=port) + master)
    (root / "queue" / "pid").mkdir(parents=True)
    for name in _POSTFIX_QUEUES.split():
        (root / "queue" / name).mkdir()
        shutil.chown(root / "queue" / name, "daemon")
    command = [package / "usr/lib/postfix/sbin/master", "-c", settings, "-d"]
    with running(command, port, env={"LD_LIBRARY_PATH": f"{package}/usr/lib/postfix"}):
        yield _sender_to(port)
