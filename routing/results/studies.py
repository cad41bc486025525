"""The answers to an analyst's questions: tables that can also draw themselves.

What is derived from one, or pickled, is a plain DataFrame.
"""

from typing import TYPE_CHECKING, Any

import geopandas
import numpy as np
import pandas as pd

from routing.arrays import Array
from routing.errors import NoRouteError
from routing.network.model import NO_WAY_OUT
from routing.network.spatial import is_lost
from routing.results.trips import RESTRICTED, Ends, abridged, trip_frame

if TYPE_CHECKING:
    pass


class SparseMatrix(pd.DataFrame):  # type: ignore[misc]
    """The rows of `Matrix.to_frame` for the trips that take no longer than `max_minutes`."""

    @classmethod
    def of(cls, pairs: Array, origins: Ends, targets: Ends) -> "SparseMatrix":
        rows, columns = origins.rows[pairs["origin"]], targets.rows[pairs["target"]]
        pairs = pairs.take(np.argsort(rows << 32 | columns))
        frame = _pair_frame(pairs, origins, targets, has_closures=False)
        frame.insert(0, "origin", origins.labels(pairs["origin"]))
        frame.insert(1, "target", targets.labels(pairs["target"]))
        return cls(frame)

    def to_frame(self) -> pd.DataFrame:
        """As a plain DataFrame."""
        return pd.DataFrame(self)


class NearestPlaces(pd.DataFrame):  # type: ignore[misc]
    """A row for each origin and rank. See `Router.nearest_of`."""

    _origins: Ends | None = None
    _places: Ends | None = None
    _shapes: Any = None
    _first: Array | None = None
    """By origin: the PAIR to its nearest place."""

    @classmethod
    def of(
        cls, found: Array, origins: Ends, places: Ends, has_closures: bool, given: Any
    ) -> "NearestPlaces":
        first, pairs = found[:, 0].copy(), found.ravel()
        is_missing, row = np.isnan(pairs["cost"]), np.arange(len(found)).repeat(found.shape[1])
        # A trip to a place that has nothing of its own to report tells why the origin has none.
        pairs["origin"][is_missing] = row[is_missing]
        pairs["target"][is_missing] = np.argmin(is_lost(places.snaps) | places.is_closed)
        frame = _pair_frame(pairs, origins, places, has_closures)
        frame = frame.rename(columns=lambda name: name.replace("target", "place"))
        place = pd.Series(places.labels(pairs["target"]))
        if is_missing.any():
            place = place.convert_dtypes().mask(is_missing)
            for name in frame.columns[frame.columns.str.startswith("place")]:
                frame[name] = frame[name].mask(is_missing)
        firsts = {
            "origin": origins.labels(row),
            "rank": np.tile(np.arange(found.shape[1]) + 1, len(found)),
            "place": place,
        }
        firsts |= {name: frame.pop(name) for name in ("duration_s", "distance_m")}
        result = cls(firsts | dict(frame.items()), copy=False)
        result._origins, result._places, result._first, result._shapes = (
            origins,
            places,
            first,
            _shapes(given),
        )
        return result


class Accessibility(pd.DataFrame):  # type: ignore[misc]
    """A row for each origin. See `Router.accessibility`."""

    _origins: Ends | None = None
    _shapes: Any = None
    _titles: dict[Any, str] | None = None
    """By column of sums."""

    @classmethod
    def of(
        cls, sums: pd.DataFrame, titles: list[str], origins: Ends, moved: Array, given: Any
    ) -> "Accessibility":
        # As for a trip to the main network.
        own = np.arange(len(sums))
        snaps = np.where(origins.snaps["cut_off"][own] & NO_WAY_OUT, moved, own)
        status, reason = origins.verdicts(snaps)
        if (is_closed := origins.is_closed[snaps]).any():
            status[is_closed], reason[is_closed] = (
                NoRouteError.status,
                "The origin lies on a road that is closed.",
            )
        sums[is_closed | is_lost(origins.snaps)[snaps]] = np.nan
        result = cls(
            sums.assign(origin_snap_m=origins.distance_m[snaps], status=status, reason=reason)
        )
        if origins.ids is not None:
            result.index = origins.ids
        result._origins, result._shapes = origins, _shapes(given)
        result._titles = dict(zip(sums.columns, titles, strict=True))
        return result


class Flows(geopandas.GeoDataFrame):  # type: ignore[misc]
    """`Router.edges` with a column `flow`. See `Router.flows`."""

    unrouted: pd.DataFrame = None
    """The demand that found no route: `origin`, `target`, `demand`, `status` and `reason`."""
    _origins: Ends | None = None
    _targets: Ends | None = None

    @property
    def notices(self) -> list[str]:
        """Of the ends that were matched loosely, or that some trips moved off a cut-off road."""
        sides = filter(None, (self._origins, self._targets))
        return abridged(text for ends in sides for text in ends.notices())

    @classmethod
    def of(
        cls,
        edges: geopandas.GeoDataFrame,
        loads: Array,
        lost: tuple[Array, ...],
        origins: Ends,
        targets: Ends,
        has_closures: bool,
    ) -> "Flows":
        result = cls(edges.copy())
        result.insert(len(edges.columns) - 1, "flow", loads[edges.index])
        starts, ends, amounts = lost
        figures, remarks = np.full((3, len(starts)), np.nan), np.zeros(len(starts), int)
        causes = trip_frame(figures, remarks, origins, starts, targets, ends, has_closures)
        names = {
            "origin": origins.labels(starts),
            "target": targets.labels(ends),
            "demand": amounts,
        }
        result.unrouted = pd.DataFrame(names).join(causes[["status", "reason"]])
        result._origins, result._targets = origins, targets
        return result


def _pair_frame(pairs: Array, origins: Ends, targets: Ends, has_closures: bool) -> pd.DataFrame:
    figures = np.array([pairs["cost"], pairs["length"], pairs["duration"]])
    remarks = RESTRICTED * (pairs["penalties"] > 0)
    return trip_frame(
        figures, remarks, origins, pairs["origin"], targets, pairs["target"], has_closures
    )


def _shapes(given: Any) -> Any:
    """The user's own, which may be areas."""
    return given.geometry if hasattr(given, "to_crs") else None
