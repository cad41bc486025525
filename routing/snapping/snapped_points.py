"""Many locations on the road. Every query of many origins, targets, places or stops has these."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor
from routing.engine.network_view import NetworkView
from routing.engine.workspace import as_bytes
from routing.errors import RoutingError, quoted
from routing.io.tables.locations import as_rows, ids_of, unused_column_notices
from routing.network.model import NO_WAY_IN, NO_WAY_OUT
from routing.network.spatial import SNAP, is_unsnapped, road_points_deg
from routing.place import Waypoint
from routing.search.graph import FORWARD
from routing.snapping.closures import is_on_closed_road
from routing.snapping.locations import (
    ResolvedLocations,
    requests_at_junctions,
    resolve_many,
    snap_requests,
)
from routing.snapping.off_network import off_network_error, require_on_network
from routing.snapping.placement import snap_each
from routing.snapping.verdicts import NOTHING_TO_REPORT, Verdict, verdict_columns
from routing.snapping.waypoints import ResolvedLocation, joined_notices, waypoint, without_approach
from routing.support.arrays import Array
from routing.support.progress import notice

_MIN_POINTS_PER_BLOCK, _MAX_POINTS_PER_BLOCK = 512, 16_384
_MIN_POINTS_PER_BLOCK_BY_GRID = 1000  # Fewer take less time than waking a thread.


@dataclass(frozen=True)
class SnappedPoints:
    """Some locations, called *points* here, and where they meet the road.

    A point may have several *snaps*. Snap i is the nearest road to point i. A point on a fragment
    has a further snap on the main network, for the trips that need it moved (see `placement.py`).
    Once made, the points serve any number of searches on the same roads.
    """

    network_view: NetworkView
    locations: Sequence[ResolvedLocation] | Array
    """By point, as in `ResolvedLocations`."""
    ids: Any
    """The index of the user's table, or None."""
    errors: dict[int, RoutingError]
    """By point, why it is not on the network."""
    moved_snap: Array
    """By point, its snap on the main network. That is its first snap if it has no other."""
    snaps: Array
    """SNAP records."""
    point_of_snap: Array
    is_closed: Array
    """By snap, whether it lies on a closed road."""
    column_notices: tuple[str, ...] = ()
    """About the columns of the user's table that seem to concern the trips, and are not used."""

    @classmethod
    def of(cls, context: QueryContext, locations: Any, rows: Any = None) -> "SnappedPoints":
        """Resolve and snap a user's locations. `rows` is `as_rows` of them, if that is at hand."""
        rows = as_rows(locations) if rows is None else rows
        resolved = resolve_many(context.scenario.engine, rows)
        snaps, point_count = resolved.requests, len(rows)
        moved_snaps = _snap_in_parallel(context, snaps)
        cut_off_points = np.flatnonzero(snaps["cut_off"])
        can_move = moved_snaps["cut_off"] == 0
        movable_points, moved_snap = cut_off_points[can_move], np.arange(point_count)
        moved_snap[movable_points] = point_count + np.arange(len(movable_points))
        if len(movable_points):
            snaps = np.concatenate([as_bytes(snaps), as_bytes(moved_snaps[can_move])]).view(SNAP)
        point_of_snap = np.append(np.arange(point_count), movable_points)
        points = cls.from_snaps(context, resolved, snaps, point_of_snap, ids_of(locations))
        column_notices = tuple(unused_column_notices(locations))
        return replace(points, moved_snap=moved_snap, column_notices=column_notices)

    @classmethod
    def from_snaps(
        cls,
        context: QueryContext,
        resolved: ResolvedLocations,
        snaps: Array,
        point_of_snap: Array,
        ids: Any = None,
    ) -> "SnappedPoints":
        """For points that the caller has snapped, and whose moves are settled."""
        scenario, errors = context.scenario, dict(resolved.errors)
        points = cls(
            context.network_view,
            resolved.locations,
            ids,
            errors,
            np.arange(len(resolved.locations)),
            snaps,
            point_of_snap,
            is_on_closed_road(scenario.network, scenario.weights, snaps),
        )
        for point in np.unique(point_of_snap[is_unsnapped(snaps)]).tolist():
            if point not in errors:
                errors[point] = off_network_error(context, points.location(point))
        return points

    @classmethod
    def at_junctions(cls, context: QueryContext, junctions: Array) -> "SnappedPoints":
        """A point on each of these junctions, by their numbers."""
        snaps = requests_at_junctions(context.scenario.network, junctions)
        resolved = ResolvedLocations(road_points_deg(snaps), snaps, {})
        return cls.from_snaps(context, resolved, snaps, np.arange(len(snaps)))

    def counted_once(self, locations: Any, keyword: str) -> "SnappedPoints":
        """The same, with a notice if their table has amounts that this keyword does not name."""
        if not hasattr(locations, "columns"):
            return self
        from routing.io.tables.unused_columns import amount_notices

        notices = amount_notices(list(map(str, locations.columns)), keyword)
        for message in notices:
            notice(message)
        return replace(self, column_notices=(*self.column_notices, *notices))

    def __len__(self) -> int:
        return len(self.locations)

    def take(self, points: Array) -> "SnappedPoints":
        """Only these points, in this order, for searching from or to them again."""
        movable = np.flatnonzero(self.moved_snap[points] != points)
        snaps = np.append(points, self.moved_snap[points[movable]])
        moved_snap = np.arange(len(points))
        moved_snap[movable] = len(points) + np.arange(len(movable))
        rows = list(enumerate(points.tolist()))
        return SnappedPoints(
            self.network_view,
            [self.location(point) for _, point in rows],
            None,
            {row: self.errors[point] for row, point in rows if point in self.errors},
            moved_snap,
            self.snaps.take(snaps),
            np.append(np.arange(len(points)), movable),
            self.is_closed[snaps],
        )

    def snaps_for_main_network(self, direction: int) -> Array:
        """By point, its snap for a trip to the main network (FORWARD), or for one from there."""
        missing_way = NO_WAY_OUT if direction == FORWARD else NO_WAY_IN
        must_move = self.snaps["cut_off"][: len(self)] & missing_way
        return np.where(must_move, self.moved_snap, np.arange(len(self)))

    def snaps_without_route(self, direction: int) -> Array:
        """By point, the snap that best tells why a trip from it (FORWARD) or to it has no route."""
        snaps = self.snaps_for_main_network(direction)
        return np.where(self.is_closed[snaps], snaps, np.arange(len(self)))

    def __reduce__(self) -> tuple[Any, ...]:
        """They travel with only the roads that they lie on."""
        excerpt, snaps, _ = self.network_view.excerpt_for(self.snaps)
        return SnappedPoints, tuple(vars(replace(self, network_view=excerpt, snaps=snaps)).values())

    def location(self, point: int) -> ResolvedLocation:
        location = self.locations[point]
        return tuple(location.tolist()) if isinstance(location, np.ndarray) else location

    def labels(self, snaps: Array) -> Any:
        """What the user calls the points of some snaps: their index, or else their positions."""
        points = self.point_of_snap[snaps]
        return points if self.ids is None else self.ids.to_flat_index().take(points)

    def waypoint(self, snap: int) -> Waypoint | RoutingError:
        """Where a snap meets the road, or why its point does not."""
        point = self.point_of_snap.item(snap)
        return self.errors.get(point) or waypoint(
            self.network_view, self.location(point), self.snaps[snap]
        )

    @property
    def distance_m(self) -> Array:
        """By snap, how far its point is from the road, or NaN if it is on none."""
        return np.where(is_unsnapped(self.snaps), np.nan, self.snaps["distance_m"])

    def waypoint_notices(self, snaps: Array | None = None) -> list[str]:
        """The notices of some snaps, or of all, as far as they are on the network."""
        case_of_snap, examples = self._distinct_cases()
        if snaps is not None:
            cases = np.unique(case_of_snap[snaps])
            examples = examples[cases[cases > 0] - 1]
        outcomes = map(self.waypoint, examples.tolist())
        return [text for each in outcomes if isinstance(each, Waypoint) for text in each.notices]

    def failure_notices(self, role: str) -> list[str]:
        """The `column_notices`, and one if any point is off the network.

        `role` is a word such as "Origins".
        """
        if not self.errors:
            return list(self.column_notices)
        first = min(self.errors)
        return [
            *self.column_notices,
            f"{role} that are not on the network: {len(self.errors):,} of {len(self):,}. "
            f"The first is {quoted(self.labels(np.array([first])).tolist()[0])}. "
            f"{self.errors[first]}",
        ]

    def status_columns(self, snaps: Array) -> tuple[Any, Any]:
        """The columns `status` and `reason` for some snaps, apart from any trip."""
        verdict_of_snap, verdicts = self.distinct_verdicts()
        return verdict_columns(verdicts, verdict_of_snap[snaps])

    def distinct_verdicts(self) -> tuple[Array, list[Verdict]]:
        """For each snap an index into a list of what there is to report, and that list.

        Its first item is `NOTHING_TO_REPORT`. Making texts is slow, and even a million snaps have
        few that differ.
        """
        case_of_snap, examples = self._distinct_cases()
        verdicts, points = [NOTHING_TO_REPORT], self.point_of_snap[examples].tolist()
        moves = (self.snaps[field][examples].tolist() for field in ("moved_off", "distance_m"))
        for point, moved_off, distance_m in zip(points, *moves, strict=True):
            if error := self.errors.get(point):
                verdicts.append(Verdict(error.status, str(error), False))
            else:
                reason = joined_notices(self.location(point), moved_off, distance_m)
                verdicts.append(Verdict("ok", reason, bool(moved_off)))
        return case_of_snap, verdicts

    def _distinct_cases(self) -> tuple[Array, Array]:
        """The indexes of `distinct_verdicts`, and one snap for each index from 1 on."""
        moved_off = self.snaps["moved_off"]
        is_notable = is_unsnapped(self.snaps) | (moved_off != 0)
        if isinstance(self.locations, list):
            places = map(without_approach, self.locations)
            has_notices = np.array([bool(getattr(place, "notices", ())) for place in places], bool)
            is_notable |= has_notices[self.point_of_snap]
        notable = np.flatnonzero(is_notable)
        cases = self.point_of_snap[notable].astype(np.int64) << 32 | moved_off[notable]
        _, examples, case_of_notable = np.unique(cases, return_index=True, return_inverse=True)
        case_of_snap = np.zeros(len(self.snaps), np.int64)
        case_of_snap[notable] = case_of_notable + 1
        return case_of_snap, notable[examples]


def rows_of_both(origins: Any, targets: Any) -> tuple[Any, Any]:
    """`as_rows` of both, which tells their number cheaply. With no targets, the origins serve."""
    if targets is None or targets is origins:
        rows = as_rows(origins)
        return rows, rows
    return as_rows(origins, "origin"), as_rows(targets, "target")


def snap_both(
    context: QueryContext, origins: Any, targets: Any, rows: tuple[Any, Any] | None = None
) -> tuple[SnappedPoints, SnappedPoints]:
    """Snap origins and targets, and log any that fail. `rows` is `rows_of_both`, if at hand."""
    origin_rows, target_rows = rows or rows_of_both(origins, targets)
    origin_points = target_points = SnappedPoints.of(context, origins, origin_rows)
    _log_failures(origin_points, "origins")
    if target_rows is not origin_rows:
        target_points = SnappedPoints.of(context, targets, target_rows)
        _log_failures(target_points, "targets")
    return origin_points, target_points


def snap_in_place(context: QueryContext, snaps: Array, *, to_main_network: bool = False) -> Array:
    """Fill in some SNAP records, or move them off their fragments, and return them."""
    weights = context.scenario.pinned_weights
    with context.scenario.engine.workspace() as workspace:
        snap_each(workspace.scratch, weights, snaps, context.max_snap_m, to_main_network)
    return snaps


def snap_one(context: QueryContext, location: ResolvedLocation) -> Array:
    """An array with the snap of one location. Raises the reason if it has none."""
    snaps = snap_in_place(context, snap_requests(context.scenario.engine, [location]))
    require_on_network(context, [location], snaps)
    return snaps


def _snap_in_parallel(context: QueryContext, snaps: Array) -> Array:
    """Fill in many SNAP records. Returns a moved copy of each that lies on a fragment."""
    if len(snaps) <= _MIN_POINTS_PER_BLOCK:
        return _snap_block(context, snaps)
    executor, engine = ThreadExecutor(), context.scenario.engine
    engine.expect_points(int(np.count_nonzero(~np.isnan(snaps["lat"]))))
    min_size = _MIN_POINTS_PER_BLOCK_BY_GRID if engine.has_segment_grid else _MIN_POINTS_PER_BLOCK
    block_size = min(max(len(snaps) // executor.thread_count + 1, min_size), _MAX_POINTS_PER_BLOCK)
    blocks = ((snaps[at : at + block_size],) for at in range(0, len(snaps), block_size))
    moved_snaps = executor.map(_snap_block, context, blocks)
    return np.concatenate(list(map(as_bytes, moved_snaps))).view(SNAP)


def _snap_block(context: QueryContext, snaps: Array) -> Array:
    """As `_snap_in_parallel`, on one thread."""
    snap_in_place(context, snaps)
    cut_off_snaps = snaps.take(np.flatnonzero(snaps["cut_off"]))
    return snap_in_place(context, cut_off_snaps, to_main_network=True)


def _log_failures(points: SnappedPoints, role: str) -> None:
    if errors := points.errors:
        first = errors[min(errors)]
        notice(f"{len(errors):,} of {len(points):,} {role} failed. The first: {first}")
