"""The sockets that clients connect to."""

import os
import socket
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from mailsift.errors import MailsiftError, UsageError, cause

_BACKLOG = 4096
_MOST_CONNECTIONS = 4096
_MOST_ON_WINDOWS = 400  # its `select` takes 512
# For the workers, and all else that the server holds open.
_SPARE_FILES, _FILES_OF_A_WORKER = 32, 8


@contextmanager
def on_port(hosts: Sequence[str], port: int) -> Iterator[list[socket.socket]]:
    """Without hosts, on both loopback addresses: spamc tries ::1 first."""
    with ExitStack() as stack:
        listeners = []
        for host in hosts or ["127.0.0.1", *["::1"] * _has_ipv6_loopback()]:
            listeners.append(stack.enter_context(_bound(host, port)))
            port = listeners[0].getsockname()[1]  # 0 asks for any that is free
        yield listeners


def _bound(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        why = cause(error).partition(" (while")[0]
        advice = "; use --port or --socket" if isinstance(error, PermissionError) else ""
        raise MailsiftError(f"cannot listen on {host} port {port}: {why}{advice}") from error


def _has_ipv6_loopback() -> bool:
    with suppress(OSError), socket.socket(socket.AF_INET6) as probe:
        probe.bind(("::1", 0))
        return True
    return False


@contextmanager
def on_path(path: Path) -> Iterator[list[socket.socket]]:
    """Like a port on loopback, it is open to every local user. Its directory can narrow that."""
    if not hasattr(socket, "AF_UNIX"):
        raise UsageError("this system has no Unix sockets: use --port")
    with socket.socket(socket.AF_UNIX) as listener:
        try:
            if path.is_socket() and _is_abandoned(path):
                path.unlink()
            listener.bind(os.fspath(path))
            path.chmod(0o666)
        except OSError as error:
            raise MailsiftError(f"cannot listen on {path}: {cause(error)}") from error
        listener.listen(_BACKLOG)
        yield [listener]
    if _is_abandoned(path):  # unless the next server has taken it, while we finished
        path.unlink(missing_ok=True)


def _is_abandoned(path: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as probe, suppress(OSError):
        try:
            probe.connect(os.fspath(path))
        except ConnectionRefusedError:
            return True
    return False


def name_of(listener: socket.socket) -> str:
    address = listener.getsockname()
    return address if isinstance(address, str) else f"{address[0]} port {address[1]}"


def most_connections(workers: int) -> int:
    """The usual limit of 1,024 open files is raised, where the system allows."""
    if sys.platform == "win32":
        return _MOST_ON_WINDOWS
    import resource

    spare = _SPARE_FILES + _FILES_OF_A_WORKER * workers
    wanted, limits = _MOST_CONNECTIONS + spare, resource.getrlimit(resource.RLIMIT_NOFILE)
    soft, hard = (wanted if limit == resource.RLIM_INFINITY else limit for limit in limits)
    if soft < min(wanted, hard):
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(wanted, hard), limits[1]))
            soft = hard
    return max(min(soft, wanted) - spare, 1)
