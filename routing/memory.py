"""Whether a build will fit in this machine's memory, and handing back what it has freed."""

import contextlib
import ctypes
import sys
from pathlib import Path

from routing.errors import StorageError
from routing.progress import notice

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
_ALWAYS_FITS_BYTES = 200_000_000  # not worth importing anything for


def require_memory(size_bytes: float, what: str) -> None:
    """Refuse a job that cannot fit, and warn of one that fits only if other programs give way."""
    if size_bytes < _ALWAYS_FITS_BYTES:
        return
    free_bytes, most_bytes = _free_and_total_bytes()
    need = f"{what} needs {size_bytes / 1e9:.1f} GB of memory or more"
    if size_bytes > most_bytes:
        raise StorageError(
            f"{need}, and there are {most_bytes / 1e9:.1f} GB. Use a smaller extract, or a larger "
            "machine."
        )
    if size_bytes > free_bytes:
        notice(f"{need}, and {free_bytes / 1e9:.1f} GB are free. It may be slow, or be killed.")


def release_freed_memory() -> None:
    """glibc keeps freed arrays of up to 32 MB for itself, which adds up to a third of a build."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _free_and_total_bytes() -> tuple[int, int]:
    """Both include what this process has taken already. Swap counts only towards the total."""
    import psutil

    memory = psutil.virtual_memory()
    total_bytes = memory.total + psutil.swap_memory().total
    with contextlib.suppress(OSError, ValueError):  # there is no limit
        total_bytes = min(total_bytes, int(_CONTAINER_LIMIT.read_text()))
    return memory.available + psutil.Process().memory_info().rss, total_bytes
