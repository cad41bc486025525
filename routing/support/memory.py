"""Whether a build will fit in this machine's memory, and handing back what it has freed."""

import contextlib
import ctypes
import gc
import mmap
import sys
import weakref
from pathlib import Path
from typing import BinaryIO

from routing.errors import StorageError
from routing.support.progress import notice

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
_ALWAYS_FITS_BYTES = 200_000_000  # So little is not worth importing psutil for.
_LARGE_BYTES = 100_000_000  # For less, releasing takes longer than it is worth.

_mappings: weakref.WeakSet[mmap.mmap] = weakref.WeakSet()


def require_memory(size_bytes: float, what: str) -> None:
    """Refuse a job that cannot fit, and warn of one that fits only if other programs give way."""
    if size_bytes < _ALWAYS_FITS_BYTES:
        return
    free_bytes, total_bytes = _free_and_total_bytes()
    need = f"{what} needs {size_bytes / 1e9:.1f} GB of memory or more"
    if size_bytes > total_bytes:
        raise StorageError(
            f"{need}, and there are {total_bytes / 1e9:.1f} GB.",
            "Use a smaller extract, or a larger machine.",
        )
    if size_bytes > free_bytes:
        notice(f"{need}, and {free_bytes / 1e9:.1f} GB are free. It may be slow, or be killed.")


def usable_bytes() -> int:
    """How much this process and its children could take without crowding out other programs."""
    return _free_and_total_bytes()[0]


def map_file(stream: BinaryIO) -> mmap.mmap:
    """Map a file into memory. Nobody may write to the mapping.

    It is copy-on-write all the same, because numba would compile anew for read-only arrays.
    """
    mapping = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_COPY)
    _mappings.add(mapping)
    return mapping


def release_memory(size_bytes: int) -> None:
    """Hand freed memory back to the system, between the steps of a job of about this size.

    A kernel's first call leaves its arguments in a reference cycle, and glibc keeps freed arrays of
    up to 32 MB for itself. Together that would be a third of the peak. A small job is not worth it.
    """
    if size_bytes < _LARGE_BYTES:
        return
    gc.collect()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
    release_mapped_pages()


def release_mapped_pages() -> None:
    """Take the mapped files out of this process's memory, until they are read again."""
    if hasattr(mmap, "MADV_DONTNEED"):  # Windows lacks it.
        for mapping in list(_mappings):
            mapping.madvise(mmap.MADV_DONTNEED)


def _free_and_total_bytes() -> tuple[int, int]:
    """The memory that is free, and all that there is, with swap counted only in the latter.

    Both include what this process has taken already.
    """
    import psutil

    memory = psutil.virtual_memory()
    total_bytes = memory.total + psutil.swap_memory().total
    with contextlib.suppress(OSError, ValueError):  # Then no container sets a limit.
        total_bytes = min(total_bytes, int(_CONTAINER_LIMIT.read_text()))
    return min(total_bytes, memory.available + psutil.Process().memory_info().rss), total_bytes
