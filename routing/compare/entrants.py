"""What is compared: an algorithm, or for ALT one count and strategy of landmarks."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple

from routing.engine import algorithms, trip
from routing.engine.algorithms import Method
from routing.engine.core import Engine
from routing.engine.legs import Searcher
from routing.engine.locations import Resolved
from routing.engine.preparation import Preparation
from routing.errors import InputError, one_of
from routing.route import Route
from routing.search.family import rule_for
from routing.search.landmarks import STRATEGIES

BASELINE = "dijkstra"
LANDMARK_COUNTS = (4, 8, 16)
MAX_VARIANTS = 30

_ALGORITHMS = tuple(name for name in algorithms.ALGORITHMS if name != "auto")


class Entrant(NamedTuple):
    name: str
    algorithm: str
    landmarks: int | None = None
    strategy: str | None = None
    bound_weight: float | None = None
    beam_width: int | None = None

    def prepare(self, engine: Engine) -> tuple[Method, Preparation]:
        """How it searches, and what its preprocessing cost. Only the method holds landmarks."""
        if self.landmarks and self.strategy:
            landmarks = engine.prepared.trial_landmarks(self.landmarks, self.strategy)
            return Method.alt(landmarks), Preparation.of(landmarks.part)
        method = algorithms.choose(
            engine, self.algorithm, bound_weight=self.bound_weight, beam_width=self.beam_width
        )
        if method.hierarchy:
            return method, Preparation.of(engine.store.parts["ch"])
        return method, Preparation(self.name, 0.0, 0)


def line_up(
    engine: Engine,
    names: Any,
    landmarks: Any,
    strategies: Any,
    bound_weight: float | None,
    beam_width: int | None,
) -> list[Entrant]:
    """The baseline, then the algorithms in the order given. Checks all before any is prepared."""
    given = _listed("algorithms", names, algorithms.EXACT_ALGORITHMS)
    chosen = dict.fromkeys([BASELINE, *(one_of("algorithm", name, _ALGORITHMS) for name in given)])
    settings: dict[str, dict[str, Any]] = {
        "alt": {"landmarks": landmarks, "strategies": strategies},
        "weighted": {"bound_weight": bound_weight},
        "beam": {"beam_width": beam_width},
    }
    for owner, values in settings.items():
        for setting, value in values.items():
            if value is not None and owner not in chosen:
                raise InputError(f"{setting} is a setting of '{owner}'. Add that algorithm.")
    rule_for("weighted", bound_weight, None)
    rule_for("beam", None, beam_width)

    entrants = []
    for name in chosen:
        if name == "alt":
            entrants += _alt_variants(engine, landmarks, strategies)
        else:
            entrants.append(Entrant(name, name, **settings.get(name, {})))
    return entrants


def find_route(
    engine: Engine, method: Method, stops: Sequence[Resolved], trace: bool = False
) -> Route:
    """As `Router.route`, for a method that may have no name."""
    with engine.scratch.borrow() as scratch:
        searcher = Searcher(method, scratch, scratch.view(None), trace)
        found = trip.plan(engine, searcher, stops, engine.max_snap_m, turn_at_via=False)
    return Route(engine, method, stops, *found)


def _alt_variants(engine: Engine, landmarks: Any, strategies: Any) -> list[Entrant]:
    counts = _listed("landmarks", landmarks, LANDMARK_COUNTS)
    variants = {
        engine.prepared.landmarks_name(count, strategy): int(count)
        for strategy in _listed("strategies", strategies, STRATEGIES)
        for count in counts
    }
    if len(variants) > MAX_VARIANTS:
        raise InputError(
            f"Cannot compare more than {MAX_VARIANTS} variants of ALT at once. "
            "Give fewer landmark counts or strategies."
        )
    return [Entrant(name, "alt", count, name.split("-")[2]) for name, count in variants.items()]


def _listed(what: str, value: Any, default: Sequence[Any]) -> Sequence[Any]:
    """One value or several. An endless supply is cut off just past what could be used."""
    if value is None:
        return default
    is_one = isinstance(value, str) or not isinstance(value, Iterable)
    if not (values := [value] if is_one else list(islice(value, MAX_VARIANTS + 1))):
        raise InputError(f"The list of {what} is empty. Name at least one, or leave it out.")
    return values
