"""Where a network, its weights, addresses and scenery come from: a file, or the cache of it.

The file is OSM data, one of the kinds in `formats.py`, or a network that `save` wrote. What is
built from it is cached under a key made of the digests of the files, of the settings, and of the
code that does the building.
"""

import contextlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from routing.errors import InputError, RoutingError, one_of
from routing.io.formats import FileFormat, ReadRequest, checked_options, format_of
from routing.io.lines.options import LineOptions
from routing.network.figure_notices import FIGURE_NOTICES
from routing.network.line_features import LINE_FEATURES
from routing.network.link_columns import LINK_COLUMNS
from routing.network.model import Network
from routing.network.slopes import with_hill_sections
from routing.network.topology.derived import with_derived, without_derived
from routing.network.weights import METRICS, Weights, weigh
from routing.profiles.profile import PROFILES, Profile, as_profile
from routing.storage import cache, container
from routing.storage.artifacts import Artifact
from routing.storage.cache import ArtifactCache
from routing.storage.files import FilePath, as_path, existing_file, require_writable
from routing.support.digests import code_digest, file_digest, text_digest
from routing.support.progress import notice, progress

# The code that builds a network, its addresses and its scenery. A test follows the imports of the
# builders, to check that this covers them.
_READING_CODE = (
    "io/sources.py", "io/formats.py", "importers", "profiles", "geocode", "network", "search",
    "storage", "support", "io/lines", "io/gis", "io/tables/numbers.py",
    "io/tables/blocks.py",
)  # fmt: skip
# Preprocessing also depends on this, but a change to it need not have the file read again.
_PREPROCESSING_CODE = ("engine",)

# These artifacts hold for any weights. Each of the others belongs to one set of weights.
_SHARED_ARTIFACTS = (
    "network", "addresses", "scenery", "order", LINK_COLUMNS, LINE_FEATURES, FIGURE_NOTICES,
)  # fmt: skip

Files: TypeAlias = FilePath | list[FilePath] | tuple[FilePath, ...] | None
Rasters: TypeAlias = Files


class NetworkSource(NamedTuple):
    """A file of roads, as it was when it was opened."""

    path: Path
    is_saved: bool
    """Whether it is a saved network."""
    options: dict[str, Any]
    """The options of its format that the user set."""
    companions: tuple[Path, ...]
    """The other files that are read with it, such as one of coordinates, or OSM changes."""
    file_digests: tuple[str, ...]
    """The digest of the file, and then that of each companion."""
    elevation: tuple[Path, ...]
    """The rasters that give its roads their heights."""
    elevation_digests: tuple[str, ...]

    @classmethod
    def at(
        cls,
        path: FilePath,
        elevation: Rasters = None,
        options: Mapping[str, Any] | None = None,
        updates: Files = None,
    ) -> "NetworkSource":
        """Open a file. The other arguments are those of `Router.from_file`."""
        file, rasters = existing_file(path), _rasters(elevation)
        is_saved = container.is_container(file)
        file_format = None if is_saved else format_of(file)
        options = checked_options(file, file_format, options or {})
        companions = file_format.find_companions(file, options) if file_format else ()
        if update_files := _listed(updates):
            if is_saved or file_format:
                raise InputError(
                    f"OSM changes cannot be applied to {path}.", "Give them with the OSM file."
                )
            companions = tuple(map(existing_file, update_files))
        source = cls(
            path=file,
            is_saved=is_saved,
            options=options,
            companions=companions,
            file_digests=tuple(file_digest(existing_file(part)) for part in (file, *companions)),
            elevation=rasters,
            elevation_digests=tuple(map(file_digest, rasters)),
        )
        if source.elevation and not source.is_osm:
            raise InputError(f"Elevation cannot be added to {path}.", "Give it with the OSM file.")
        return source

    @property
    def digest(self) -> str:
        """Stands for the content of the file and its companions."""
        return text_digest(*self.file_digests) if self.companions else self.file_digests[0]

    @property
    def file_format(self) -> FileFormat | None:
        """Its format, or None for OSM data and for a saved network."""
        return None if self.is_saved else format_of(self.path)

    @property
    def is_osm(self) -> bool:
        return not self.is_saved and self.file_format is None

    @property
    def suits_any_profile(self) -> bool:
        return self.file_format.suits_any_profile if self.file_format else self.is_osm

    def load(
        self, profile: str | Profile | None, metric: str | None
    ) -> tuple[ArtifactCache, ArtifactCache]:
        """Read the network, or fetch it from the cache.

        A saved network has its own profile and metric. For other files they default to car and
        time.

        Returns:
            The cache that has the network, and the one that has its weights. Preprocessing goes
            into the first if it suits any weights, and otherwise into the second.
        """
        metric_name = one_of("metric", "time" if metric is None else metric, METRICS)
        if self.is_saved:
            # A copy is mapped, since writing into a file that is mapped would crash its readers.
            key = self._network_key()
            artifacts = self._cached(f"{key}-saved", lambda: _read_saved(self.path))
            _require_saved_as(self.path, artifacts, profile, metric and metric_name)
            _show_notices(artifacts)
            return _caches(artifacts, key, "own")

        rules = as_profile("car" if profile is None else profile)
        if file_format := self.file_format:
            chosen_metric = None if metric is None else metric_name
            request = ReadRequest(self.path, self.companions, rules, chosen_metric, self.options)
            key = self._network_key(file_format.name, rules, chosen_metric, self.options)
            artifacts = self._cached(f"{key}-graph", lambda: _read_format(file_format, request))
            _show_notices(artifacts)
            return _caches(artifacts, key, "own")

        # Both metrics share the network of an OSM file.
        key = self._network_key(rules, *self.elevation_digests)
        artifacts = self._cached(f"{key}-network", lambda: _read_osm(self, rules))
        network_cache, weights_cache = _caches(artifacts, key, metric_name)

        def make_weights() -> Artifact:
            network = artifacts["network"].to(Network)
            return Artifact.of(with_hill_sections(network, weigh(network, metric_name)))

        weights_cache.get("weights", make_weights)
        return network_cache, weights_cache

    def addresses(self) -> Artifact:
        """The index of an OSM file's addresses, which all profiles share."""
        key = f"{self.digest}-{code_digest(*_READING_CODE)}"
        return self._cached(f"{key}-addresses", lambda: _read_addresses(self))["addresses"]

    def scenery(self) -> Artifact | None:
        """An OSM file's scenery, or None if it can no longer be read: a map is of use without."""
        key = f"{self.digest}-{code_digest(*_READING_CODE)}"
        try:
            return self._cached(f"{key}-scenery", lambda: _read_scenery(self))["scenery"]
        except RoutingError as error:
            notice(f"Maps will show only roads. {error}")
            return None

    def osm_file(self) -> contextlib.AbstractContextManager[Path]:
        """The OSM data to read: the file itself, or a temporary copy that has its updates."""
        from routing.importers.osm.updates import updated_file

        return updated_file(self.path, self.companions)

    def _network_key(self, *settings: object) -> str:
        """The key of one network of this file, in the form that `storage.housekeeping` expects."""
        return f"{self.digest}.{text_digest(*settings, code_digest(*_READING_CODE))}"

    def _cached(self, key: str, read: Callable[[], dict[str, Artifact]]) -> dict[str, Artifact]:
        """As `cache.cached`, but nothing is cached from a file that is not as it was opened."""

        def read_unchanged() -> dict[str, Artifact]:
            self.require_unchanged()
            artifacts = read()
            self.require_unchanged()
            return artifacts

        return cache.cached(key, read_unchanged)

    def require_unchanged(self) -> None:
        """Raise an `InputError` if the file or a companion has changed since it was opened."""
        for path, digest in zip((self.path, *self.companions), self.file_digests, strict=True):
            _require_digest(path, digest)


def load_lines(
    lines: Any, profile: str | Profile | None, metric: str | None, options: Mapping[str, Any]
) -> tuple[ArtifactCache, ArtifactCache]:
    """As `NetworkSource.load`, for a table of lines in memory. Nothing of it is kept on disk."""
    from routing.io.lines.loading import artifacts_of_lines

    for name in options:
        if name not in LineOptions.__annotations__:
            choices = ", ".join(LineOptions.__annotations__)
            raise InputError(f"There is no option {name} for lines.", f"Choose from: {choices}.")
    artifacts = artifacts_of_lines(
        lines,
        as_profile("car" if profile is None else profile),
        None if metric is None else one_of("metric", metric, METRICS),
        {name: value for name, value in options.items() if value is not None},
    )
    _show_notices(artifacts)
    weights = artifacts.pop("weights")
    return ArtifactCache(artifacts), ArtifactCache({"weights": weights})


def _show_notices(artifacts: dict[str, Artifact]) -> None:
    for sentence in artifacts["network"].info.get("notices", ()):
        notice(sentence)


def _require_digest(path: Path, digest: str) -> None:
    if file_digest(existing_file(path)) != digest:
        raise InputError(f"{path} has changed since it was opened.", "Load it again.")


def _listed(files: Files) -> list[FilePath]:
    if files is None:
        return []
    return list(files) if isinstance(files, list | tuple) else [files]


def _rasters(elevation: Rasters) -> tuple[Path, ...]:
    """The files that a user's `elevation` stands for."""
    if elevation is None:
        return ()
    from routing.importers.osm.rasters import files_in_folder

    files: list[Path] = []
    for path in _listed(elevation):
        is_folder = as_path(path).is_dir()
        files += map(existing_file, files_in_folder(as_path(path)) if is_folder else [path])
    return tuple(files)


def _caches(
    artifacts: dict[str, Artifact], network_key: str, weights_name: str
) -> tuple[ArtifactCache, ArtifactCache]:
    """Sort artifacts into a cache for those that hold for any weights, and one for the others.

    `weights_name` is the metric, or "own" for the only weights that a file has.
    """
    shared = {name: artifact for name, artifact in artifacts.items() if name in _SHARED_ARTIFACTS}
    others = {name: artifact for name, artifact in artifacts.items() if name not in shared}
    key = f"{network_key}-{code_digest(*_PREPROCESSING_CODE)[:16]}"
    return ArtifactCache(shared, key), ArtifactCache(others, f"{key}-{weights_name}")


def save(
    path: FilePath, source: NetworkSource | None, collect: Callable[[], dict[str, Artifact]]
) -> None:
    """Write a saved network. It may replace another, but neither its `source` nor any other file.

    `collect` gives the artifacts. It may take long, so it is called once the name has been checked.
    """
    require_writable(path, source.path if source and not source.is_saved else None)
    file = as_path(path)
    # An OSError means that there is no such file yet, and so nothing to protect.
    with contextlib.suppress(OSError):
        # A network may have any name, so only its content tells that a file is safe to replace.
        if file.stat().st_size and not container.is_container(file):
            raise InputError(f"{path} exists and is not a saved network.", "Choose another name.")
    container.write(path, _converted(collect(), without_derived))


def _converted(
    artifacts: dict[str, Artifact], convert: Callable[[Network, Weights], tuple[Network, Weights]]
) -> dict[str, Artifact]:
    """The same artifacts, with the network and its weights passed through `convert`."""
    network, weights = convert(artifacts["network"].to(Network), artifacts["weights"].to(Weights))
    converted = {"network": Artifact.of(network), "weights": Artifact.of(weights)}
    # Notes, such as the network's notices, stand beside the fields, and must not be lost.
    return artifacts | {
        name: artifact._replace(info=artifacts[name].info | artifact.info)
        for name, artifact in converted.items()
    }


def _require_saved_as(
    path: Path, artifacts: dict[str, Artifact], profile: str | Profile | None, metric: str | None
) -> None:
    """Raise an `InputError` if a profile or a metric was asked for that is not the saved one."""
    about = artifacts["network"].to(Network).about
    name = profile.name if isinstance(profile, Profile) else profile and str(profile).strip()
    saved_metric = artifacts["weights"].info["metric"]
    for what, asked, saved in (("profile", name, about.profile), ("metric", metric, saved_metric)):
        if asked and asked.lower() != saved.lower():
            raise InputError(
                f"{path} was saved with the {what} {saved}, not {asked}.",
                f"Leave the {what} out, or prepare the network again from its OSM file.",
            )
    if not isinstance(profile, Profile):
        return
    if about.settings is None:
        is_same = profile in PROFILES.values()
        cause = "does not record the settings of its profile"
    else:
        # A setting that a later release added was not there to be chosen.
        settings = profile.settings().items()
        differing = [key for key, value in settings if about.settings.get(key, value) != value]
        is_same, cause = not differing, f"was saved with other {', '.join(differing)}"
    if not is_same:
        raise InputError(
            f"{path} {cause}.", "Leave the profile out, or prepare it again from its OSM file."
        )


def _read_saved(path: Path) -> dict[str, Artifact]:
    format_version, artifacts = container.read(path)
    if "network" not in artifacts or (format_version > 1 and "weights" not in artifacts):
        raise InputError(f"{path} holds no network.", "Write one with `routing prepare --output`.")
    if format_version == 1:
        from routing.importers.format_version_1 import migrated

        return migrated(artifacts)
    return _converted(artifacts, with_derived)


def _read_format(file_format: FileFormat, request: ReadRequest) -> dict[str, Artifact]:
    with progress(f"Reading {request.path.name}", None):
        return file_format.read(request)


def _read_osm(source: NetworkSource, profile: Profile) -> dict[str, Artifact]:
    from routing.importers.osm.road_network import network_from_osm

    for raster, digest in zip(source.elevation, source.elevation_digests, strict=True):
        _require_digest(raster, digest)
    path = source.path
    with progress(f"Reading {path.name}", None), source.osm_file() as file:
        network = network_from_osm(file, profile, source.elevation)
    if skipped := network.about.skipped:
        counts = ", ".join(f"{what}: {count}" for what, count in skipped.items())
        notice(f"Skipped in {path.name}: {counts}.")
    return {"network": Artifact.of(network)}


def _read_scenery(source: NetworkSource) -> dict[str, Artifact]:
    from routing.importers.osm.scenery_shapes import read_scenery

    description = f"Reading the water, parks and places of {source.path.name}"
    with progress(description, None), source.osm_file() as file:
        return {"scenery": Artifact.of(read_scenery(file))}


def _read_addresses(source: NetworkSource) -> dict[str, Artifact]:
    from routing.geocode.indexing import build_index

    description = f"Indexing the addresses of {source.path.name}"
    with progress(description, None), source.osm_file() as file:
        return {"addresses": build_index(file)}
