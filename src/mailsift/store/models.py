"""Fitted models. Each is a NumPy file of one record, without pickles, and then its checksum."""

import json
import os
import tempfile
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np
from zlib_ng import zlib_ng

from mailsift.arrays import State
from mailsift.errors import HomeError, cause
from mailsift.store.home import MODELS_DIRECTORY

# Raise this when a method's features or state change: every model is then fitted again.
_MODEL_VERSION = 3
_CHECKSUM_BYTES = 4
_CHUNK_BYTES = 1 << 18


class ModelShelf:
    """The models of one revision of the ledger.

    Each has a file name of its own, so none is ever written over while someone reads it.
    """

    def __init__(self, home: Path, revision: str) -> None:
        self._directory = home / MODELS_DIRECTORY
        self._suffix = f".{_MODEL_VERSION}.{revision}.npy"

    def load(self, method: str) -> State | None:
        return load_model(self._directory / (method + self._suffix))

    def save(self, method: str, state: State) -> None:
        try:
            self._directory.mkdir(mode=0o700, exist_ok=True)
            handle, draft = tempfile.mkstemp(".tmp", f"{method}.", self._directory)
            try:
                with open(handle, "wb") as file:
                    np.save(file, _as_record(state), allow_pickle=False)
                    file.flush()
                    file.write(_checksum(draft, file.tell()))
                os.replace(draft, self._directory / (method + self._suffix))
            except (FileNotFoundError, PermissionError):
                pass  # another process has saved a model of this method, and cleared ours away
            finally:
                Path(draft).unlink(missing_ok=True)
        except OSError as error:
            raise HomeError(f"cannot write to {self._directory}: {cause(error)}") from error
        self.discard_outdated(method)

    def discard_outdated(self, method: str) -> None:
        for path in self._directory.glob(f"{method}.*"):
            if self._suffix not in path.name:
                with suppress(OSError):  # Windows keeps a file that is open
                    path.unlink()


def newest_model(home: Path, method: str) -> Path | None:
    """Of whatever revision."""
    written = {}
    for path in (home / MODELS_DIRECTORY).glob(f"{method}.{_MODEL_VERSION}.*.npy"):
        with suppress(FileNotFoundError):  # a newer one has just replaced it
            written[path] = path.stat().st_mtime_ns
    return max(written, key=written.__getitem__, default=None)


def load_newest(home: Path, method: str) -> State | None:
    path = newest_model(home, method)
    return load_model(path) if path else None


def load_model(path: Path) -> State | None:
    """None if it is absent or damaged. The arrays are mapped, and changes to them stay private."""
    try:
        status = path.stat()
        if not _is_whole(path, status.st_size, status.st_ctime_ns):
            return None
        record = np.asarray(np.load(path, mmap_mode="c", allow_pickle=False))
    except (OSError, ValueError):
        return None
    state = {name: record[name][0] for name in record.dtype.names or ()}
    values: State = json.loads(state.pop("json").tobytes())
    return state | values


def _as_record(state: State) -> np.ndarray:
    arrays = {name: value for name, value in state.items() if isinstance(value, np.ndarray)}
    values = {name: value for name, value in state.items() if name not in arrays}
    arrays["json"] = np.frombuffer(json.dumps(values).encode(), np.uint8)
    fields = [(name, array.dtype, array.shape) for name, array in arrays.items()]
    record = np.zeros(1, np.dtype(fields, align=True))
    for name, array in arrays.items():
        record[name][0] = array
    return record


@lru_cache(maxsize=10_000)
def _is_whole(path: Path, size: int, _changed: int) -> bool:
    with open(path, "rb") as file:
        file.seek(size - _CHECKSUM_BYTES)
        return size > _CHECKSUM_BYTES and file.read() == _checksum(path, size - _CHECKSUM_BYTES)


def _checksum(path: Path | str, size: int) -> bytes:
    checksum = 0
    with open(path, "rb") as file:
        for start in range(0, size, _CHUNK_BYTES):
            checksum = zlib_ng.crc32(file.read(min(size - start, _CHUNK_BYTES)), checksum)
    return checksum.to_bytes(_CHECKSUM_BYTES)
