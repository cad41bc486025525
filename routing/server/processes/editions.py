"""How the supervisor hands its router to the workers: as files that all of them map.

So each worker has the very same network and weights, however late it starts, and the memory is paid
for once. The user's files are read again only if the cache has lost the network.
"""

import contextlib
import io
import multiprocessing
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from routing.engine.engine import Engine
from routing.engine.stored_scenarios import restored_scenario, scenario_artifacts
from routing.io import sources
from routing.network.model import Network
from routing.profiles.profile import Profile
from routing.router import Router
from routing.server.changes import ChangedRouter, ChangeTable
from routing.storage import container
from routing.storage.artifacts import Artifact
from routing.storage.cache import ArtifactCache

# An edition that adds roads has a network of its own, and so also holds these artifacts.
_NETWORK_ARTIFACTS = "network", "cch-topology"


class RouterRecipe(NamedTuple):
    """Finds a router again in the cache, by the content that its file had when it was loaded."""

    source: sources.NetworkSource
    profile: str | Profile | None
    metric: str | None
    geocoder: str
    max_snap_m: float
    connectors: bool

    @classmethod
    def of(
        cls, router: Router, profile: str | Profile | None, metric: str | None
    ) -> "RouterRecipe":
        """The recipe of a router that was loaded with this `profile` and `metric`."""
        source, geocoder = router._engine.source, router._engine.geocoder_name
        assert source
        return cls(source, profile, metric, geocoder, router.max_snap_m, router.connectors)

    def load(self) -> Router:
        base, weight_artifacts = self.source.load(self.profile, self.metric)
        engine = Engine(base, self.source, self.geocoder)
        return Router._of(engine, weight_artifacts, self.max_snap_m, self.connectors)


class Edition(NamedTuple):
    """The user's changes at one moment, as a worker has them."""

    changed: ChangedRouter
    """The default profile's router."""
    about: dict[str, Any] | None = None
    """The number of the `edition`, and its description. None if the user gave no files."""
    packed_tables: Artifact | None = None

    @property
    def number(self) -> int:
        return self.about["edition"] if self.about else 0

    def tables(self) -> list[ChangeTable]:
        """What the files held, for the other profiles. The files may have changed since."""
        return _unpacked(self.packed_tables) if self.packed_tables else []


class Editions:
    """A router's changes, in numbered editions. The supervisor writes them, and workers read."""

    def __init__(self) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="routing-serve-"))
        # This is in shared memory, so that once any worker has answered from an edition, all do.
        self._latest = multiprocessing.get_context("spawn").RawValue("q", 0)

    @property
    def latest(self) -> int:
        """The number of the latest edition, from 1."""
        return self._latest.value  # type: ignore[no-any-return]

    def publish(
        self,
        base: Router,
        changed: ChangedRouter,
        tables: Sequence[ChangeTable],
        about: dict[str, Any],
    ) -> dict[str, Artifact]:
        """Write the next edition, and return its artifacts, which `restore` takes.

        Args:
            base: The router without changes.
            changed: A router that was made from `base`, and has its hierarchy.
            tables: The changes that were made.
            about: A description of the edition, in values that JSON can hold.
        """
        number, artifacts = self.latest + 1, scenario_artifacts(changed.router._scenario)
        artifacts["tables"] = _packed(tables)
        artifacts["notices"] = Artifact(1, {}, {"texts": list(changed.notices)})
        artifacts["about"] = Artifact(1, {}, {"edition": number} | about)
        if changed.router._engine is not base._engine:
            built = changed.router._engine.cache.artifacts
            artifacts |= {name: built[name] for name in _NETWORK_ARTIFACTS if name in built}
        written = self._write(number, artifacts)
        self._latest.value = number
        for old in set(self._folder.iterdir()) - {self._file(number)}:
            with contextlib.suppress(OSError):  # Windows keeps a file while it is mapped.
                container.delete(old)
        return written

    def restore(self, artifacts: dict[str, Artifact]) -> None:
        """Write the latest edition again if its file is gone.

        Some systems sweep old temporary files away, and a new worker needs this one.
        """
        if not self._file(self.latest).exists():
            self._write(self.latest, artifacts)

    def read(self, base: Router) -> Edition:
        """The latest edition of the changes to `base`."""
        artifacts = self._latest_parts()
        about, engine = artifacts.pop("about").info, base._engine
        tables, notices = artifacts.pop("tables"), artifacts.pop("notices").info["texts"]
        roads = {name: artifacts.pop(name) for name in _NETWORK_ARTIFACTS if name in artifacts}
        if roads:
            engine = engine.with_network(roads["network"].to(Network))
            engine.cache.artifacts |= roads
        scenario = restored_scenario(engine, ArtifactCache(artifacts))
        router = Router(base._context._replace(scenario=scenario))
        return Edition(ChangedRouter(router, notices), about, tables)

    def remove(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _write(self, number: int, artifacts: dict[str, Artifact]) -> dict[str, Artifact]:
        self._folder.mkdir(0o700, exist_ok=True)
        container.write(self._file(number), artifacts)
        # Mapping the file also records its checksum, so that no worker has to compute it.
        return container.mapped(self._file(number)).artifacts

    def _latest_parts(self) -> dict[str, Artifact]:
        while True:
            number = self.latest
            try:
                return container.mapped(self._file(number)).artifacts
            except FileNotFoundError:
                if number == self.latest:  # Otherwise a newer edition has just replaced it.
                    raise

    def _file(self, number: int) -> Path:
        return self._folder / f"{number}.routing"


def _packed(tables: Sequence[ChangeTable]) -> Artifact:
    """The tables as an artifact, with each as the bytes of a Parquet file."""
    arrays, descriptions = {}, []
    for position, (path, keyword, table) in enumerate(tables):
        # Parquet has no column of mixed types.
        texts = {name: "string" for name, dtype in table.dtypes.items() if dtype == np.object_}
        parquet = io.BytesIO()
        table.astype(texts).to_parquet(parquet, index=True)
        arrays[str(position)] = np.frombuffer(parquet.getvalue(), np.uint8)
        descriptions.append([path.name, keyword, hasattr(table, "crs")])
    return Artifact(1, arrays, {"tables": descriptions})


def _unpacked(artifact: Artifact) -> list[ChangeTable]:
    import geopandas
    import pandas as pd

    tables = []
    for position, (name, keyword, has_shapes) in enumerate(artifact.info["tables"]):
        read = geopandas.read_parquet if has_shapes else pd.read_parquet
        table = read(io.BytesIO(artifact.arrays[str(position)].tobytes()))
        tables.append(ChangeTable(Path(name), keyword, table))
    return tables
