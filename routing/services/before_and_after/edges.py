"""Comparing two results that have a figure for each edge: flows, assignments and betweenness."""

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import geopandas
import numpy as np
import pandas as pd

from routing.engine.network_view import NetworkView
from routing.errors import InputError
from routing.maps.legends import format_difference, format_figure
from routing.maps.nouns import Noun
from routing.network.changes.edge_values import listed_edges
from routing.network.changes.selection import EDGE_INDEX
from routing.search.graph import NONE
from routing.services.assignment.result import Assignment
from routing.services.before_and_after import outcomes
from routing.services.before_and_after.edge_matching import EdgeMatch
from routing.services.before_and_after.pairs import compare_pairs
from routing.services.before_and_after.result import Differences
from routing.services.before_and_after.road_changes import RoadChanges
from routing.services.betweenness.result import Betweenness
from routing.services.flows.result import Flows
from routing.services.origin_figures import Measure
from routing.support.arrays import Array

if TYPE_CHECKING:
    from routing.maps.changes import Mark
    from routing.maps.scenes import Scene

_FIGURES = (
    "duration_s", "speed_kph", "cost", "flow", "betweenness",
    "capacity", "capacity_source", "saturation", "free_flow_s", "congested_time",
)  # fmt: skip
# Flows are uncertain by the square root of the relative gap. In Porto, at gaps from 1e-4 to 1e-6,
# no edge was further from its exact flow than four times that root, times the largest flow.
_ERROR_PER_ROOT_GAP = 5
_MAX_TOLERANCE_SHARE = 0.02
_ROUNDING_SHARE = 1e-9
_EDGE, _TRIP = Noun.regular("edge"), Noun.regular("trip")


class _Side(NamedTuple):
    """One of the two results."""

    table: pd.DataFrame
    view: NetworkView
    row_of_edge: Array
    """By directed edge, its row of the table, or NONE if it is closed."""

    @classmethod
    def of(cls, result: Flows | Betweenness, name: str, column: str) -> "_Side":
        view = result._subject() if isinstance(result, Betweenness) else result._subject().view
        edges = listed_edges(view.weights)
        is_whole = len(result) == len(edges) and result.index.is_unique and column in result
        rows = result.index.get_indexer(view.edge_labels.by_edge[edges]) if is_whole else [NONE]
        if NONE in rows:
            raise InputError(
                f"{name} lacks some of its edges or columns, or its index. What is missing would "
                "pass for closed.",
                "Compare the whole results, and filter the comparison.",
            )
        row_of_edge = np.full(len(view.weights.edge), NONE)
        row_of_edge[edges] = rows
        return cls(pd.DataFrame(result), view, row_of_edge)

    def by_edge(self, column: str) -> Array:
        """A column by directed edge, with NaN for a closed one."""
        values = np.append(self.table[column].to_numpy(float, na_value=np.nan), np.nan)
        return np.asarray(values[self.row_of_edge])


def compare_edges(before: Any, after: Any, tolerance: float | None) -> Differences:
    """Both are `Flows`, both `Assignment` or both `Betweenness`."""
    column = "flow" if isinstance(after, Flows) else "betweenness"
    old, new = _Side.of(before, "before", column), _Side.of(after, "after", column)
    match = _checked_match(old.view, new.view)

    def on_sides(name: str) -> Array:
        return match.on_sides(old.by_edge(name), new.by_edge(name))

    further, capacities, costs, root_gap = {}, None, None, 0.0
    if isinstance(after, Assignment):
        further = outcomes.side_columns("saturation", *on_sides("saturation"))
        further |= outcomes.side_columns("duration_s", *on_sides("duration_s") * match.shares)
        capacities = on_sides("capacity")
        costs = match.on_sides(before._subject().free_costs, after._subject().free_costs)
        root_gap = math.sqrt(max(before.gap, after.gap, 0))
    road_changes = RoadChanges.of(old.view, new.view, match, capacities, costs)

    values = np.nan_to_num(on_sides(column))
    difference, largest = values[1] - values[0], np.abs(values).max(initial=0)
    if tolerance is None:
        share = min(_ERROR_PER_ROOT_GAP * root_gap, _MAX_TOLERANCE_SHARE)
        tolerance = float(f"{share * largest:.2g}")
    is_unchanged = np.abs(difference) <= max(tolerance, _ROUNDING_SHARE * largest)
    outcome = np.where(difference > 0, outcomes.MORE, outcomes.LESS)
    figures = {
        "change": pd.array(road_changes.changes, "str"),
        "measure": column,
        "before": values[0],
        "after": values[1],
        "difference": difference,
        "outcome": pd.array(np.where(is_unchanged, outcomes.UNCHANGED, outcome), "str"),
    }

    report: BetweennessReport | FlowReport = BetweennessReport(tolerance)
    notices: list[str] = []
    if isinstance(after, Flows):
        pair_share = min(root_gap, _MAX_TOLERANCE_SHARE)
        pairs, measure, sums, notices = compare_pairs(
            before._subject(), after._subject(), pair_share
        )
        title = "Traffic" if isinstance(after, Assignment) else "Demand on its best routes"
        unit = after._unit if after._unit == before._unit else "trips"
        report = FlowReport(
            title, unit, tolerance, new.view.network.about.has_motor, pairs, measure, sums
        )
    elif len(old.view.network.junctions.ids) != len(new.view.network.junctions.ids):
        notices.append("The number of junctions differs, and with it the number of routes counted.")
    table = _table(old, new, match, figures | further)
    changes = road_changes.sentences()
    return Differences(table, report, _EdgeMaps(road_changes), changes, tolerance, notices)


def _checked_match(before: NetworkView, after: NetworkView) -> EdgeMatch:
    profiles = before.network.about.profile, after.network.about.profile
    if profiles[0] != profiles[1]:
        raise InputError(
            f"These are for different profiles: {profiles[0]} before, and {profiles[1]} after.",
            "Compare results of one profile, since others use other roads.",
        )
    if before.metric != after.metric:
        raise InputError(
            f"These minimise different things: {before.metric} before, and {after.metric} after.",
            "Load both networks with the same metric.",
        )
    match = EdgeMatch.of(before, after)
    if not (match.edges != NONE).all(axis=0).any():
        raise InputError(
            "The two networks have no road in common.",
            "Make both results from one network, with with_changes for the change.",
        )
    return match


def _table(old: _Side, new: _Side, match: EdgeMatch, figures: dict[str, Any]) -> pd.DataFrame:
    """A row for each stretch that is open on either side, with what `Router.edges` says of it."""
    old_rows, new_rows = np.nan_to_num(match.on_sides(old.row_of_edge, new.row_of_edge), nan=NONE)
    # A stretch is described by the side whose label it has, unless it is closed there.
    has_new_label = new.view.edge_labels.by_edge[match.edges[1]] == match.labels
    uses_new = (new_rows != NONE) & (has_new_label | (old_rows == NONE))
    rows = np.where(uses_new, len(old.table) + new_rows, old_rows).astype(int)
    names = [name for name in new.table if name in old.table and name not in _FIGURES]
    table = pd.concat([old.table[names], new.table[names]], ignore_index=True).iloc[rows]
    table = table.set_axis(pd.Index(match.labels, name=EDGE_INDEX))

    lines = np.array(table.pop("geometry") if "geometry" in table else [None] * len(rows), object)
    is_piece = pd.notna(match.piece_lines) & pd.notna(lines)
    lines[is_piece] = match.piece_lines[is_piece]
    table["length_m"] *= np.where(uses_new, match.shares[1], match.shares[0])
    table = table.rename(columns={name: f"line_{name}" for name in figures}).assign(**figures)
    return geopandas.GeoDataFrame(table, geometry=lines, crs=4326)[rows != NONE]


class BetweennessReport(NamedTuple):
    """A `Report` on the edges that are left in a table."""

    tolerance: float
    title: str = "Best routes between all junctions"
    unit: str = "routes"

    def summary(self, table: pd.DataFrame) -> pd.DataFrame:
        usual = [outcomes.MORE, outcomes.LESS, outcomes.UNCHANGED]
        return outcomes.summary_of(table, "edges", None, "", usual)

    def totals(self, table: pd.DataFrame) -> pd.DataFrame:
        return outcomes.totals_table({"largest": (table["before"].max(), table["after"].max())})

    def findings(self, table: pd.DataFrame) -> list[str]:
        measure = Measure("betweenness", self.title, self.unit)
        return [outcomes.summary_sentence(self.summary(table), "edges", _EDGE, measure)]

    def leads(self, table: pd.DataFrame) -> list[list[str]]:
        """The words and the figure that head each of the three maps."""
        return _leads(self.totals(table).loc["largest"], "at most ")


class FlowReport(NamedTuple):
    """A `Report` on all trips, whichever edges are left in a table."""

    title: str
    unit: str
    tolerance: float
    has_motor: bool
    pairs: pd.DataFrame
    measure: Measure
    sums: pd.DataFrame

    def summary(self, table: pd.DataFrame) -> pd.DataFrame:
        before, after = self.pairs[["demand_before", "demand_after"]].to_numpy().T
        demand = np.where(after > 0, after, before)
        usual = [outcomes.GAINS, outcomes.LOSES, outcomes.UNCHANGED]
        return outcomes.summary_of(self.pairs, "pairs", demand, "demand", usual)

    def totals(self, table: pd.DataFrame) -> pd.DataFrame:
        return self.sums.copy()

    def findings(self, table: pd.DataFrame) -> list[str]:
        sums, summary = self.sums, self.summary(table)
        captions = dict(self._captions())
        if not np.isclose(sums.loc["demand", "before"], sums.loc["demand", "after"]):
            captions = {"demand": "trips"} | captions
        text = " ".join(
            outcomes.total_sentence(caption.capitalize(), sums.loc[name])
            for name, caption in captions.items()
        )
        if summary.index.isin([outcomes.CUT_OFF, outcomes.CONNECTED]).any():
            text += " Trips that have a route only before or only after count in neither."
        return [text, outcomes.summary_sentence(summary, "demand", _TRIP, self.measure)]

    def leads(self, table: pd.DataFrame) -> list[list[str]]:
        """The words and the figure that head each of the three maps."""
        name, caption = self._captions()[0]
        return _leads(self.sums.loc[name], f"{caption} ")

    def _captions(self) -> list[tuple[str, str]]:
        """The totals worth a sentence, of which the first is the one that the pairs go by."""
        hours, km = ("vehicle-hours", "vehicle-km") if self.has_motor else ("hours", "kilometres")
        first = ("cost", "total cost") if self.measure.name == "cost" else ("vehicle_hours", hours)
        return [first, ("vehicle_km", km)] if self.sums.loc["vehicle_km"].notna().all() else [first]


def _leads(total: pd.Series, words: str) -> list[list[str]]:
    before, after, difference = total
    figures = format_figure(before), format_figure(after), format_difference(difference)
    return [[words, figure] for figure in figures]


class _EdgeMaps(NamedTuple):
    road_changes: RoadChanges

    def place_marks(self) -> "list[Mark]":
        return []

    def scenes(self, table: pd.DataFrame, report: BetweennessReport | FlowReport) -> "list[Scene]":
        from routing.maps.differences import Figures, flow_scenes

        figures = Figures.of(table, report.unit, 1, report.tolerance)
        saturations = None
        if "saturation_before" in table and "saturation_after" in table:
            saturations = table[["saturation_before", "saturation_after"]].to_numpy(float).T
        return flow_scenes(table, figures, report.leads(table), saturations)
