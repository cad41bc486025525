"""Comparing two results that have a figure for each origin."""

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from routing.errors import InputError, quoted
from routing.maps.legends import format_difference, format_figure
from routing.maps.nouns import PERSON, Noun, Population
from routing.search.graph import NONE
from routing.services.accessibility.result import WITH_COMPETITION
from routing.services.before_and_after import outcomes
from routing.services.before_and_after.edge_matching import EdgeMatch
from routing.services.before_and_after.locations import (
    matching_points,
    place_marks,
    place_sentences,
    point_labels,
    same_places,
)
from routing.services.before_and_after.result import Differences
from routing.services.before_and_after.road_changes import RoadChanges
from routing.services.origin_figures import Measure, OriginFigures
from routing.support.arrays import Array

if TYPE_CHECKING:
    from routing.maps.changes import Mark
    from routing.maps.location_shapes import MapLocations
    from routing.maps.scenes import Scene

# A sum with a decay follows the times, which differ by a millisecond where a new link cuts an edge.
_SUM_TOLERANCE = 1e-4


def compare_origins(
    before: OriginFigures, after: OriginFigures, tolerance: float | None
) -> Differences:
    measure, old_rows = after.measure, _rows_before(before, after)
    if (before.measure.name, before.measure.settings) != (measure.name, measure.settings):
        raise InputError(
            f"These measure different things: {_description(before.measure)} before, and "
            f"{_description(measure)} after.",
            "Ask both with the same settings, or name the column that they share.",
        )
    old, new = before.values[old_rows], after.values
    tolerances = _rounding_errors(old, new, measure) if tolerance is None else tolerance
    columns: dict[str, Any] = {}
    if after.origins.names is not None:
        columns["name"] = after.origins.names.array[after.rows]
    population, notices = _population(before, after, old_rows)
    if population is not None:
        columns["population"] = population.counts
    columns |= {
        "measure": measure.name,
        "before": old,
        "after": new,
        "difference": _counted(new, old, measure) - _counted(old, new, measure),
        "outcome": pd.array(outcomes.outcomes_of(old, new, tolerances, measure), "str"),
    }
    for name, values in after.other_columns.items():
        if name in before.other_columns:
            columns |= outcomes.side_columns(name, before.other_columns[name][old_rows], values)
    table = pd.DataFrame(columns, point_labels(after.origins.points, after.rows))

    views = before.origins.points.network_view, after.origins.points.network_view
    road_changes = RoadChanges.of(*views, EdgeMatch.of(*views))
    doubtful_count = _doubtful_gain_count(table, road_changes, before, after)
    notices += outcomes.doubtful_gain_notices(doubtful_count, "Origins")
    has_shapes = views[1].network.about.has_coordinates
    return Differences(
        after.origins.joined_to(table, after.rows) if has_shapes else table.assign(geometry=None),
        OriginReport(
            measure,
            after.origins.noun,
            population.noun if population else PERSON,
            after.limit,
            tolerance or 0,
        ),
        _OriginMaps(road_changes, before, after),
        [*road_changes.sentences(), *place_sentences(before, after)],
        measure.precision if tolerance is None else tolerance,
        notices,
    )


class OriginReport(NamedTuple):
    """A `Report` on the origins that are left in a table."""

    measure: Measure
    origin_noun: Noun
    population_noun: Noun
    limit: float
    users_tolerance: float

    @property
    def title(self) -> str:
        return self.measure.title

    def summary(self, table: pd.DataFrame) -> pd.DataFrame:
        usual = [outcomes.GAINS, outcomes.LOSES, outcomes.UNCHANGED]
        population = self.weights(table) if "population" in table else None
        return outcomes.summary_of(table, "origins", population, "population", usual)

    def totals(self, table: pd.DataFrame) -> pd.DataFrame:
        weights, sides = self.weights(table), table[["before", "after"]].to_numpy(float).T
        counted = _counted(sides, sides[::-1], self.measure).copy()
        # A mean time would fall if those who are cut off counted before and not after.
        counted[:, np.isnan(counted).any(axis=0)] = np.nan
        totals = {
            "mean": [outcomes.weighted_mean(values, weights) for values in counted],
            "without_answer": np.isnan(sides) @ weights,
        }
        if self.limit < math.inf:
            totals["covered"] = (sides <= self.limit) @ weights
        return outcomes.totals_table({name: tuple(pair) for name, pair in totals.items()})

    def findings(self, table: pd.DataFrame) -> list[str]:
        measure, noun = self.measure, self.noun(table)
        totals, summary, sentences = self.totals(table), self.summary(table), []
        if not math.isnan(totals.loc["mean", "after"]):
            caption = f"Mean of all {noun.many}"
            if totals.loc["without_answer"].any() and not measure.is_more_better:
                caption += " with a route both times"
            mean = totals.loc["mean"]
            sentences.append(outcomes.total_sentence(caption, mean, measure.unit, measure.per_unit))
            if WITH_COMPETITION in measure.settings and mean["after"] and not mean["difference"]:
                sentences[-1] += (
                    " With competition, travel times shift the same supply among the "
                    f"{noun.many}, so the mean does not show their effect."
                )
        if "covered" in totals.index:
            caption = f"Within {self.limit / measure.per_unit:g} {measure.unit}"
            sentences.append(outcomes.total_sentence(caption, totals.loc["covered"], noun.many))
        column = "population" if "population" in table else "origins"
        return [*sentences, outcomes.summary_sentence(summary, column, noun, measure)]

    def noun(self, table: pd.DataFrame) -> Noun:
        return self.population_noun if "population" in table else self.origin_noun

    def weights(self, table: pd.DataFrame) -> Array:
        return table["population"].to_numpy(float) if "population" in table else np.ones(len(table))


class _OriginMaps(NamedTuple):
    road_changes: RoadChanges
    before: OriginFigures
    after: OriginFigures

    def place_marks(self) -> "list[Mark]":
        return place_marks(self.before, self.after)

    def scenes(self, table: Any, report: OriginReport) -> "list[Scene]":
        from routing.maps.differences import Figures, cell_scenes
        from routing.maps.location_shapes import MapLocations
        from routing.maps.thematic import labels_with_names

        measure, shapes = report.measure, table.geometry
        points = shapes.representative_point().to_crs(4326)
        labels = labels_with_names(table.index.to_flat_index(), table.get("name", table.index))
        people = Population(report.weights(table), report.population_noun)
        origins = MapLocations(
            np.column_stack([points.y, points.x]),
            labels,
            shapes,
            report.origin_noun,
            people if "population" in table else None,
        )
        before, after, difference = report.totals(table).loc["mean"] / measure.per_unit
        means = format_figure(before), format_figure(after), format_difference(difference)
        leads = [["mean ", f"{mean} {measure.unit}"] for mean in means]
        places = _map_places(self.before), _map_places(self.after)
        return cell_scenes(
            origins,
            Figures.of(table, measure.unit, measure.per_unit, report.users_tolerance),
            [["", ""]] * 3 if math.isnan(difference) else leads,
            places,
        )


def _map_places(figures: OriginFigures) -> "MapLocations":
    from routing.maps.location_shapes import MapLocations

    groups = [places.for_map(rows) for places, rows in figures.places]
    labels = [label for group in groups for label in group.labels]
    return MapLocations(
        np.concatenate([group.points_deg for group in groups]), labels, noun=groups[0].noun
    )


def _rows_before(before: OriginFigures, after: OriginFigures) -> Array:
    """For each row after, the row before that is about the same origin."""
    old_points = matching_points(before.origins.points, after.origins.points, "origin")[after.rows]
    row_of_point = np.full(len(before.origins.points), NONE)
    row_of_point[before.rows] = np.arange(len(before.rows))
    rows = np.where(old_points == NONE, NONE, row_of_point[old_points])
    only_before, only_after = before.rows[~np.isin(before.rows, old_points)], after.rows[rows < 0]
    for side, figures, points in (("before", before, only_before), ("after", after, only_after)):
        if len(points):
            first = point_labels(figures.origins.points, points[:1]).tolist()[0]
            raise InputError(
                f"The origins differ: {len(points):,} are only in {side}, such as {quoted(first)}.",
                "Give both results the same origins. To look at some, filter the comparison.",
            )
    return rows


def _population(
    before: OriginFigures, after: OriginFigures, old_rows: Array
) -> tuple[Population | None, list[str]]:
    """The population by row, and a notice if the two sides disagree on it."""
    old = before.origins.population and before.origins.population.take(before.rows[old_rows])
    new = after.origins.population and after.origins.population.take(after.rows)
    if old and new and not np.allclose(old.counts, new.counts):
        return new, ["The populations differ, and both sides are weighted by the one after."]
    return new or old, []


def _doubtful_gain_count(
    table: pd.DataFrame, road_changes: RoadChanges, before: OriginFigures, after: OriginFigures
) -> int:
    """How many gain by a restricted road that is now needed, or by a change that helps nobody."""
    gains = table[table["outcome"] == outcomes.GAINS]
    has_same_places = same_places(before, after)
    if road_changes.are_all_for_the_worse and has_same_places and not after.depends_on_others:
        return len(gains)
    if "restricted_after" not in gains:
        return 0
    return int((gains["restricted_after"] > gains["restricted_before"]).sum())


def _counted(values: Array, others: Array, measure: Measure) -> Array:
    """An origin that has a sum only on the other side reaches nothing on this one."""
    if not measure.is_more_better:
        return values
    return np.where(np.isnan(values) & ~np.isnan(others), 0, values)


def _rounding_errors(before: Array, after: Array, measure: Measure) -> Array | float:
    both = np.nan_to_num([before, after])
    if measure.precision or (both % 1 == 0).all():
        return measure.precision
    return np.asarray(_SUM_TOLERANCE * np.abs(both).max(axis=0))


def _description(measure: Measure) -> str:
    return f"{measure.title} ({', '.join([measure.name, *measure.settings])})"
