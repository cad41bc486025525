"""Where a network, its weights, addresses and scenery come from: a file, or the cache of it."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeAlias

from routing.errors import InputError, RoutingError, one_of
from routing.network.model import Network
from routing.network.topology.derived import with_derived, without_derived
from routing.network.weights import METRICS, Weights, weigh
from routing.profiles.profile import PROFILES, Profile, as_profile
from routing.storage import cache, container
from routing.storage.artifacts import Artifact
from routing.storage.cache import ArtifactCache
from routing.storage.files import FilePath, as_path, existing_file, require_writable
from routing.support.digests import code_digest, file_digest, text_digest
from routing.support.progress import notice, progress

_SHARED_CODE = "support/arrays.py", "support/sphere.py", "profiles", "importers"
_NETWORK_CODE = *_SHARED_CODE, "network", "search"
_BASE_PARTS = "network", "addresses", "scenery", "order"
_RASTERS = (".tif", ".tiff", ".hgt", ".hgt.zip")

Rasters: TypeAlias = FilePath | list[FilePath] | tuple[FilePath, ...] | None


class Source(NamedTuple):
    """A file as it was when it was opened."""

    path: Path
    digest: str
    is_saved: bool
    elevation: tuple[Path, ...] = ()
    elevation_digests: tuple[str, ...] = ()

    @classmethod
    def at(cls, path: FilePath, elevation: Rasters = None) -> "Source":
        file, rasters = existing_file(path), _rasters(elevation)
        digests = tuple(map(file_digest, rasters))
        source = cls(file, file_digest(file), container.is_container(file), rasters, digests)
        if source.elevation and not source.is_osm:
            raise InputError(f"Elevation cannot be added to {path}. Give it with the OSM file.")
        return source

    @property
    def is_osm(self) -> bool:
        return not self.is_saved and self.path.suffix.lower() != ".graphml"

    def load(
        self, profile: str | Profile | None, metric: str | None
    ) -> tuple[ArtifactCache, ArtifactCache]:
        """The shelf with the network, and the one with its weights and their preprocessing.

        A saved network has its own profile and metric. Others default to car and time.
        """
        measure = one_of("metric", "time" if metric is None else metric, METRICS)
        code = code_digest(*_NETWORK_CODE)
        if self.is_saved:
            # A copy is mapped, since writing into a file that is mapped would crash its readers.
            key = self._key(code)
            parts = self._cached(f"{key}-saved", lambda: _read_saved(self.path))
            _require_saved_as(self.path, parts, profile, metric and measure)
            return _shelves(parts, key)

        rules = as_profile("car" if profile is None else profile)
        if not self.is_osm:
            key = self._key(rules, measure, code)
            parts = self._cached(f"{key}-graph", lambda: _read_graphml(self.path, rules, measure))
            return _shelves(parts, key)

        key = self._key(rules, code, *self.elevation_digests)
        base = ArtifactCache(self._cached(f"{key}-network", lambda: _read_osm(self, rules)), key)
        weighed = ArtifactCache({}, f"{key}-{measure}")
        weighed.get(
            "weights", lambda: Artifact.of(weigh(base.parts["network"].to(Network), measure))
        )
        return base, weighed

    def addresses(self) -> Artifact:
        key = f"{self.digest}-{code_digest(*_SHARED_CODE, 'geocode')}"
        return self._cached(f"{key}-addresses", lambda: _read_addresses(self.path))["addresses"]

    def scenery(self) -> Artifact | None:
        """None if the file can no longer be read, since a map is of use without."""
        key = f"{self.digest}-{code_digest(*_NETWORK_CODE)}"
        try:
            return self._cached(f"{key}-scenery", lambda: _read_scenery(self.path))["scenery"]
        except RoutingError as error:
            notice(f"Maps will show only roads. {error}")
            return None

    def _key(self, *settings: object) -> str:
        """For one network of this file. `storage.housekeeping` depends on its form."""
        return f"{self.digest}.{text_digest(*settings)}"

    def _cached(self, key: str, read: Callable[[], dict[str, Artifact]]) -> dict[str, Artifact]:
        def read_unchanged() -> dict[str, Artifact]:
            self.require_unchanged()
            parts = read()
            self.require_unchanged()
            return parts

        return cache.cached(key, read_unchanged)

    def require_unchanged(self) -> None:
        _require_digest(self.path, self.digest)


def _require_digest(path: Path, digest: str) -> None:
    if file_digest(existing_file(path)) != digest:
        raise InputError(f"{path} has changed since it was opened. Load it again.")


def _rasters(given: Rasters) -> tuple[Path, ...]:
    if given is None:
        return ()
    files: list[Path] = []
    for path in given if isinstance(given, list | tuple) else [given]:
        found = [path]
        if as_path(path).is_dir():
            names = sorted(as_path(path).iterdir())
            found = [file for file in names if file.name.lower().endswith(_RASTERS)]
        if not found:
            raise InputError(f"{path} holds no elevation: no {', '.join(_RASTERS)} file.")
        files += map(existing_file, found)
    return tuple(files)


def _shelves(parts: dict[str, Artifact], key: str) -> tuple[ArtifactCache, ArtifactCache]:
    """Sort parts into those that hold for any weights, and the others."""
    base = {name: part for name, part in parts.items() if name in _BASE_PARTS}
    weighed = {name: part for name, part in parts.items() if name not in base}
    return ArtifactCache(base, key), ArtifactCache(weighed, f"{key}-own")


def save(path: FilePath, source: Source | None, parts: Callable[[], dict[str, Artifact]]) -> None:
    """`parts` may take long, so it is called only once the name has been checked."""
    require_writable(path, source.path if source and not source.is_saved else None)
    file = as_path(path)
    with contextlib.suppress(OSError):  # there is no such file
        # A network may have any name, so only its content tells that a file is safe to replace.
        if file.stat().st_size and not container.is_container(file):
            raise InputError(f"{path} exists and is not a saved network. Choose another name.")
    container.write(path, _converted(parts(), without_derived))


def _converted(
    parts: dict[str, Artifact], convert: Callable[[Network, Weights], tuple[Network, Weights]]
) -> dict[str, Artifact]:
    network, weights = convert(parts["network"].to(Network), parts["weights"].to(Weights))
    return parts | {"network": Artifact.of(network), "weights": Artifact.of(weights)}


def _require_saved_as(
    path: Path, parts: dict[str, Artifact], profile: str | Profile | None, metric: str | None
) -> None:
    about = parts["network"].to(Network).about
    name = profile.name if isinstance(profile, Profile) else profile and str(profile).strip()
    saved_metric = parts["weights"].info["metric"]
    for what, asked, saved in (("profile", name, about.profile), ("metric", metric, saved_metric)):
        if asked and asked.lower() != saved.lower():
            raise InputError(
                f"{path} was saved with the {what} {saved}, not {asked}. "
                f"Leave the {what} out, or prepare the network again from its OSM file."
            )
    if not isinstance(profile, Profile):
        return
    if about.settings is None:
        is_same = profile in PROFILES.values()
        cause = "does not record the settings of its profile"
    else:
        # A setting that a later release added was not there to be chosen.
        others = [
            key for key, own in profile.settings().items() if about.settings.get(key, own) != own
        ]
        is_same, cause = not others, f"was saved with other {', '.join(others)}"
    if not is_same:
        raise InputError(
            f"{path} {cause}. Leave the profile out, or prepare it again from its OSM file."
        )


def _read_saved(path: Path) -> dict[str, Artifact]:
    format_version, parts = container.read(path)
    if "network" not in parts or (format_version > 1 and "weights" not in parts):
        raise InputError(f"{path} holds no network. Write one with `routing prepare --output`.")
    if format_version == 1:
        from routing.importers.format_version_1 import migrated

        return migrated(parts)
    return _converted(parts, with_derived)


def _read_graphml(path: Path, profile: Profile, metric: str) -> dict[str, Artifact]:
    from routing.importers.networkx_graph import network_from_graphml

    with progress(f"Reading {path.name}", None):
        network, weights, _ = network_from_graphml(path, profile, metric)
    return {"network": Artifact.of(network), "weights": Artifact.of(weights)}


def _read_osm(source: Source, profile: Profile) -> dict[str, Artifact]:
    from routing.importers.osm.road_network import network_from_osm

    for raster, digest in zip(source.elevation, source.elevation_digests, strict=True):
        _require_digest(raster, digest)
    path = source.path
    with progress(f"Reading {path.name}", None):
        network = network_from_osm(path, profile, source.elevation)
    if skipped := network.about.skipped:
        counts = ", ".join(f"{what}: {count}" for what, count in skipped.items())
        notice(f"Skipped in {path.name}: {counts}.")
    return {"network": Artifact.of(network)}


def _read_scenery(path: Path) -> dict[str, Artifact]:
    from routing.importers.osm.scenery_shapes import read_scenery

    with progress(f"Reading the water, parks and places of {path.name}", None):
        return {"scenery": Artifact.of(read_scenery(path))}


def _read_addresses(path: Path) -> dict[str, Artifact]:
    from routing.geocode.indexing import build_index

    with progress(f"Indexing the addresses of {path.name}", None):
        return {"addresses": build_index(path)}
