"""A real Dovecot on loopback, and a proxy in front of it for quirks and cut connections."""

import os
import re
import shutil
import socket
import socketserver
import subprocess
import threading
import time
from contextlib import suppress

from imapclient import IMAPClient

PASSWORD = "sésame open 123"
_CONFIGURATION = """
base_dir = {root}/run
state_dir = {root}/state
log_path = {root}/log
protocols = imap
listen = 127.0.0.1
ssl = yes
ssl_cert = <{root}/certificate.pem
ssl_key = <{root}/key.pem
disable_plaintext_auth = no
auth_failure_delay = 0
auth_username_chars =
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
first_valid_uid = 1
mail_location = maildir:~/Maildir
mail_fsync = never
mail_max_userip_connections = 0
mail_plugins = acl quota
plugin {{
  acl = vfile
  quota = maildir
}}
passdb {{
  driver = passwd-file
  args = username_format=anyone {root}/passwords
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={root}/home/%u
}}
namespace inbox {{
  inbox = yes
  mailbox Rubbish {{
    special_use = \\Junk
  }}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(condition, seconds=30):
    """The time allowed is patience, and no measure of speed."""
    end = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < end, "it never happened"
        time.sleep(0.05)
    return found


class Dovecot:
    def __init__(self, program, root, more=""):
        import grp
        import pwd

        self.root, self.port, self.tls_port = root, free_port(), free_port()
        self.certificate, self._program = root / "certificate.pem", program("dovecot")
        account = pwd.getpwnam("nobody") if os.getuid() == 0 else pwd.getpwuid(os.getuid())
        self._ids = {"user": account.pw_uid, "group": account.pw_gid} if os.getuid() == 0 else {}
        names = {"user": account.pw_name, "group": grp.getgrgid(account.pw_gid).gr_name}
        request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost"]
        request += ["-addext", "subjectAltName=DNS:localhost", "-keyout", root / "key.pem"]
        subprocess.run(
            [program("openssl"), *request, "-out", self.certificate],
            capture_output=True,
            check=True,
        )
        (root / "passwords").write_text(f"anyone:{{PLAIN}}{PASSWORD}\n", "utf-8")
        (root / "dovecot.conf").write_text(
            _CONFIGURATION.format(root=root, port=self.port, tls_port=self.tls_port, **names) + more
        )
        for path in (root, *root.iterdir()) if self._ids else ():
            shutil.chown(path, **self._ids)
        self.start()

    def start(self):
        command = [self._program, "-F", "-c", self.root / "dovecot.conf"]
        self._process = subprocess.Popen(command, start_new_session=True, **self._ids)
        eventually(self._answers)

    def _answers(self):
        assert self._process.poll() is None, "Dovecot did not start"
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True

    def stop(self):
        os.killpg(self._process.pid, 9)
        self._process.wait()
        (self.root / "run" / "master.pid").unlink(missing_ok=True)

    def client(self, user):
        client = IMAPClient("127.0.0.1", self.port, ssl=False, timeout=30)
        client.plain_login(user, PASSWORD)
        return client

    def maildir(self, user):
        return self.root / "home" / user / "Maildir"


class Proxy(socketserver.ThreadingTCPServer):
    """`on_command` may return a reply of its own, a changed line, or CUT."""

    CUT, CUT_AFTER = object(), object()
    daemon_threads = True

    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.upstream, self.port, self.commands = upstream, self.server_address[1], []
        self.hidden, self.added, self.delay = [], b"", 0
        self.on_command, self.on_reply = lambda line: line, lambda line: line
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        pass

    def sent(self, pattern):
        return [line for line in self.commands if re.search(pattern, line)]


class _Relay(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        proxy, self.last_tag = self.server, None
        with socket.create_connection(("127.0.0.1", proxy.upstream)) as upstream:
            replies = threading.Thread(target=self._relay_replies, args=(upstream,), daemon=True)
            replies.start()
            try:
                for line in self.rfile:
                    proxy.commands.append(line)
                    time.sleep(proxy.delay)
                    changed = proxy.on_command(line)
                    if changed is Proxy.CUT:
                        return
                    if changed is Proxy.CUT_AFTER:
                        self.last_tag, changed = line.split()[0] + b" ", line
                    if isinstance(changed, str):
                        self.wfile.write(f"{line.split()[0].decode()} {changed}\r\n".encode())
                    else:
                        upstream.sendall(changed)
            finally:
                upstream.shutdown(socket.SHUT_RDWR)
                replies.join()

    def _relay_replies(self, upstream):
        with suppress(OSError), upstream.makefile("rb") as lines:
            for line in lines:
                if self.last_tag and line.startswith(self.last_tag):
                    break
                literal = re.search(rb"\{(\d+)\}\r\n", line[-20:])
                if b"CAPABILITY " in line[:40]:
                    for name in self.server.hidden:
                        line = re.sub(rb" %s\b" % name, b"", line)
                    line = line.replace(b"IMAP4rev1", b"IMAP4rev1" + self.server.added)
                self.wfile.write(
                    self.server.on_reply(line) + (lines.read(int(literal[1])) if literal else b"")
                )
        with suppress(OSError):
            self.connection.shutdown(socket.SHUT_RDWR)
