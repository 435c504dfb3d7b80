"""The directory that holds a user's state, readable by them alone."""

import os
from pathlib import Path

from mailsift.errors import HomeError, cause

LEDGER_FILE = "ledger.sqlite"
MODELS_DIRECTORY = "models"
LOCKS_DIRECTORY = "locks"


def locate_home(given: str | os.PathLike[str] | None) -> Path:
    named = given or os.environ.get("MAILSIFT_HOME")
    if named:
        return Path(os.path.abspath(os.path.expanduser(named)))
    import platformdirs  # late: not needed where a home is named

    return platformdirs.user_data_path("mailsift", appauthor=False)


def prepare_home(home: Path) -> None:
    if os.path.exists(home) and not os.path.isdir(home):
        raise HomeError(f"cannot use the home {home}: it is not a directory")
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A directory that holds other things is not ours to close. Our files are private anyway.
        is_ours = all(
            name.startswith((LEDGER_FILE, MODELS_DIRECTORY, LOCKS_DIRECTORY))
            for name in os.listdir(home)
        )
        if is_ours and (mode := home.stat().st_mode) & 0o077:
            home.chmod(mode & 0o700)
        # SQLite gives its journal the mode of this file. Closing a file drops the process's locks
        # on it, so one that exists is left alone.
        if not (home / LEDGER_FILE).exists():
            (home / LEDGER_FILE).touch(mode=0o600)
    except OSError as error:
        raise HomeError(f"cannot write to the home {home}: {cause(error)}") from error


def discard_search_index(home: Path) -> None:
    for path in (home / MODELS_DIRECTORY).glob("search.*"):
        path.unlink(missing_ok=True)
