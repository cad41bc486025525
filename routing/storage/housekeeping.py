"""How much the cache holds, and keeping that within its limit."""

import contextlib
import math
import os
import shutil
import time
from pathlib import Path
from typing import NamedTuple

from routing.errors import InputError, file_error, quoted
from routing.storage.digests import cache_dir

_LIMIT_GB, _KEEP_UNUSED_S = 20, 30 * 24 * 3600


class Usage(NamedTuple):
    folder: str
    built_bytes: int
    """Of networks, address indexes, base maps and preprocessing."""
    limit_bytes: int
    """For those."""
    downloaded_bytes: int


def usage() -> Usage:
    folder = cache_dir().absolute()
    built, downloaded = (_size_bytes(folder / name) for name in ("parts", "downloads"))
    return Usage(str(folder), built, limit_bytes(), downloaded)


def clear(*, downloads: bool) -> None:
    """The folder may be one of the user's own, so only what we put there goes."""
    for name in ("parts", "digests", "downloads")[: 2 + downloads]:
        try:
            shutil.rmtree(cache_dir() / name)
        except FileNotFoundError:
            continue
        except OSError as error:
            raise file_error(f"Cannot clear {cache_dir() / name}: {error}.", error) from None


def limit_bytes() -> int:
    setting = os.environ.get("ROUTING_CACHE_LIMIT_GB") or _LIMIT_GB
    with contextlib.suppress(ValueError):
        if 0 <= float(setting) < math.inf:
            return round(float(setting) * 1e9)
    raise InputError(f"ROUTING_CACHE_LIMIT_GB is {quoted(setting)}. Give a number, like 5 or 0.5.")


def make_room(size_bytes: int, key: str) -> None:
    """Remove entries long unused, and then the least recently used until a new one fits.

    Those of its own network stay, or one that is over the limit would be built at every start.
    """
    entries = []
    for file in cache_dir().glob("parts/*/part.routing"):
        with contextlib.suppress(FileNotFoundError):  # another process is making room too
            entries.append((file.parent.stat().st_mtime, file.stat().st_size, file.parent))
    excess_bytes = size_bytes + sum(size for _, size, _ in entries) - limit_bytes()
    for used_at, size, folder in sorted(entries):
        is_own = folder.name.partition("-")[0] == key.partition("-")[0]
        if time.time() - used_at > _KEEP_UNUSED_S or (excess_bytes > 0 and not is_own):
            shutil.rmtree(folder, ignore_errors=True)
            excess_bytes -= size


def _size_bytes(folder: Path) -> int:
    total = 0
    for file in folder.rglob("*"):
        with contextlib.suppress(OSError):
            total += file.stat().st_size * file.is_file()
    return total
