"""What this process may use, and how it is set up."""

import gc
import os


def tune_process() -> None:
    """For a command or a worker, before NumPy is imported; never for a library user's program."""
    # Its matrices here are tiny, and idle threads spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Messages make many objects and no cycles.
    gc.set_threshold(20_000)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
