"""Build a part once and keep it. The cache is a convenience: its failures cost only time."""

import contextlib
import shutil
import time
from collections.abc import Callable
from pathlib import Path

from routing.errors import InputError
from routing.progress import notice
from routing.storage import container
from routing.storage.container import Part
from routing.storage.digests import cache_dir

_KEEP_UNUSED_S = 30 * 24 * 3600


def cached(key: str, build: Callable[[], Part]) -> Part:
    """The part stored under `key`, which is built first if it is missing or damaged."""
    file = _file(key)
    if part := lookup(key):
        return part

    from filelock import FileLock

    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):  # then writing fails too, and says so
            file.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(file.with_name("lock")))
        if part := lookup(key):  # another process built it while this one waited
            return part
        part = build()
        try:
            _sweep(file.parent)
            container.write(file, {key: part})
        except (OSError, InputError) as error:
            notice(f"Not cached. {error} Set ROUTING_CACHE_DIR to a folder that can be written.")
            return part
    # The mapped copy is shared between processes, and need not stay in memory.
    return lookup(key) or part


def lookup(key: str) -> Part | None:
    """The part stored under `key`, if there is a sound one."""
    file = _file(key)
    try:
        part = container.read(file)[0].get(key)
    except (OSError, InputError):
        return None
    with contextlib.suppress(OSError):
        file.parent.touch()  # marks it as in use
    return part


def keys(prefix: str) -> list[str]:
    """The keys that begin this way. Not all of them need hold a sound part."""
    try:
        return [entry.name for entry in _file(prefix).parents[1].glob(f"{prefix}*")]
    except OSError:
        return []


def _file(key: str) -> Path:
    return cache_dir() / "parts" / key / "part.routing"


def _sweep(entry: Path) -> None:
    """Remove the drafts that a killed writer left in this entry, and entries long unused."""
    stale = list(entry.glob(".partial-*"))
    for file in entry.parent.glob("*/part.routing"):
        with contextlib.suppress(FileNotFoundError):  # another process is sweeping too
            if time.time() - file.parent.stat().st_mtime > _KEEP_UNUSED_S:
                stale.append(file.parent)
    for folder in stale:
        shutil.rmtree(folder, ignore_errors=True)
