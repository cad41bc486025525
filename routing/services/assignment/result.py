"""The result of `Router.assign`."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from routing.services.assignment.warm_start import UsedPaths
from routing.services.edge_table_maps import edge_table_map
from routing.services.flows.result import Flows

if TYPE_CHECKING:
    import folium


class AssignedPaths:
    """What an assignment keeps beside its figures. Pickling leaves it behind, as it is large."""

    def __init__(self, paths: UsedPaths, make_router: Callable[[], Any]) -> None:
        self.paths, self._make_router = paths, make_router

    @staticmethod
    def of(assignment: "Assignment") -> "AssignedPaths":
        solution: AssignedPaths = assignment._details.extra("solution")
        return solution

    @cached_property
    def router(self) -> Any:
        return self._make_router()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()


class Assignment(Flows):
    """`Router.edges` at equilibrium. See `Router.assign`."""

    @property
    def gap(self) -> float:
        """The relative gap that was reached."""
        return float(self.convergence["gap"].iloc[-1])

    @property
    def converged(self) -> bool:
        """Whether the gap is as small as was asked. If not, a notice says so too."""
        return bool(self._details.extra("converged"))

    @property
    def iterations(self) -> int:
        """How many iterations were made."""
        return len(self.convergence)

    @property
    def convergence(self) -> pd.DataFrame:
        """By iteration, the `gap` and the `total_cost` of all trips."""
        return self._details.extra("convergence").copy()

    @property
    def totals(self) -> dict[str, float]:
        """Sums over all trips that have a route. A figure whose unit is unknown is NaN.

        They are `demand`; `vehicle_hours`, with turns; `delay_hours`, which congestion adds on the
        same routes; `vehicle_km`; `cost`; and Beckmann's `objective`, which equilibrium minimises.
        """
        return dict(self._details.extra("totals"))

    @property
    def router(self) -> Any:
        """A `Router` on the congested speeds and costs, with the same closures.

        Those speeds hold at all times, in place of any speeds by the hour.
        """
        return AssignedPaths.of(self).router

    def _draw(self, column: Any, title: str | None, tiles: bool) -> "folium.Map":
        context, usual_title = self._map_context(title, tiles), "Traffic at equilibrium"
        if not self._details.extras.get("converged", True):
            usual_title = "Traffic short of equilibrium"
        if column not in (None, "flow", "saturation") or "saturation" not in self.columns:
            column = "flow" if column is None else column
            return edge_table_map(self, column, usual_title, context, self._unit)
        return edge_table_map(
            self, "flow", usual_title, context, self._unit, by_saturation=True, lead=self._lead()
        )

    def _lead(self) -> tuple[str, str] | None:
        """The headline of the map, which is about all trips even if the table has been filtered."""
        from routing.maps.legends import format_figure

        if "totals" not in self._details.extras:
            return None
        hours = self.totals["vehicle_hours"]
        words, total = (
            ("vehicle-hours", hours) if math.isfinite(hours) else ("cost", self.totals["cost"])
        )
        return f"gap {self.gap:.1g} · {words} ", format_figure(total)
