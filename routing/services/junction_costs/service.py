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
from routing.services.junction_costs.result import JunctionCosts
from routing.services.matrix.service import matrix_check
from routing.services.timed_rule_check import longest
from routing.snapping.locations import resolve
from routing.snapping.snapped_points import SnappedPoints
from routing.snapping.waypoints import label
from routing.trips.many_to_many.all_trips import Cells
from routing.trips.many_to_many.blocks import TripEnds
from routing.trips.many_to_many.driver import fill_cells


class _Junctions(NamedTuple):
    ends: TripEnds
    nodes: pd.Index
    """What the user calls each of them."""


# Making these takes ten times as long as a sweep does.
_junctions: WeakKeyDictionary[Engine, _Junctions] = WeakKeyDictionary()


def junction_costs(context: QueryContext, location: Any, direction: int) -> JunctionCosts:
    """The trips from a location if `direction` is FORWARD, and otherwise those to it."""
    engine = context.scenario.engine
    location = resolve(engine, location)
    point = SnappedPoints.of(context, None, [location])
    if point.errors:
        raise point.errors[0]
    if point.is_closed.all():
        way = "from" if direction == FORWARD else "to"
        raise NoRouteError(f"No route {way} {label(location)}: it lies on a road that is closed.")

    if engine not in _junctions:
        keys = engine.nodes.column(np.arange(len(engine.network.junctions.ids)))
        nodes = pd.Index(keys, name="node", tupleize_cols=False)
        _junctions[engine] = _Junctions(TripEnds.at_all_junctions(engine.network), nodes)
    junctions, nodes = _junctions[engine]
    origins: SnappedPoints | TripEnds
    targets: SnappedPoints | TripEnds
    if direction == FORWARD:
        cells, origins, targets = Cells.empty(context, 1, len(nodes)), point, junctions
    else:
        cells, origins, targets = Cells.empty(context, len(nodes), 1), junctions, point
    fill_cells(cells, context, origins, targets, ThreadExecutor())
    assumptions = LazyNotices(partial(_assumptions, context, point, junctions, direction, cells))
    return JunctionCosts.of(cells, nodes, point, direction, assumptions)


def _assumptions(
    context: QueryContext, point: SnappedPoints, junctions: TripEnds, direction: int, cells: Cells
) -> list[str]:
    notices = speed_notices(context.scenario.network_view)
    if not context.scenario.network.about.timed_rules:
        return notices
    others = SnappedPoints.at_junctions(context, junctions.points)
    origins, targets = (point, others) if direction == FORWARD else (others, point)
    return matrix_check(context, origins, targets).notices(longest(cells.figures[2])) + notices
