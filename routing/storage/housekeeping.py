"""How much the cache holds, and keeping that within its limit.

An entry's key begins with its *owner* and a hyphen. There are three kinds of owner:

    FILE            the digest of a source file, for what all its networks share, such as addresses
    FILE.SETTINGS   the same with a digest of the profile and the code, for one of those networks
    common          for what does not depend on any source, such as the list of towns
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
from routing.support.digests import cache_dir, digests_dir

COMMON_OWNER = "common"

_LIMIT_GB = 20
_KEEP_UNUSED_S = 30 * 24 * 3600
# The cache may share a folder with a user's files, so only names of this form are ever deleted.
_OUR_NAME = re.compile(rf"({COMMON_OWNER}-)?[0-9a-f]{{32}}")
_DOWNLOAD_FOLDERS = ("regions", "places", "nominatim")


class Usage(NamedTuple):
    """Where the cache is, and how much it holds."""

    folder: str
    built_bytes: int
    """The size of the networks, address indexes, base maps and preprocessing."""
    limit_bytes: int
    """The most that those may take."""
    downloaded_bytes: int
    """The size of the downloads, which have no limit."""


def entries_dir() -> Path:
    """The folder that has a folder for each entry."""
    return cache_dir() / "parts"


def usage() -> Usage:
    """Measure the cache."""
    return Usage(
        folder=str(cache_dir().absolute()),
        built_bytes=sum(map(_size_bytes, _ours(entries_dir()))),
        limit_bytes=limit_bytes(),
        downloaded_bytes=sum(map(_size_bytes, _downloads())),
    )


def clear(*, downloads: bool) -> None:
    """Delete all that was built, and with `downloads` also all that was downloaded."""
    built = _ours(entries_dir()) + _ours(digests_dir())
    for path in built + (_downloads() if downloads else []):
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
    """The most that the entries may take, which ROUTING_CACHE_LIMIT_GB can set."""
    setting = os.environ.get("ROUTING_CACHE_LIMIT_GB") or _LIMIT_GB
    with contextlib.suppress(ValueError):
        if 0 <= float(setting) < math.inf:
            return round(float(setting) * 1e9)
    raise InputError(
        f"ROUTING_CACHE_LIMIT_GB is {quoted(setting)}.", "Give a number, like 5 or 0.5."
    )


def evict(size_bytes: int, key: str) -> None:
    """Remove the entries that are long unused, and then the oldest until a new one fits.

    The new entry has this size and this key. Those that are used together with it stay, since a
    network that is over the limit would otherwise be built again at every start.
    """
    entries = []
    for folder in _ours(entries_dir()):
        with contextlib.suppress(FileNotFoundError):  # Another process is evicting too.
            entries.append((folder.stat().st_mtime, _size_bytes(folder), folder))
    excess_bytes = size_bytes + sum(size for _, size, _ in entries) - limit_bytes()
    for used_at, size, folder in sorted(entries):
        # An entry that is empty is still being built.
        is_in_the_way = excess_bytes > 0 and size > 0 and not _are_used_together(folder.name, key)
        if is_in_the_way or time.time() - used_at > _KEEP_UNUSED_S:
            shutil.rmtree(folder, ignore_errors=True)
            excess_bytes -= size


def _are_used_together(*keys: str) -> bool:
    """Whether two entries have the same owner, or one's owner includes the other's."""
    first, second = sorted(key.partition("-")[0] for key in keys)
    return second.startswith(first) or COMMON_OWNER in (first, second)


def _ours(folder: Path) -> list[Path]:
    """What this package has put in a folder."""
    return [path for path in folder.glob("*") if _OUR_NAME.match(path.name)]


def _downloads() -> list[Path]:
    return [cache_dir() / "downloads" / name for name in _DOWNLOAD_FOLDERS]


def _size_bytes(folder: Path) -> int:
    total = 0
    for file in folder.rglob("*"):
        with contextlib.suppress(OSError):
            total += file.stat().st_size if file.is_file() else 0
    return total
