"""Building artifacts once, and keeping them in memory and on disk.

An *entry* of the cache is a folder, named by its key, with one file of artifacts. A key holds the
digests of all that the artifacts depend on, so an entry is never outdated: it just goes unused. The
cache is a convenience, and its failures cost only time.
"""

import contextlib
import os
import threading
from collections.abc import Callable
from pathlib import Path

from routing.errors import RoutingError
from routing.storage import container
from routing.storage.artifacts import Artifact
from routing.storage.files import remove_drafts
from routing.storage.housekeeping import entries_dir, evict, limit_bytes
from routing.support.memory import release_memory
from routing.support.progress import notice


class ArtifactCache:
    """Named artifacts that belong together, such as some weights and their preprocessing.

    With a `key`, each that is built is also kept on disk, in the entry "KEY-NAME", where other
    processes and later runs find it. Without one, they live only as long as this object.
    """

    def __init__(self, artifacts: dict[str, Artifact], key: str | None = None) -> None:
        self.artifacts = artifacts
        """Those that are in memory, by name."""
        self.key = key
        self._lock = threading.RLock()

    def find(self, name: str) -> Artifact | None:
        """The artifact of this name, or None if it has not been built."""
        if name in self.artifacts or not self.key:
            return self.artifacts.get(name)
        return _lookup(f"{self.key}-{name}").get(name)

    def find_all(self, prefix: str) -> list[Artifact]:
        """The artifacts that have been built under names that begin with this prefix."""
        in_memory = self.artifacts.copy()  # Another thread may be adding to it.
        by_name = {name: in_memory[name] for name in in_memory if name.startswith(prefix)}
        if self.key:
            with contextlib.suppress(OSError):
                for entry in entries_dir().glob(f"{self.key}-{prefix}*"):
                    by_name = _lookup(entry.name) | by_name
        return list(by_name.values())

    def get(self, name: str, build: Callable[[], Artifact]) -> Artifact:
        """The artifact of this name, which is built first if need be."""
        with self._lock:
            if name not in self.artifacts and self.key:
                self.artifacts |= cached(f"{self.key}-{name}", lambda: {name: build()})
            elif name not in self.artifacts:
                self.artifacts[name] = build()
            return self.artifacts[name]


def cached(key: str, build: Callable[[], dict[str, Artifact]]) -> dict[str, Artifact]:
    """The artifacts stored under `key`, which are built first if they are missing or damaged."""
    file = _entry_file(key)
    if artifacts := _lookup(key):
        return artifacts

    from filelock import FileLock

    limit_bytes()  # This refuses a bad setting before the work, not after it.
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):  # Then writing fails too, and says so.
            file.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(file.with_name("lock")))
        if artifacts := _lookup(key):  # Another process built them while this one waited.
            return artifacts
        artifacts = build()
        size_bytes = sum(artifact.size_bytes for artifact in artifacts.values())
        try:
            remove_drafts(file.parent)
            evict(size_bytes, key)
            digest = container.write(file, artifacts)
        except (OSError, RoutingError) as error:
            notice(f"Not cached. {error} Set ROUTING_CACHE_DIR to a folder that can be written.")
            return artifacts
    # The mapped file replaces what was built, since processes share it and it can be paged out.
    artifacts = _lookup(key, digest) or artifacts
    release_memory(size_bytes)
    return artifacts


def _lookup(key: str, written_digest: str | None = None) -> dict[str, Artifact]:
    """The artifacts stored under `key`. There are none if its file is missing or damaged."""
    file = _entry_file(key)
    try:
        artifacts = container.mapped(file, written_digest).artifacts
    except (OSError, ValueError):
        return {}
    with contextlib.suppress(OSError):
        os.utime(file.parent)  # This tells `evict` that the entry is in use.
    return artifacts


def _entry_file(key: str) -> Path:
    return entries_dir() / key / "part.routing"
