"""The trips between one location and every junction: a matrix with one row, or one column."""

from functools import partial
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from routing.engine.context import QueryContext
from routing.engine.engine import Engine
from routing.engine.executors import ThreadExecutor
from routing.errors import NoRouteError
from routing.search.graph import FORWARD
from routing.services.assumptions import LazyNotices, speed_notices
from routing.services.junction_costs.one_sweep import fill_by_one_sweep
from routing.services.junction_costs.result import CommonEnd, JunctionCosts
from routing.services.matrix.service import matrix_check
from routing.services.timed_rule_check import longest
from routing.snapping.closures import is_on_closed_road
from routing.snapping.locations import resolve
from routing.snapping.snapped_points import SnappedPoints, snap_one
from routing.snapping.waypoints import label
from routing.trips.many_to_many.all_trips import Cells
from routing.trips.many_to_many.blocks import TripEnds
from routing.trips.many_to_many.driver import fill_cells

MAX_TIMED_SEARCHES = 10_000
"""If the time is that at the junctions, each trip that outlasts its period needs a search."""


class _Junctions(NamedTuple):
    ends: TripEnds
    nodes: pd.Index
    """What the user calls each of them."""


# Making these takes ten times as long as a sweep does.
_junctions: WeakKeyDictionary[Engine, _Junctions] = WeakKeyDictionary()


def junction_costs(context: QueryContext, location: Any, direction: int) -> JunctionCosts:
    """The trips from a location if `direction` is FORWARD, and otherwise those to it."""
    scenario = context.scenario
    resolved = resolve(scenario.engine, location)
    snaps, end = snap_one(context, resolved), CommonEnd(context, resolved, direction)
    if (
        is_on_closed_road(scenario.network, scenario.weights, snaps)[0]
        and end.point.is_closed.all()
    ):
        way = "from" if direction == FORWARD else "to"
        raise NoRouteError(f"No route {way} {label(resolved)}: it lies on a road that is closed.")

    junctions, nodes = _all_junctions(scenario.engine)
    shape = (1, len(nodes)) if direction == FORWARD else (len(nodes), 1)
    cells = Cells.empty(context, *shape)
    if scenario.prepared_hierarchy() and context.steady_s == np.inf and not snaps["cut_off"][0]:
        fill_by_one_sweep(cells, context, snaps, junctions, direction)
    else:
        origins = end.point if direction == FORWARD else junctions
        targets = junctions if direction == FORWARD else end.point
        fill_cells(cells, context, origins, targets, ThreadExecutor(), MAX_TIMED_SEARCHES)
    return JunctionCosts.of(cells, nodes, end, LazyNotices(partial(_assumptions, end, cells)))


def _all_junctions(engine: Engine) -> _Junctions:
    if engine not in _junctions:
        ends = TripEnds.at_all_junctions(engine.network)
        nodes = pd.Index(engine.nodes.column(ends.points), name="node", tupleize_cols=False)
        _junctions[engine] = _Junctions(ends, nodes)
    return _junctions[engine]


def _assumptions(end: CommonEnd, cells: Cells) -> list[str]:
    context, network = end.context, end.context.scenario.network
    notices = speed_notices(context.network_view)
    if not (network.about.timed_rules or context.scenario.timeline.closes_roads):
        return notices
    junctions = SnappedPoints.at_junctions(context, np.arange(len(network.junctions.ids)))
    sides = (end.point, junctions) if end.direction == FORWARD else (junctions, end.point)
    return matrix_check(context, *sides).notices(longest(cells.figures[2])) + notices
