"""How the supervisor hands its router to the workers: as files that all of them map.

So each worker has the very same network and weights, however late it starts, and the memory is paid
for once. The user's files are read again only if the cache has lost the network.
"""

import contextlib
import multiprocessing
import shutil
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from routing.engine.engine import Engine
from routing.engine.scenario import Scenario
from routing.io import sources
from routing.network.model import Network
from routing.profiles.profile import Profile
from routing.router import Router
from routing.storage import container
from routing.storage.artifacts import Artifact
from routing.storage.cache import ArtifactCache

# An edition that adds roads has a network of its own, and so also holds these artifacts.
_NETWORK_ARTIFACTS = "network", "skeleton"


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

    def publish(self, base: Router, changed: Router, about: dict[str, Any]) -> dict[str, Artifact]:
        """Write the next edition, and return its artifacts, which `restore` takes.

        Args:
            base: The router without changes.
            changed: A router that was made from `base`, and has its hierarchy.
            about: A description of the edition, in values that JSON can hold.
        """
        number, artifacts = self.latest + 1, changed._scenario.artifacts()
        artifacts["about"] = Artifact(1, {}, {"edition": number} | about)
        if changed._engine is not base._engine:
            built = changed._engine.cache.artifacts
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

    def read(self, base: Router) -> tuple[Router, dict[str, Any]]:
        """The router of the latest edition, and its `about` with the number of the `edition`."""
        artifacts = self._latest_parts()
        about, engine = artifacts.pop("about").info, base._engine
        roads = {name: artifacts.pop(name) for name in _NETWORK_ARTIFACTS if name in artifacts}
        if roads:
            engine = engine.with_network(roads["network"].to(Network))
            engine.cache.artifacts |= roads
        return Router(
            base._context._replace(scenario=Scenario.of(engine, ArtifactCache(artifacts)))
        ), about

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
