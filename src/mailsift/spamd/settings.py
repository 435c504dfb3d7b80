"""What the admin has asked of the server."""

from pathlib import Path
from typing import NamedTuple


class Settings(NamedTuple):
    home: Path
    homes: Path | None
    allow_tell: bool
    read_only: bool
    max_score: float
    max_size: int  # of a message, in bytes
    timeout: float  # seconds for each of receiving, judging and replying
    workers: int
    keeps_records: bool
