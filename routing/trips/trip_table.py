"""The figures of many trips as a table, with how each departs from what was asked."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from routing.engine.network_view import NetworkView
from routing.errors import NoRouteError, RoutingError
from routing.network.model import IMPORTED, Network
from routing.network.spatial import is_lost
from routing.network.weights import Weights
from routing.place import Place, Waypoint
from routing.search.graph import INFINITY, NONE
from routing.search.heuristics import BACKWARD, FORWARD
from routing.snapping.waypoints import ResolvedLocation, bare, waypoint
from routing.support.arrays import Array, spans

if TYPE_CHECKING:
    import pandas

# The bits of a trip's remarks.
ORIGIN_MOVED, TARGET_MOVED, RESTRICTED = 1, 2, 4

RESTRICTED_NOTICE = (
    "The route passes through a private or destination-only road, or one that is closed at times, "
    "because no other leads there."
)
_MOST_NOTICES = 5


class Ends(NamedTuple):
    """The origins of some trips, or their targets. A location may have several snaps."""

    network_view: NetworkView
    resolved: Sequence[ResolvedLocation] | Array
    ids: Any
    """The user's index of the locations, or None."""
    snaps: Array
    rows: Array
    """By snap, like `is_closed`: its location."""
    is_closed: Array
    errors: dict[int, RoutingError]
    """By location: why it is not on the network."""

    def __reduce__(self) -> tuple[Any, ...]:
        network_view, snaps, _ = self.network_view.reduced(self.snaps)
        return Ends, tuple(self._replace(network_view=network_view, snaps=snaps))

    def location(self, row: int) -> ResolvedLocation:
        location = self.resolved[row]
        return tuple(location.tolist()) if isinstance(location, np.ndarray) else location

    def labels(self, snaps: Array) -> Any:
        """What the user calls their locations: by the index that was given, or by position."""
        rows = self.rows[snaps]
        return rows if self.ids is None else self.ids.to_flat_index().take(rows)

    def waypoint(self, snap: int) -> Waypoint | RoutingError:
        row = self.rows.item(snap)
        return self.errors.get(row) or waypoint(
            self.network_view, self.location(row), self.snaps[snap]
        )

    @property
    def distance_m(self) -> Array:
        """By snap: how far it is from the road, or NaN if it is on none."""
        return np.where(is_lost(self.snaps), np.nan, self.snaps["distance_m"])

    def notices(self) -> list[str]:
        """Of all that are on the network: how they depart from what was asked, in some trips."""
        found = (each.notices for each in self.outcomes()[1] if isinstance(each, Waypoint))
        return [text for own in found for text in own]

    def verdicts(self, snaps: Array) -> tuple[Any, Any]:
        """The columns `status` and `reason` for some snaps, apart from any trip."""
        import pandas as pd

        outcome, outcomes = self.outcomes()
        statuses = [getattr(each, "status", "ok") for each in outcomes]
        reasons = [
            " ".join(each.notices) if isinstance(each, Waypoint) else str(each or "")
            for each in outcomes
        ]
        rows = outcome[snaps]
        return pd.array(statuses, "str").take(rows), pd.array(reasons, "str").take(rows)

    def outcomes(self) -> tuple[Array, list[Waypoint | RoutingError | None]]:
        """By snap, an index into the distinct things to report. The first is None: nothing."""
        moved_off = self.snaps["moved_off"]
        is_noted = is_lost(self.snaps) | (moved_off != 0)
        if isinstance(self.resolved, list):
            has_notices = [bool(getattr(bare(place), "notices", ())) for place in self.resolved]
            is_noted |= np.array(has_notices, bool)[self.rows]
        noted = np.flatnonzero(is_noted)
        keys = self.rows[noted].astype(np.int64) << 32 | moved_off[noted]
        _, examples, inverse = np.unique(keys, return_index=True, return_inverse=True)
        outcome = np.zeros(len(self.snaps), np.int64)
        outcome[noted] = inverse + 1
        return outcome, [None, *map(self.waypoint, noted[examples].tolist())]


def abridged(notices: Iterable[str]) -> list[str]:
    """The first few that differ, and the number of the others."""
    distinct = list(dict.fromkeys(notices))
    if len(distinct) > _MOST_NOTICES:
        distinct[_MOST_NOTICES:] = [f"And {len(distinct) - _MOST_NOTICES:,} more such notices."]
    return distinct


def is_closed(network: Network, weights: Weights, snaps: Array, side: int | None = None) -> Array:
    """Whether each snap lies on a road that is closed both ways, or where only closed ones meet.

    With a `side`, only the roads that leave a junction (FORWARD) count, or those that reach it.
    """
    closed = np.zeros(len(snaps), bool)
    if not weights.has_closures:
        return closed
    midway = np.flatnonzero((snaps["edge"] != NONE) & (snaps["junction"] == NONE))
    closed[midway] = weights.edge.reshape(-1, 2)[snaps["edge"][midway]].min(axis=1) == INFINITY
    on_junction = np.flatnonzero(snaps["junction"] != NONE)
    has_open = np.zeros(len(snaps), bool)
    for own in (FORWARD, BACKWARD) if side is None else (side,):
        counts, edges = _edges_at(network, snaps["junction"][on_junction], own)
        owners = on_junction.repeat(counts)
        closed[owners] = has_open[owners[weights.edge[edges] < INFINITY]] = True
    return closed & ~has_open


def _edges_at(network: Network, junctions: Array, side: int) -> tuple[Array, Array]:
    """The directed edges that leave each junction, or reach it, after how many those are."""
    turns, arrivals, bounds = network.turns, network.arrivals, [junctions, junctions + 1]
    if side == FORWARD:
        (start, end), edges = turns.first_exit[bounds], turns.exits
    else:
        (start, end), edges = arrivals.first[turns.first_state[bounds]], arrivals.edge
    return end - start, edges[spans(start, end - start)]


def no_route_cause(
    network: Network, has_closures: bool, origin_is_closed: bool, target_is_closed: bool
) -> str:
    if origin_is_closed or target_is_closed:
        return f"the {'origin' if origin_is_closed else 'target'} lies on a road that is closed"
    if has_closures:
        return "the roads that are closed or avoided may part them. Close or avoid fewer"
    if network.about.profile == IMPORTED:
        return "no path of the graph leads there. Check the directions of its edges"
    return (
        f"no road that is open to the {network.about.profile} profile leads there within this "
        "data. Try another profile, or a larger extract"
    )


def trip_frame(
    figures: Array,
    remarks: Array,
    origins: Ends,
    origin_snaps: Array,
    targets: Ends,
    target_snaps: Array,
    has_closures: bool,
) -> "pandas.DataFrame":
    """A row for each trip. `figures` has a row each of costs, lengths and durations."""
    import pandas as pd

    sides = {"origin": (origins, origin_snaps), "target": (targets, target_snaps)}
    columns: dict[str, Any] = dict(zip(("cost", "distance_m", "duration_s"), figures, strict=True))
    columns |= {f"{name}_snap_m": ends.distance_m[snaps] for name, (ends, snaps) in sides.items()}

    # Texts are made once for each distinct case, of which even a million trips have few.
    origin_outcome, of_origins = origins.outcomes()
    target_outcome, of_targets = targets.outcomes()
    failed = np.isnan(figures[0])
    restricted = (remarks & RESTRICTED > 0) & ~failed
    noted = failed | restricted | (origin_outcome > 0)[origin_snaps]
    noted = np.flatnonzero(noted | (target_outcome > 0)[target_snaps])
    starts, ends = origin_snaps[noted], target_snaps[noted]
    facts = (
        origin_outcome[starts], target_outcome[ends], failed[noted], restricted[noted],
        origins.is_closed[starts], targets.is_closed[ends],
    )  # fmt: skip
    shape = len(of_origins), len(of_targets), 2, 2, 2, 2
    cases, inverse = np.unique(np.ravel_multi_index(facts, shape), return_inverse=True)
    verdicts = [("ok", "", False)]
    facts_by_case = np.transpose(np.unravel_index(cases, shape)).tolist()
    for origin, target, fails, restricts, *closed in facts_by_case:
        points = of_origins[origin], of_targets[target]
        error = next((point for point in points if isinstance(point, RoutingError)), None)
        if fails and not error:
            cause = no_route_cause(origins.network_view.network, has_closures, *closed)
            error = NoRouteError(f"No route: {cause}.")
        waypoints = [point for point in points if isinstance(point, Waypoint)]
        notices = [text for point in waypoints for text in point.notices]
        if restricts:
            notices.append(RESTRICTED_NOTICE)
        status, reason = (error.status, str(error)) if error else ("ok", " ".join(notices))
        verdicts.append((status, reason, any(point.moved for point in waypoints)))
    case = np.zeros(len(failed), int)
    case[noted] = inverse + 1
    statuses, reasons, moved = zip(*verdicts, strict=True)
    columns |= {
        "moved": np.array(moved)[case],
        "restricted": restricted,
        "status": pd.array(statuses, "str").take(case),
        "reason": pd.array(reasons, "str").take(case),
    }

    for name, (own, snaps) in sides.items():
        places = list(map(bare, own.resolved)) if isinstance(own.resolved, list) else []
        if Place in set(map(type, places)):
            for field in ("label", "precision"):
                texts = tuple(getattr(place, field, "") for place in places)
                columns[f"{name}_{field}"] = pd.array(texts, "str").take(own.rows[snaps])
    return pd.DataFrame(columns, copy=False)
