"""Build parts once and keep them. The cache is a convenience: its failures cost only time."""

import contextlib
import os
import threading
from collections.abc import Callable
from pathlib import Path

from routing.errors import RoutingError
from routing.storage import container
from routing.storage.artifacts import Artifact
from routing.storage.files import remove_drafts
from routing.storage.housekeeping import limit_bytes, make_room
from routing.support.digests import cache_dir
from routing.support.memory import release_memory
from routing.support.progress import notice


class ArtifactCache:
    """Named parts that belong together. With a key, those not at hand come from the cache."""

    def __init__(self, parts: dict[str, Artifact], key: str | None = None) -> None:
        self.parts, self.key = parts, key
        self._lock = threading.RLock()

    def find(self, name: str) -> Artifact | None:
        """A part that has been built before."""
        if name in self.parts or not self.key:
            return self.parts.get(name)
        return _lookup(f"{self.key}-{name}").get(name)

    def find_all(self, prefix: str) -> list[Artifact]:
        """The parts that have been built before under a name that begins this way."""
        found = {name: part for name, part in self.parts.copy().items() if name.startswith(prefix)}
        if self.key:
            with contextlib.suppress(OSError):
                for entry in _file(prefix).parents[1].glob(f"{self.key}-{prefix}*"):
                    found = _lookup(entry.name) | found
        return list(found.values())

    def get(self, name: str, build: Callable[[], Artifact]) -> Artifact:
        with self._lock:
            if name not in self.parts and self.key:
                self.parts |= cached(f"{self.key}-{name}", lambda: {name: build()})
            elif name not in self.parts:
                self.parts[name] = build()
            return self.parts[name]


def cached(key: str, build: Callable[[], dict[str, Artifact]]) -> dict[str, Artifact]:
    """The parts stored under `key`, which are built first if they are missing or damaged."""
    file = _file(key)
    if parts := _lookup(key):
        return parts

    from filelock import FileLock

    limit_bytes()  # a bad setting is refused before the work, not after
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):  # then writing fails too, and says so
            file.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(file.with_name("lock")))
        if parts := _lookup(key):  # another process built them while this one waited
            return parts
        parts = build()
        size_bytes = sum(part.size_bytes for part in parts.values())
        try:
            remove_drafts(file.parent)
            make_room(size_bytes, key)
            container.write(file, parts)
        except (OSError, RoutingError) as error:
            notice(f"Not cached. {error} Set ROUTING_CACHE_DIR to a folder that can be written.")
            return parts
    # The mapped copy is shared between processes, and need not stay in memory.
    parts = _lookup(key) or parts
    release_memory(size_bytes)
    return parts


def _lookup(key: str) -> dict[str, Artifact]:
    """The parts stored under `key`, if they are sound."""
    file = _file(key)
    try:
        parts = container.mapped(file).parts
    except (OSError, ValueError):
        return {}
    with contextlib.suppress(OSError):
        os.utime(file.parent)  # marks it as in use
    return parts


def _file(key: str) -> Path:
    return cache_dir() / "parts" / key / "part.routing"
