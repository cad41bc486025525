"""The result of `Router.best_sites`."""

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from routing.errors import InputError, one_of, quoted
from routing.search.graph import NONE
from routing.services.assumptions import LazyNotices
from routing.services.geo_result_table import GeoResultFrame
from routing.services.mapped_points import MappedPoints
from routing.services.origin_figures import OriginFigures, time_measure
from routing.services.reporting import abridged
from routing.services.result_table import MappedTable, TableDetails
from routing.support.arrays import Array

if TYPE_CHECKING:
    import folium


class Plan(NamedTuple):
    """Whom the chosen sites serve. Times are infinite where there is no route."""

    people: Array
    """By origin, like the next three."""
    before_s: Array
    """The time to the nearest existing place."""
    after_s: Array
    """The time to the nearest place, old or new."""
    site: Array
    """Which of the chosen sites serves it, or NONE if it gains nothing."""
    served: Array
    """By chosen site, the population that it serves."""
    limit_s: float
    """The time within which people are covered, or infinity if the mean time counts."""

    @classmethod
    def of(cls, times_s: Array, before_s: Array, people: Array, limit_s: float) -> "Plan":
        """`times_s` are by origin and chosen site."""
        after_s = np.minimum(times_s.min(axis=1), before_s)
        gains = after_s < before_s
        if limit_s < math.inf:
            gains = (after_s <= limit_s) & (before_s > limit_s)
        site = np.where(gains, times_s.argmin(axis=1), NONE)
        served = np.bincount(site[gains], people[gains], times_s.shape[1])
        return cls(people, before_s, after_s, site, served.astype(float), limit_s)

    @property
    def allocated_s(self) -> Array:
        """`after_s`, with NaN where there is no route."""
        return _with_nan(self.after_s)

    def totals(self) -> dict[str, float]:
        totals = {"population": float(self.people.sum())}
        for suffix, times_s in (("_before", self.before_s), ("", self.after_s)):
            people, has_route = self.people[np.isfinite(times_s)], np.isfinite(times_s)
            if self.limit_s < math.inf:
                totals[f"covered{suffix}"] = float(self.people[times_s <= self.limit_s].sum())
            mean_s = people @ times_s[has_route] / people.sum() if people.any() else math.nan
            totals[f"mean{suffix}_s"] = float(mean_s)
        return totals


class _Subject(NamedTuple):
    plan: Plan
    origins: MappedPoints
    candidates: MappedPoints
    chosen: Array
    existing: MappedPoints | None


class BestSites(MappedTable, GeoResultFrame):
    """The rows of the candidates that were chosen. See `Router.best_sites`."""

    @classmethod
    def of(
        cls,
        users_candidates: Any,
        chosen: Array,
        plan: Plan,
        origins: MappedPoints,
        candidates: MappedPoints,
        existing: MappedPoints | None,
        is_proven: bool,
        assumptions: LazyNotices,
    ) -> "BestSites":
        """`chosen` are positions among the candidates."""
        sites, homes = candidates.points, origins.points
        if isinstance(users_candidates, pd.DataFrame):
            shape_columns = [getattr(candidates.shapes, "name", None), "geometry"]
            table = pd.DataFrame(users_candidates).iloc[chosen]
            table = table.drop(columns=shape_columns, errors="ignore")
        else:
            table = pd.DataFrame(index=sites.labels(chosen))
        table = table.rename(columns={"served": "candidate_served"}).assign(served=plan.served)
        if sites.network_view.network.about.has_coordinates:
            table = candidates.joined_to(table, chosen)

        site = pd.Series(sites.labels(chosen[plan.site])).convert_dtypes().mask(plan.site == NONE)
        columns = {
            "population": plan.people,
            "site": site.array,
            "duration_before_s": _with_nan(plan.before_s),
            "duration_s": plan.allocated_s,
        }
        subject = _Subject(plan, origins, candidates, chosen, existing)

        def notices() -> list[str]:
            return _failure_notices(subject) + abridged(sites.waypoint_notices(chosen))

        extras = {
            "proven": is_proven,
            "totals": plan.totals(),
            "allocation": pd.DataFrame(columns, homes.ids),
        }
        details = TableDetails(homes.network_view.source, notices, subject, extras, assumptions)
        return cls(table).with_details(details)

    @property
    def proven(self) -> bool:
        """Whether no other choice is better. If not, a notice says by how much one could be."""
        return bool(self._details.extra("proven"))

    @property
    def totals(self) -> dict[str, float]:
        """The `population`, and its mean time before and after: `mean_before_s` and `mean_s`.

        With `minutes`, `covered_before` and `covered` are the population within that time.
        """
        return dict(self._details.extra("totals"))

    @property
    def allocation(self) -> pd.DataFrame:
        """By origin: `population`, the new `site` that serves it, if any, and its least times.

        Those are `duration_before_s`, to an existing place, and `duration_s`, to any.
        """
        return self._details.extra("allocation").copy()

    def _figures(self, column: Any, *, with_sites: bool = True) -> OriginFigures:
        """For `before_and_after`: the time to the nearest place, with or without the new sites."""
        plan, origins, candidates, chosen, existing = self._subject()
        one_of("column", column or "duration_s", ("duration_s",))
        if not (with_sites or existing):
            raise InputError(
                "These sites have no existing places to be compared with.",
                "Give those as existing, or compare two results.",
            )
        places = [(existing, np.arange(len(existing.points)))] if existing else []
        if with_sites:
            places.append((candidates, chosen))
        measure = time_measure(f"Time to the nearest {places[0][0].noun.one}")
        if plan.limit_s < math.inf:
            measure = measure._replace(settings=(f"to cover {plan.limit_s / 60:g} min",))
        times_s = _with_nan(plan.after_s if with_sites else plan.before_s)
        rows = np.arange(len(times_s))
        # The best sites move with the roads, so that some may well gain by a closure.
        return OriginFigures(
            origins, rows, times_s, {}, measure, places, plan.limit_s, depends_on_others=True
        )

    def _draw(self, column: Any, title: str | None, tiles: bool) -> "folium.Map":
        from routing.maps import thematic

        if column not in (None, "duration_s"):
            raise InputError(
                f"Cannot draw {quoted(column)}.",
                "Give duration_s, or none for whom the sites serve.",
            )
        plan, origins, candidates, chosen, existing = subject = self._subject()
        notices = _failure_notices(subject) + self.assumptions
        context = thematic.MapContext.of(origins.points.network_view, title, notices, tiles)
        homes, sites = origins.for_map(), candidates.for_map(chosen)
        places = existing.for_map() if existing else None
        place_noun, counted = (places or sites).noun, (homes.population or homes).noun.many
        if column:
            marks, minutes = thematic.joined_locations(sites, places), plan.allocated_s / 60
            measure = f"Time to the nearest {place_noun.one}, with the new sites"
            return thematic.choropleth(homes, minutes, measure, "minutes", context, marks)

        times = [
            " · ".join(
                f"{time_s / 60:.1f} min {moment}"
                for time_s, moment in ((before_s, "before"), (after_s, "with the new sites"))
                if time_s < math.inf
            )
            for before_s, after_s in zip(plan.before_s, plan.after_s, strict=True)
        ]
        totals, minutes_text = plan.totals(), f"{plan.limit_s / 60:g} min"
        if plan.limit_s < math.inf:
            share = totals["covered"] / totals["population"]
            lead = [f"{counted} within {minutes_text}: ", f"{share:.1%}"]
            missing = f"Not within {minutes_text}"
        else:
            lead = [f"mean time of all {counted} ", f"{totals['mean_s'] / 60:.1f} min"]
            missing = f"Reaches no {place_noun.one}"
        is_served = np.isfinite(plan.after_s) & (plan.after_s <= plan.limit_s)
        captions = {"lead": lead, "missing": missing}
        return thematic.sites_map(
            homes, sites, places, plan.site, is_served, [times], captions, context
        )


def _failure_notices(subject: _Subject) -> list[str]:
    notices = subject.origins.points.failure_notices("Origins")
    notices += subject.candidates.points.failure_notices("Candidates")
    if subject.existing:
        notices += subject.existing.points.failure_notices("Existing places")
    return list(dict.fromkeys(notices))


def _with_nan(times_s: Array) -> Array:
    return np.where(np.isinf(times_s), np.nan, times_s)
