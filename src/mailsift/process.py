"""Settings for a process that is all ours: a command or a worker, never a library user's."""

import gc
import os


def tune_process() -> None:
    """Before NumPy is imported."""
    # Its matrices here are tiny, and idle threads spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Messages make many objects and no cycles.
    gc.set_threshold(20_000)
