"""Resolve turns into the search graph, so that no algorithm needs to know of them."""

from collections import defaultdict
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from routing.errors import InputError
from routing.network.model import Controls, Edges, Turns
from routing.network.topology.roads import Roads
from routing.network.topology.turn_delays import Corners, crosses_the_median, delays_s
from routing.network.topology.zones import with_way_out
from routing.profiles.access import CLOSED, OPEN
from routing.profiles.profile import Profile
from routing.profiles.way_rules import FERRY
from routing.search.graph import NONE
from routing.support.arrays import Array, group_offsets, offsets, owners, require_narrow, take_rows

EdgePath = tuple[int, ...]
"""Directed edges in the order of travel."""

MAX_ROADS_AT_JUNCTION = 100  # turns grow with the square of this


class When(NamedTuple):
    """When some restrictions hold. The fields are those of `Controls`."""

    timed_rule: int
    level: int


ALWAYS = When(NONE, CLOSED)


class Restrictions(NamedTuple):
    """By the edges just travelled: those that may not follow, and the only ones that may."""

    banned: dict[EdgePath, set[int]]
    allowed: dict[EdgePath, set[int]]

    def bans(self, history: EdgePath, edge: int) -> bool:
        suffixes = (history[start:] for start in range(len(history)))
        return any(
            edge in self.banned.get(path, ()) or edge not in self.allowed.get(path, (edge,))
            for path in suffixes
        )


def with_restrictions(controls: Controls, by_time: dict[When, Restrictions]) -> Controls:
    paths, facts = [], []
    for when, restrictions in by_time.items():
        for table in restrictions:
            own = [(*history, edge) for history, edges in table.items() for edge in sorted(edges)]
            paths += own
            facts += [(table is restrictions.allowed, *when)] * len(own)
    is_allowed, timed_rule, level = np.array(facts, np.int32).reshape(-1, 3).T
    return controls._replace(
        first_edge=offsets(np.array([len(path) for path in paths], int)).astype(np.int32),
        path_edges=np.array([edge for path in paths for edge in path], np.int32),
        is_allowed=is_allowed > 0,
        timed_rule=timed_rule,
        level=level.astype(np.int8),
    )


def _restrictions_of(controls: Controls) -> dict[When, Restrictions]:
    by_time, edges = {ALWAYS: Restrictions({}, {})}, controls.path_edges.tolist()
    columns = (own.tolist() for own in (controls.is_allowed, controls.timed_rule, controls.level))
    for (start, end), is_allowed, *when in zip(
        pairwise(controls.first_edge.tolist()), *columns, strict=True
    ):
        own = by_time.setdefault(When(*when), Restrictions({}, {}))
        table = own.allowed if is_allowed else own.banned
        table.setdefault(tuple(edges[start : end - 1]), set()).add(edges[end - 1])
    return by_time


def _histories(by_time: dict[When, Restrictions]) -> list[EdgePath]:
    """Every beginning of a restricted sequence. A search must tell these apart."""
    paths = {path for own in by_time.values() for table in own for path in table}
    return sorted({path[:length] for path in paths for length in range(1, len(path) + 1)})


class _Arcs(NamedTuple):
    """Every exit from every state, permitted or not."""

    first: Array
    state: Array
    entry: Array
    """The directed edge that the state came by, or NONE at a plain junction."""
    junction: Array
    edge: Array
    head: Array


def build_turns(roads: Roads, controls: Controls, levels: Array, profile: Profile | None) -> Turns:
    """`levels` are by directed edge, with the pockets. With no profile, every junction is plain."""
    junction_count = len(roads.junctions.ids)
    open_edges = np.flatnonzero(roads.edges.is_open).astype(np.int32)
    tails = roads.edges.tail[open_edges]
    exits = open_edges[np.argsort(tails, kind="stable")]
    first_exit = group_offsets(tails, junction_count)

    restrictions = _restrictions_of(controls)
    is_plain, histories = np.ones(junction_count, bool), _histories(restrictions)
    if profile:
        is_plain = _plain_junctions(roads.edges, controls, levels, profile, histories)
        _require_few_roads(roads, is_plain)

    # A state for each plain junction, for each edge into another, and for each longer history.
    plain = np.flatnonzero(is_plain).astype(np.int32)
    arriving = open_edges[~is_plain[roads.edges.head[open_edges]]]
    copies = [path for path in histories if len(path) > 1]
    entries = np.concatenate([arriving, np.array([path[-1] for path in copies], np.int32)])
    state_junction = np.concatenate([plain, roads.edges.head[entries]])
    order = np.argsort(state_junction, kind="stable")
    state_junction = state_junction[order]
    state_entry = np.concatenate([np.full(len(plain), NONE, np.int32), entries])[order]
    first_state = group_offsets(state_junction, junction_count)
    states_of_entries = np.argsort(order)[len(plain) :]
    state_count = len(order)
    entry_state = first_state[roads.edges.head]
    entry_state[arriving] = states_of_entries[: len(arriving)]

    first_arc, exit_rows = take_rows(first_exit, state_junction)
    state, edge = owners(first_arc), exits[exit_rows]
    require_narrow(len(edge))
    first_arc = first_arc.astype(np.int32)
    del exit_rows, open_edges, tails, plain, entries, order
    arcs = _Arcs(
        first_arc, state, state_entry[state], state_junction[state], edge, entry_state[edge]
    )
    kept, delay_s, timed = np.ones(len(edge), bool), np.zeros(len(edge), np.float32), []
    if profile:
        history_states = {path: int(entry_state[path[0]]) for path in histories}
        history_states.update(zip(copies, states_of_entries[len(arriving) :].tolist(), strict=True))
        corners = Corners.of(roads, arcs.entry, arcs.junction, edge)
        if profile.has_motor:
            kept = ~crosses_the_median(roads, corners)
        kept = _passable(arcs, kept, roads.edges, levels, controls)
        timed = _restrict(arcs, kept, roads.edges, restrictions, history_states)
        delay_s = delays_s(roads, corners, profile, controls.has_signal)
        del corners

    timed_arcs, timed_rule, timed_level = np.array(timed, np.int32).reshape(-1, 3).T
    turns = Turns(
        first_state, first_exit, is_plain, exits, entry_state[exits], entry_state,
        group_offsets(state[kept], state_count), state_entry, np.zeros(state_count, bool),
        arcs.head[kept], edge[kept], delay_s[kept],
        np.cumsum(kept, dtype=np.int32)[timed_arcs] - 1, timed_rule, timed_level.astype(np.int8),
    )  # fmt: skip
    if profile is None:
        return turns
    del arcs, state, edge
    return with_way_out(turns, np.append(levels, np.int8(OPEN))[state_entry])


def _plain_junctions(
    edges: Edges, controls: Controls, levels: Array, profile: Profile, histories: list[EdgePath]
) -> Array:
    is_plain = (controls.gate_level == OPEN) & (controls.gate_rule == NONE) & ~controls.has_signal
    is_plain &= not profile.is_vehicle
    special = np.flatnonzero(
        ((levels > OPEN) | (edges.flags & FERRY > 0).repeat(2)) & edges.is_open
    )
    is_plain[edges.head[special]] = is_plain[edges.head[special ^ 1]] = False
    is_plain[edges.head[[path[-1] for path in histories]]] = False
    return is_plain  # type: ignore[no-any-return]


def _require_few_roads(roads: Roads, is_plain: Array) -> None:
    crowded = np.flatnonzero(~is_plain & (np.bincount(roads.edges.head) > MAX_ROADS_AT_JUNCTION))
    if len(crowded):
        raise InputError(
            f"More than {MAX_ROADS_AT_JUNCTION} roads meet at node "
            f"{roads.junctions.ids[crowded[0]]}. Correct the data."
        )


def _passable(arcs: _Arcs, kept: Array, edges: Edges, levels: Array, controls: Controls) -> Array:
    """Which of the kept arcs barriers and the ban on U-turns leave."""
    is_u_turn = arcs.edge == arcs.entry ^ 1
    # Whoever is on a road that is only sometimes allowed has found it open.
    level_in = np.where(levels == CLOSED, np.int8(OPEN), levels)[arcs.entry]
    goes_on = np.maximum(levels[arcs.edge], controls.gate_level[arcs.junction]) <= level_in
    goes_on &= kept & ~is_u_turn & (edges.is_pushed[arcs.edge] <= edges.is_pushed[arcs.entry])
    is_dead_end = np.bincount(arcs.state[goes_on], minlength=len(arcs.first)) == 0
    is_walled = (controls.gate_level == CLOSED) & (controls.gate_rule == NONE)
    goes_through = kept & ~is_walled[arcs.junction]
    return np.asarray(np.where(is_u_turn, is_dead_end[arcs.state], goes_through))


def _restrict(
    arcs: _Arcs,
    kept: Array,
    edges: Edges,
    by_time: dict[When, Restrictions],
    states: dict[EdgePath, int],
) -> list[tuple[int, int, int]]:
    """Drop banned turns, and lead each arc to the state of the longest history that it extends.

    Returns the arcs that are banned only at times, with when.
    """
    times_by_last_edge = defaultdict(set)
    for when, restrictions in by_time.items():
        for path in chain(*restrictions):
            times_by_last_edge[path[-1]].add(when)
    timed = []
    for history, state in states.items():
        suffixes = [history[start:] for start in range(len(history))]
        times = sorted(times_by_last_edge[history[-1]])
        only = [by_time[when].allowed.get(path, ()) for when in times for path in suffixes]
        for arc in range(arcs.first[state], arcs.first[state + 1]):
            edge = int(arcs.edge[arc])
            if edge == history[-1] ^ 1 and any(edge in own for own in only):
                kept[arc] = True  # only_u_turn
            # Whoever gets off to push is a walker.
            bans = [
                when
                for when in times
                if by_time[when].bans(history, edge) and not edges.is_pushed[edge]
            ]
            kept[arc] &= ALWAYS not in bans
            timed += [(arc, *when) for when in bans if kept[arc]]
            for path in reversed(suffixes):
                arcs.head[arc] = states.get((*path, edge), arcs.head[arc])
    return timed
