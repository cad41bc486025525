"""Where a network, its addresses and its preprocessing come from, and where they are kept."""

import contextlib
import threading
from collections.abc import Callable
from pathlib import Path

from routing.errors import InputError, one_of
from routing.osm.profiles import Profile, as_profile
from routing.progress import notice, progress
from routing.storage import cache, container
from routing.storage.container import Part
from routing.storage.digests import code_digest, file_digest, text_digest
from routing.storage.files import FilePath, as_path, existing_file, require_writable

METRICS = ("time", "distance")


def require_not_other_data(path: FilePath) -> None:
    """A network may have any name, so only its content tells that a file is safe to replace."""
    file = as_path(path)
    with contextlib.suppress(OSError):  # there is no such file
        if file.stat().st_size and not container.is_container(file):
            raise InputError(f"{path} exists and is not a saved network. Choose another name.")


class Store:
    """The named parts of one network. Those that are not at hand come from the cache."""

    def __init__(
        self, parts: dict[str, Part], key: str | None = None, source: "_Source | None" = None
    ) -> None:
        self.parts = parts
        self._key = key and text_digest(key, code_digest("search"))
        self._source = source
        self._lock = threading.RLock()

    @classmethod
    def open(cls, path: FilePath, profile: str | Profile | None, metric: str | None) -> "Store":
        """A saved network has its own profile and metric. Others default to car and time."""
        rules = as_profile("car" if profile is None else profile)
        measure = one_of("metric", "time" if metric is None else metric, METRICS)
        file = existing_file(path)
        if container.is_container(file):
            parts, digest = container.read(file)
            _require_saved_as(path, parts, "profile", profile and rules.name)
            _require_saved_as(path, parts, "metric", metric and measure)
            return cls(parts, digest)

        source = _Source(file)
        key = text_digest(source.digest, rules, measure, code_digest("osm", "network", "search"))
        network = source.cached(f"{key}-network", lambda: _read_network(file, rules, measure))
        return cls({"network": network}, key, source)

    def addresses(self) -> Part | None:
        """The address index, which is built when it is first needed. Only OSM files have one."""
        source = self._source
        with self._lock:
            if "addresses" not in self.parts and source and not _is_graphml(source.path):
                key = text_digest(source.digest, code_digest("osm", "geocode"))
                index = source.cached(f"{key}-addresses", lambda: _read_addresses(source.path))
                self.parts["addresses"] = index
        return self.parts.get("addresses")

    def find(self, name: str) -> Part | None:
        """A part that has been built before."""
        return self.parts.get(name) or (cache.lookup(f"{self._key}-{name}") if self._key else None)

    def names(self, prefix: str) -> set[str]:
        """The names that begin this way, of parts that `find` may find."""
        keys = cache.keys(f"{self._key}-{prefix}") if self._key else []
        own = {name for name in list(self.parts) if name.startswith(prefix)}
        return own | {key.partition("-")[2] for key in keys}

    def get(self, name: str, build: Callable[[], Part]) -> Part:
        with self._lock:
            if name not in self.parts:
                self.parts[name] = (
                    cache.cached(f"{self._key}-{name}", build) if self._key else build()
                )
            return self.parts[name]

    def save(self, path: FilePath, preprocessing: dict[str, Part]) -> None:
        self.require_writable(path)
        require_not_other_data(path)
        parts = {"network": self.parts["network"], **preprocessing}
        if addresses := self.addresses():
            parts["addresses"] = addresses
        container.write(path, parts)

    def require_writable(self, path: FilePath) -> None:
        require_writable(path, self._source.path if self._source else None)


class _Source:
    """A file as it was when it was opened."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.digest = file_digest(path)

    def cached(self, key: str, read: Callable[[], Part]) -> Part:
        def read_unchanged() -> Part:
            self._require_unchanged()
            part = read()
            self._require_unchanged()
            return part

        return cache.cached(key, read_unchanged)

    def _require_unchanged(self) -> None:
        if file_digest(existing_file(self.path)) != self.digest:
            raise InputError(f"{self.path} has changed since it was opened. Load it again.")


def _is_graphml(path: Path) -> bool:
    return path.suffix.lower() == ".graphml"


def _require_saved_as(path: FilePath, parts: dict[str, Part], what: str, asked: object) -> None:
    if "network" not in parts:
        raise InputError(f"{path} holds no network. Write one with `routing prepare --output`.")
    saved = parts["network"].info[f"meaning.{what}"]
    if asked and asked != saved:
        raise InputError(
            f"{path} was saved with the {what} {saved}, not {asked}. "
            f"Leave the {what} out, or prepare the network again from its OSM file."
        )


def _read_network(path: Path, profile: Profile, metric: str) -> Part:
    with progress(f"Reading {path.name}", None):
        if _is_graphml(path):
            from routing.network.from_networkx import network_from_graphml

            return Part.of(network_from_graphml(path, profile, metric))

        from routing.network.from_osm import network_from_osm

        network = network_from_osm(path, profile, metric)
    if skipped := network.meaning.skipped:
        counts = ", ".join(f"{what}: {count}" for what, count in skipped.items())
        notice(f"Skipped in {path.name}: {counts}.")
    return Part.of(network)


def _read_addresses(path: Path) -> Part:
    from routing.geocode.build import build_index

    with progress(f"Indexing the addresses of {path.name}", None):
        return build_index(path)
