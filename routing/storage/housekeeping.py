"""How much the cache holds, and keeping that within its limit.

An entry's key begins with its owner and a hyphen. The owner is the digest of a source file, and for
a network also a dot and the digest of how that was built. What every source needs is COMMON.
"""

import contextlib
import math
import os
import re
import shutil
import time
from pathlib import Path
from typing import NamedTuple

from routing.errors import InputError, file_error, quoted
from routing.support.digests import cache_dir

COMMON = "common"

_LIMIT_GB = 20
_KEEP_UNUSED_S = 30 * 24 * 3600
# The cache may be in a folder of the user's own, so nothing is deleted that we would not name so.
_OUR_NAME = re.compile(rf"({COMMON}-)?[0-9a-f]{{32}}")
_DOWNLOAD_FOLDERS = ("regions", "places", "nominatim")


class Usage(NamedTuple):
    folder: str
    built_bytes: int
    """Of networks, address indexes, base maps and preprocessing."""
    limit_bytes: int
    """For those."""
    downloaded_bytes: int


def usage() -> Usage:
    built, downloaded = (sum(map(_size_bytes, paths)) for paths in (_ours("parts"), _downloads()))
    return Usage(str(cache_dir().absolute()), built, limit_bytes(), downloaded)


def clear(*, downloads: bool) -> None:
    for path in _ours("parts") + _ours("digests") + (_downloads() if downloads else []):
        try:
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
        except FileNotFoundError:
            continue
        except OSError as error:
            raise file_error(f"Cannot clear {path}: {error}.", error) from None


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
    for folder in _ours("parts"):
        with contextlib.suppress(FileNotFoundError):  # another process is making room too
            entries.append((folder.stat().st_mtime, _size_bytes(folder), folder))
    excess_bytes = size_bytes + sum(size for _, size, _ in entries) - limit_bytes()
    for used_at, size, folder in sorted(entries):
        # One that is empty is being built.
        must_yield = excess_bytes > 0 and size > 0 and not _are_used_together(folder.name, key)
        if must_yield or time.time() - used_at > _KEEP_UNUSED_S:
            shutil.rmtree(folder, ignore_errors=True)
            excess_bytes -= size


def _are_used_together(*keys: str) -> bool:
    first, second = sorted(key.partition("-")[0] for key in keys)
    return second.startswith(first) or COMMON in (first, second)


def _ours(folder: str) -> list[Path]:
    return [path for path in cache_dir().glob(f"{folder}/*") if _OUR_NAME.match(path.name)]


def _downloads() -> list[Path]:
    return [cache_dir() / "downloads" / name for name in _DOWNLOAD_FOLDERS]


def _size_bytes(folder: Path) -> int:
    total = 0
    for file in folder.rglob("*"):
        with contextlib.suppress(OSError):
            total += file.stat().st_size if file.is_file() else 0
    return total
