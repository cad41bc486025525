"""What a search explored, in terms of roads, so that a map can replay it step by step.

A *step* is the settling of one state.
"""

import dataclasses
from dataclasses import dataclass, field
from itertools import accumulate

import numpy as np

from routing.errors import InputError
from routing.support.arrays import Array

EXPLORED_STATE = np.dtype(
    [
        ("side", "i1"),  # 0 in the search forward from the origin, 1 backward from the target
        ("leg", "i2"),  # which leg of the route was being searched
        ("opened", "i4"),  # how many states had been settled when this one joined the open list
        ("settled", "i4"),  # how many were settled before this one, or -1 if it never was
        ("g", "f8"),  # the cost so far, in the unit of the route's cost
        ("h", "f8"),  # the heuristic's estimate of the cost that remains
        ("landmark", "i2"),  # the landmark that gives h, or -1
    ]
)
"""A state that a search reached."""

HIERARCHY_STATE = np.dtype(
    [
        *EXPLORED_STATE.descr,
        ("point", "f8", 2),  # its lat and lon
        ("rank", "i4"),  # its rank in the hierarchy
        ("parent", "i4"),  # the row of the lower state that it was reached from, or -1
        ("edge_count", "i4"),  # how many edges the link from there stands for: a shortcut has more
        ("on_path", "?"),  # whether the path that was found goes through it
    ]
)
"""A state that an upward search of a contraction hierarchy reached.

Each leg has an upward search from either end. Its path joins them in one state, or by the core.
"""


@dataclass(frozen=True)
class HierarchyTrace:
    """The upward searches of a contraction hierarchy, in terms of its ranks and shortcuts."""

    states: Array
    """The `HIERARCHY_STATE` records of all legs."""
    leg_costs: list[float]
    """By leg, the cost of the path found, without the ways to and from the road."""
    state_count: int
    """How many states the hierarchy has."""
    core_size: int
    """How many of the highest ranks have a table of the costs between them."""


@dataclass(frozen=True)
class SearchTrace:
    """The stretches of road by which a search reached its states.

    A hierarchy's shortcut gives a stretch for each edge that it stands for.
    """

    stretches: Array
    """The STRETCH records."""
    rows: Array
    """By stretch, the `EXPLORED_STATE` record of the state that it led to."""
    leg_ends: list[int]
    """By leg, how many states had been settled at its end."""
    landmarks: Array = field(default_factory=lambda: np.zeros((0, 2)))
    """The landmarks of an ALT search, as rows of lat, lon."""
    hierarchy: HierarchyTrace | None = None
    """The same search in a hierarchy's own terms, if it used one. Hub labels take this form too."""
    preparation_s: float = 0
    """How long the search's preprocessing took to build."""
    preparation_bytes: int = 0
    """How much memory that preprocessing takes."""
    both_ways: bool = False
    """Whether the search ran from the target too."""
    key_factors: tuple[float, float] = (1, 1)
    """What g and h are multiplied by in f, the key of the open list."""

    @property
    def step_count(self) -> int:
        return self.leg_ends[-1]

    @classmethod
    def joined(cls, traces: list["SearchTrace"]) -> "SearchTrace":
        """The searches of several legs, one after the other."""
        leg_ends = list(accumulate(trace.step_count for trace in traces))
        hierarchies = [trace.hierarchy for trace in traces if trace.hierarchy]
        joined = dataclasses.replace(
            traces[0],
            stretches=np.concatenate([trace.stretches for trace in traces]),
            rows=_joined_rows([trace.rows for trace in traces], leg_ends),
            leg_ends=leg_ends,
        )
        if not joined.hierarchy:
            return joined
        return dataclasses.replace(joined, hierarchy=_joined_hierarchies(hierarchies, leg_ends))


def explored_states(
    states: Array, labels: Array, steps: Array, side: int, per_cost: float
) -> Array:
    """An `EXPLORED_STATE` record for each state that one direction of a search reached.

    Args:
        states: Those states, in the order in which they were reached.
        labels: The search's label of each, with its cost, estimate and parent.
        steps: The STEP records of both directions, one for each state that was settled.
        side: 0 for the forward direction, and 1 for the backward.
        per_cost: The weight of one unit of cost.
    """
    side_steps = np.flatnonzero(steps["side"] == side)
    # By state, which of this direction's steps reached it. Those that it starts in have no parent.
    reached_in = np.searchsorted(steps["reached"][side_steps], np.arange(len(states)), side="right")
    rows = np.zeros(len(states), EXPLORED_STATE)
    rows["side"], rows["settled"], rows["landmark"] = side, -1, -1
    rows["opened"] = np.where(labels["parent"] >= 0, np.append(side_steps + 1, 0)[reached_in], 0)
    rows["settled"][rows_of(states, steps["state"][side_steps])] = side_steps
    rows["g"], rows["h"] = labels["cost"] / per_cost, labels["estimate"] / per_cost
    return rows


def rows_of(states: Array, wanted: Array) -> Array:
    """The index in `states` of each wanted state. All of them must be there."""
    order = np.argsort(states)
    return np.asarray(order[np.searchsorted(states, wanted, sorter=order)])


def _joined_hierarchies(legs: list[HierarchyTrace], leg_ends: list[int]) -> HierarchyTrace:
    states_by_leg = [leg.states for leg in legs]
    states = _joined_rows(states_by_leg, leg_ends)
    first_row_of_leg = np.cumsum([0, *map(len, states_by_leg)])[states["leg"]]
    states["parent"] += np.where(states["parent"] >= 0, first_row_of_leg, 0)
    return dataclasses.replace(legs[0], states=states, leg_costs=[leg.leg_costs[0] for leg in legs])


def _joined_rows(rows_by_leg: list[Array], leg_ends: list[int]) -> Array:
    """The rows of all legs, with steps that count on from one leg to the next."""
    rows = np.concatenate(rows_by_leg)
    rows["leg"] = np.repeat(np.arange(len(leg_ends)), list(map(len, rows_by_leg)))
    earlier_steps = np.array([0, *leg_ends])[rows["leg"]]
    rows["opened"] += earlier_steps
    rows["settled"] += np.where(rows["settled"] >= 0, earlier_steps, 0)
    return rows


def required_trace(trace: SearchTrace | None) -> SearchTrace:
    """A route's trace. Raises an `InputError` if the route was found without one."""
    if trace is None:
        raise InputError("This route has no record of its search.", "Ask for it with trace=True.")
    return trace
