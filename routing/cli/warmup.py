"""A small use of each feature on the sample, which compiles its kernels.

Kernels are compiled for types, which are the same for every network and profile.
tests/cli/test_compile_command.py checks that, and that no kernel is left out.
"""

import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from routing.engine import planner
from routing.errors import OffNetworkError, one_of
from routing.guidance.manoeuvres import find_manoeuvres
from routing.guidance.turns import turn_by_angle
from routing.network.shapes import STRETCH, lines, stretches_of
from routing.place import Node
from routing.router import Router
from routing.snapping.seeds import NO_DIRECT_WAY
from routing.trips.one_to_one_kernels import answer_from_seeds

_STOPS = _START, _VIA, _END = [(60.1699, 24.9514), (60.1705, 24.9415), (60.1654, 24.9356)]
_PAIRS = 200  # too many for flows to fill a matrix, and too few to repay a hierarchy


def warm_up_feature(name: str, folder: Path) -> None:
    """Run one of `WARMUPS`. This process gets an empty cache in `folder`, so no step is skipped."""
    os.environ["ROUTING_CACHE_DIR"] = str(folder / name)
    WARMUPS[one_of("feature", name, WARMUPS)]()


def _preparing() -> None:
    Router.sample().prepare("ch")


def _contracting() -> None:
    import networkx

    Router.from_networkx(networkx.path_graph(9)).prepare("hub")  # has no coordinates to cut along


def _graph_files() -> None:
    with tempfile.TemporaryDirectory() as folder:
        graph = Path(folder, "street.gr")
        graph.write_text("p sp 2 2\na 1 2 1\na 2 1 1\n")
        Router.from_file(graph)


def _routes(algorithm: str) -> None:
    Router.sample().route(_START, _END, algorithm)


def _searching() -> None:
    """The later half of a route by A*. A first route compiles its snapping in the meantime."""
    scenario = Router.sample()._scenario
    setup = planner.method_named(scenario, "astar").setup
    with scenario.engine.workspace() as workspace:
        answer_from_seeds(workspace.scratch, setup, 0, 0, NO_DIRECT_WAY, 0)


def _stops_and_traces() -> None:
    for algorithm in ("ch", "astar", "alt", "hub", "astar-ch"):
        Router.sample().route(_START, _END, algorithm, via=[_VIA], trace=True).map()


def _directions(has_paths: bool) -> None:
    """Ask for those of a leg without length, so as not to wait for the kernels of routes."""
    network, no_stretches = Router.sample().network, np.frombuffer(b"", STRETCH)
    points = np.zeros((1, 2))
    find_manoeuvres(
        network, network.access.level, no_stretches, points, (0, 0), has_paths=has_paths
    )
    turn_by_angle(0.0)  # Python calls this too, where a route passes a via point.


def _drawing() -> None:
    """What maps need, again without waiting for the kernels of routes."""
    lines(Router.sample().network.shapes, stretches_of(np.zeros(1, int)))


def _nearest_road() -> None:
    Router.sample().nearest(_START, 2)


def _nearest_roads() -> None:
    router = Router.sample()
    router.nearest(_STOPS, 2)
    with suppress(OffNetworkError):
        router.nearest((0, 0))


def _tables_of_trips(preprocessing: str | None) -> None:
    router = Router.sample()
    if preprocessing:
        router.prepare(preprocessing)
    router.matrix(_STOPS)
    router.flows([_START] * _PAIRS, [_END] * _PAIRS, [1] * _PAIRS)


def _studies() -> None:
    router = Router.sample()
    _ = router.isochrone(_START, 0.5).polygons  # This one has far roads to leave out.
    router.nearest_of(_STOPS, _STOPS)
    router.nearest_of(np.tile(_STOPS, (3000, 1)), _STOPS)  # So many points are snapped by a grid.


def _trips_within_a_time() -> None:
    router, stops = Router.sample(), _STOPS * 6  # enough for a few searches to be tried first
    # Trips that may outlast a rule are taken from a matrix.
    for minutes, depart_at in ((15, None), (8 * 60, "2027-03-01 05:00")):
        router.accessibility(stops, stops, minutes=minutes, depart_at=depart_at)
        router.matrix(stops, max_minutes=minutes, depart_at=depart_at)


def _studies_by_hierarchy() -> None:
    router, stops, depart_at = Router.sample(), _STOPS * 6, "2027-03-01 05:00"
    router.prepare("ch")
    router.nearest_of(_STOPS, _STOPS, k=2)  # For so few places, buckets are quickest.
    router.accessibility(stops, stops, minutes=8 * 60, depart_at=depart_at)
    router.matrix(stops, max_minutes=8 * 60, depart_at=depart_at)


def _changing_speeds() -> None:
    import pandas as pd

    router = Router.sample().with_changes(slow=pd.DataFrame({"hour": [8], "factor": [2]}))
    stops, just_before = _STOPS * 3, "2027-03-01 07:59:50"
    for algorithm in "astar", "astar-ch":
        router.route(_START, _END, algorithm, depart_at=just_before)
        router.route(_START, _END, algorithm, via=[_VIA], depart_at=just_before)
    router.matrix(stops, depart_at=just_before)
    router.matrix(_STOPS * 16, depart_at=just_before)  # So many rows are swept.
    router.alternatives(_START, _END, depart_at=just_before)
    router.isochrone(_START, 2, depart_at=just_before)
    router.accessibility(stops, stops, depart_at=just_before)
    router.matrix(stops, max_minutes=15, depart_at=just_before)
    router.nearest_of(stops, stops, len(stops), depart_at=just_before)
    closure = pd.DataFrame({"name": ["Bulevardi"], "hour": [8], "speed_kph": [0]})
    closing = Router.sample().with_changes(speed_kph=closure)
    closing.isochrone(_END, 2, direction="to", arrive_by="2027-03-01 08:01")


def _studies_by_hub_labels() -> None:
    """By time, or with a departure, these would be asked under other weights than the labels'."""
    router = Router.sample("car", "distance")
    router.prepare("hub")
    router.nearest_of(_STOPS, _STOPS, k=2)
    router.accessibility(_STOPS, _STOPS, minutes=8 * 60)
    router.matrix(_STOPS, max_minutes=8 * 60)


def _junction_pairs() -> None:
    router = Router.sample()
    router.prepare("hub")
    nodes = list(map(Node, router.network.junctions.ids[:_PAIRS].tolist()))
    router.route_many(nodes, nodes[::-1])


def _sweeps() -> None:
    router, stops, depart_at = Router.sample(), _STOPS * 6, "2027-03-01 05:00"
    router.prepare("ch")
    router.costs_from(_VIA)  # The other stops lie on fragments, which a single sweep cannot serve.
    many_places = np.tile(_STOPS, (1000, 1))
    router.nearest_of(stops, many_places, depart_at=depart_at)
    router.accessibility(stops, many_places, minutes=8 * 60, depart_at=depart_at)
    router.matrix(stops, many_places, max_minutes=8 * 60, depart_at=depart_at)


def _betweenness() -> None:
    Router.sample().betweenness(geometry=False)


def _flows() -> None:
    Router.sample().flows(_STOPS)


def _assignment() -> None:
    router = Router.sample()
    congested = router.assign(_STOPS, demand=1000, geometry=False)
    router.assign(_STOPS, demand=1000, geometry=False, start=congested)


def _alternatives() -> None:
    Router.sample().alternatives(_START, _END)


def _matching() -> None:
    _ = Router.sample().match(_STOPS).routes


def _checking_bounds() -> None:
    Router.sample().check_heuristic("astar", _END)


def _polylines() -> None:
    from routing.server import polyline

    line = polyline.simplified(np.array(_STOPS))
    polyline.encode(line, 5)
    polyline.encode_parts(line, [0, 1], 5)


def _serving() -> None:
    if find_spec("fastapi") and find_spec("orjson"):
        from routing.server.osrm import warm_up

        router = Router.sample()
        router.prepare("ch")
        warm_up(router)


WARMUPS: dict[str, Callable[[], None]] = {
    "preparing": _preparing,
    "astar": partial(_routes, "astar"),
    "directions": partial(_directions, False),
    "contracting": _contracting,
    "ch": partial(_routes, "ch"),
    "alt": partial(_routes, "alt"),
    "matching": _matching,
    "directions-on-paths": partial(_directions, True),
    "alternatives": _alternatives,
    "tables": partial(_tables_of_trips, None),
    "stops-and-traces": _stops_and_traces,
    "studies": _studies,
    "tables-by-ch": partial(_tables_of_trips, "ch"),
    "tables-by-alt": partial(_tables_of_trips, "alt"),
    "trips-within-a-time": _trips_within_a_time,
    "flows": _flows,
    "assignment": _assignment,
    "betweenness": _betweenness,
    "serving": _serving,
    "studies-by-ch": _studies_by_hierarchy,
    "hub": partial(_routes, "hub"),
    "sweeps": _sweeps,
    "junction-pairs": _junction_pairs,
    "astar-ch": partial(_routes, "astar-ch"),
    "tables-by-hub": partial(_tables_of_trips, "hub"),
    "studies-by-hub": _studies_by_hub_labels,
    "changing-speeds": _changing_speeds,
    "nearest-road": _nearest_road,
    "searching": _searching,
    "drawing": _drawing,
    "polylines": _polylines,
    "nearest-roads": _nearest_roads,
    "checking-bounds": _checking_bounds,
    "graph-files": _graph_files,
}
"""By feature. Neighbours in this order run side by side, so they should share little code."""
