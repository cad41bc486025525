"""What a search explored, in terms of roads."""

import dataclasses
from dataclasses import dataclass, field
from itertools import accumulate

import numpy as np

from routing.support.arrays import Array

EXPLORED = np.dtype(
    [
        ("side", "i1"),  # 0 searches forward from the origin, 1 backward from the target
        ("leg", "i2"),
        ("opened", "i4"),  # how many states had been settled when this one joined the open list
        ("settled", "i4"),  # how many before this one, or -1 if it never was
        ("g", "f8"),  # in units of the route's cost, like h
        ("h", "f8"),
        ("landmark", "i2"),  # the one that gives h, or -1
    ]
)

CLIMBED = np.dtype(
    [
        *EXPLORED.descr,
        ("point", "f8", 2),  # lat, lon
        ("rank", "i4"),
        ("parent", "i4"),  # the row of the lower state that it was reached from, or -1
        ("edge_count", "i4"),  # behind the link from there. More than one make a shortcut.
        ("on_path", "?"),
    ]
)
"""A state of a hierarchy. Each leg's path has a highest on each side, and the core joins those."""


@dataclass(frozen=True)
class Climb:
    """A search of a hierarchy, in its own terms."""

    states: Array
    """CLIMBED records."""
    leg_costs: list[float]
    """Of the paths found, which leave out the ways to and from the road."""
    state_count: int
    core_size: int
    """How many of the highest ranks have a table of the costs between them."""


@dataclass(frozen=True)
class Trace:
    """A row for each stretch of road that led the search to a state.

    A hierarchy's shortcut gives a row for each edge that it stands for.
    """

    stretches: Array
    rows: Array
    leg_ends: list[int]
    """How many states had been settled at the end of each leg."""
    landmarks: Array = field(default_factory=lambda: np.zeros((0, 2)))
    """Rows of lat, lon."""
    climb: Climb | None = None
    preparation_s: float = 0
    """What the search's preprocessing took to build."""
    preparation_bytes: int = 0

    @property
    def step_count(self) -> int:
        return self.leg_ends[-1]

    @classmethod
    def joined(cls, traces: list["Trace"]) -> "Trace":
        """The searches of several legs, one after the other."""
        leg_ends = list(accumulate(trace.step_count for trace in traces))
        if climb := traces[0].climb:
            climbs = [trace.climb for trace in traces if trace.climb]
            parts, costs = [own.states for own in climbs], [own.leg_costs[0] for own in climbs]
            states = _in_turn(parts, leg_ends)
            first_rows = np.cumsum([0, *map(len, parts)])[states["leg"]]
            states["parent"] += first_rows * (states["parent"] >= 0)
            climb = dataclasses.replace(climb, states=states, leg_costs=costs)
        return dataclasses.replace(
            traces[0],
            stretches=np.concatenate([trace.stretches for trace in traces]),
            rows=_in_turn([trace.rows for trace in traces], leg_ends),
            leg_ends=leg_ends,
            climb=climb,
        )


def explored(states: Array, labels: Array, steps: Array, side: int, per_cost: float) -> Array:
    """An EXPLORED row for each of the states of one side, given in the order reached.

    `labels` are theirs, and `steps` are the `search.workspace.STEP` records of both sides.
    """
    own = np.flatnonzero(steps["side"] == side)
    by_step = np.searchsorted(steps["reached"][own], np.arange(len(states)), side="right")
    rows = np.zeros(len(states), EXPLORED)
    rows["side"], rows["settled"], rows["landmark"] = side, -1, -1
    rows["opened"] = np.append(own + 1, 0)[by_step] * (labels["parent"] >= 0)
    rows["settled"][rows_of(states, steps["state"][own])] = own
    rows["g"], rows["h"] = labels["cost"] / per_cost, labels["estimate"] / per_cost
    return rows


def rows_of(states: Array, wanted: Array) -> Array:
    """Where each of the wanted states is among these."""
    order = np.argsort(states)
    return np.asarray(order[np.searchsorted(states, wanted, sorter=order)])


def _in_turn(rows_by_leg: list[Array], leg_ends: list[int]) -> Array:
    """The rows of all legs, with steps that count on from one leg to the next."""
    rows = np.concatenate(rows_by_leg)
    rows["leg"] = np.repeat(np.arange(len(leg_ends)), list(map(len, rows_by_leg)))
    earlier_steps = np.array([0, *leg_ends])[rows["leg"]]
    rows["opened"] += earlier_steps
    rows["settled"] += earlier_steps * (rows["settled"] >= 0)
    return rows
