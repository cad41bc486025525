"""A scenario as artifacts and back again, for the cache, saved files and other processes."""

from routing.engine.engine import Engine
from routing.engine.preprocessing import PREPROCESSING
from routing.engine.scenario import Scenario
from routing.engine.timeline import Timeline
from routing.network.changes.summary import NO_CHANGES, ChangeSummary
from routing.network.hourly_speeds import HourlySpeeds
from routing.network.weights import Weights
from routing.storage.artifacts import Artifact
from routing.storage.cache import ArtifactCache


def scenario_artifacts(scenario: Scenario) -> dict[str, Artifact]:
    """The artifacts from which `restored_scenario` makes the same scenario again."""
    in_use = filter(None, map(scenario.prepared, PREPROCESSING))
    preprocessing = {artifact.info["name"]: artifact for artifact, _ in in_use}
    weights = Artifact.of(
        scenario.weights, has_user_costs=scenario.has_user_costs, changes=scenario.changes
    )
    speeds = None if scenario.period else scenario.timeline.speeds
    hours = {"hourly-speeds": Artifact.of(speeds)} if speeds else {}
    return {"weights": weights, **hours, **preprocessing}


def saved_parts(scenario: Scenario) -> dict[str, Artifact]:
    """The artifacts of a saved file: the engine's and the scenario's.

    A hierarchy that can be built again from the saved order is written without its arrays.
    """
    artifacts = scenario.engine.artifacts() | scenario_artifacts(scenario)
    for name, artifact in artifacts.items():
        if "shared_s" in artifact.info and "order" in artifacts:
            artifacts[name] = artifact._replace(arrays={})
    return artifacts


def restored_scenario(engine: Engine, cache: ArtifactCache) -> Scenario:
    """The scenario whose weights and preprocessing are in this cache."""
    artifacts = cache.artifacts
    for name, artifact in list(artifacts.items()):
        kind = PREPROCESSING.get(artifact.info.get("algorithm", ""))
        if kind and not artifact.is_current(kind.record_class):
            # Another release saved it, and it can be built again.
            del artifacts[name]
    hours = artifacts.pop("hourly-speeds", None)
    timeline = Timeline(engine, hours.to(HourlySpeeds) if hours else None)
    weights = artifacts["weights"]
    changes = ChangeSummary.from_json(weights.info.get("changes", NO_CHANGES))
    scenario = Scenario(engine, weights.to(Weights), cache, timeline=timeline, changes=changes)
    without_arrays = [name for name, artifact in artifacts.items() if not artifact.arrays]
    for saved in list(map(artifacts.pop, without_arrays)):
        _rebuild(scenario, cache, saved)
    return scenario


def _rebuild(scenario: Scenario, cache: ArtifactCache, saved: Artifact) -> None:
    """Build a hierarchy that was saved without its arrays. It keeps its first figures."""
    preprocessing = PREPROCESSING[saved.info["algorithm"]]()
    cache.get(preprocessing.name, lambda: preprocessing.build(scenario)._replace(info=saved.info))
    scenario.prepare(preprocessing)
