"""Resolve turns into the search graph, so that no algorithm needs to know of them."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from routing.arrays import Array, group_offsets, offsets, owners, take_rows
from routing.build.roads import Roads
from routing.build.zones import with_way_out
from routing.errors import InputError
from routing.network.model import Controls, Turns
from routing.network.shapes import departure_bearings_deg
from routing.osm.profiles import Profile
from routing.osm.rules import CLOSED, OPEN
from routing.search.graph import NONE

EdgePath = tuple[int, ...]
"""Directed edges in the order of travel."""

MAX_ROADS_AT_JUNCTION = 100  # turns grow with the square of this
_DELAY_GRAIN_S = 1 / 8  # exact both in binary and in milliseconds


class Restrictions(NamedTuple):
    """By the edges just travelled: those that may not follow, and the only ones that may."""

    banned: dict[EdgePath, set[int]]
    allowed: dict[EdgePath, set[int]]

    @classmethod
    def of(cls, controls: Controls) -> "Restrictions":
        restrictions, edges = cls({}, {}), controls.path_edges.tolist()
        rows = zip(
            pairwise(controls.first_edge.tolist()), controls.is_allowed.tolist(), strict=True
        )
        for (start, end), is_allowed in rows:
            table = restrictions.allowed if is_allowed else restrictions.banned
            table.setdefault(tuple(edges[start : end - 1]), set()).add(edges[end - 1])
        return restrictions

    def with_junctions(self, gate_level: Array, has_signal: Array) -> Controls:
        rows = [
            ((*history, edge), table is self.allowed)
            for table in self
            for history, edges in table.items()
            for edge in sorted(edges)
        ]
        first = offsets(np.array([len(path) for path, _ in rows], int)).astype(np.int32)
        edges = np.array([edge for path, _ in rows for edge in path], np.int32)
        return Controls(
            gate_level, has_signal, first, edges, np.array([own for _, own in rows], bool)
        )

    def histories(self) -> list[EdgePath]:
        """Every beginning of a restricted sequence. A search must tell these apart."""
        paths = self.banned.keys() | self.allowed.keys()
        return sorted({path[:length] for path in paths for length in range(1, len(path) + 1)})


@dataclass(frozen=True)
class _Rules:
    profile: Profile
    gate_level: Array
    """By junction, like `has_signal`."""
    has_signal: Array
    restrictions: Restrictions


class _Arcs(NamedTuple):
    """Every exit from every state, permitted or not."""

    first: Array
    state: Array
    entry: Array
    """The directed edge that the state came by, or NONE at a plain junction."""
    junction: Array
    edge: Array
    head: Array


def build_turns(roads: Roads, controls: Controls, profile: Profile | None) -> Turns:
    """With no profile, every junction is plain."""
    rules = profile and _Rules(
        profile, controls.gate_level, controls.has_signal, Restrictions.of(controls)
    )
    junction_count = len(roads.junctions.ids)
    open_edges = np.flatnonzero(roads.edges.is_open).astype(np.int32)
    tails = roads.edges.tail[open_edges]
    exits = open_edges[np.argsort(tails, kind="stable")]
    first_exit = group_offsets(tails, junction_count)

    is_plain, histories = np.ones(junction_count, bool), []
    if rules:
        histories = rules.restrictions.histories()
        is_plain = _plain_junctions(roads, rules, histories)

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
    entry_state = first_state[roads.edges.head]
    entry_state[arriving] = states_of_entries[: len(arriving)]

    first_arc, exit_rows = take_rows(first_exit, state_junction)
    state, edge = owners(first_arc), exits[exit_rows]
    del exit_rows
    arcs = _Arcs(
        first_arc, state, state_entry[state], state_junction[state], edge, entry_state[edge]
    )
    penalties, delay_s = np.zeros(len(edge), np.int8), np.zeros(len(edge), np.float32)
    kept = np.ones(len(edge), bool)
    if rules:
        history_states = {path: int(entry_state[path[0]]) for path in histories}
        history_states.update(zip(copies, states_of_entries[len(arriving) :].tolist(), strict=True))
        kept, penalties = _access(arcs, roads.edges.level, rules.gate_level)
        _restrict(arcs, kept, rules, history_states)
        delay_s = _delays_s(roads, arcs, rules)

    turns = Turns(
        first_state, first_exit, is_plain, exits, entry_state[exits], entry_state,
        group_offsets(state[kept], len(order)), arcs.head[kept], edge[kept], delay_s[kept],
        penalties[kept],
    )  # fmt: skip
    if rules is None:
        return turns
    del arcs, state, edge
    return with_way_out(turns, np.append(roads.edges.level, np.int8(OPEN))[state_entry])


def _plain_junctions(roads: Roads, rules: _Rules, histories: list[EdgePath]) -> Array:
    head = roads.edges.head
    is_plain = (rules.gate_level == OPEN) & ~rules.has_signal & (not rules.profile.is_vehicle)
    restricted = np.flatnonzero(roads.edges.level > OPEN)
    is_plain[head[restricted]] = is_plain[head[restricted ^ 1]] = False
    is_plain[head[[path[-1] for path in histories]]] = False

    crowded = np.flatnonzero(~is_plain & (np.bincount(head) > MAX_ROADS_AT_JUNCTION))
    if len(crowded):
        raise InputError(
            f"More than {MAX_ROADS_AT_JUNCTION} roads meet at node "
            f"{roads.junctions.ids[crowded[0]]}. Correct the data."
        )
    return is_plain  # type: ignore[no-any-return]


def _access(arcs: _Arcs, levels: Array, gate_level: Array) -> tuple[Array, Array]:
    """Which arcs barriers and the ban on U-turns leave, and how many levels each steps down."""
    is_plain, is_u_turn = arcs.entry == NONE, arcs.edge == arcs.entry ^ 1
    level_out = levels[arcs.edge]
    level_in = np.where(is_plain, level_out, levels[arcs.entry])
    gate = np.where(is_u_turn, np.int8(OPEN), gate_level[arcs.junction])
    goes_on = ~is_u_turn & (np.maximum(level_out, gate) <= level_in)
    is_dead_end = np.bincount(arcs.state[goes_on], minlength=len(arcs.first)) == 0
    kept = (gate != CLOSED) & (~is_u_turn | is_dead_end[arcs.state])
    return kept, np.maximum(np.maximum(level_in, gate) - level_out, 0)


def _restrict(arcs: _Arcs, kept: Array, rules: _Rules, states: dict[EdgePath, int]) -> None:
    """Drop banned turns, and lead each arc to the state of the longest history that it extends."""
    banned, allowed = rules.restrictions
    for history, state in states.items():
        suffixes = [history[start:] for start in range(len(history))]
        for arc in range(arcs.first[state], arcs.first[state + 1]):
            edge = int(arcs.edge[arc])
            if edge == history[-1] ^ 1 and any(edge in allowed.get(path, ()) for path in suffixes):
                kept[arc] = True  # only_u_turn
            for path in reversed(suffixes):
                if edge in banned.get(path, ()) or edge not in allowed.get(path, (edge,)):
                    kept[arc] = False
                arcs.head[arc] = states.get((*path, edge), arcs.head[arc])


def _delays_s(roads: Roads, arcs: _Arcs, rules: _Rules) -> Array:
    profile = rules.profile
    bearings = np.radians(departure_bearings_deg(roads.shapes)).astype(np.float32)
    # 0 straight on, a half at a right angle, 1 going back.
    sharpness = (1 + np.cos(bearings[arcs.edge] - bearings[arcs.entry ^ 1])) / 2
    has_choice = (np.bincount(roads.edges.head) > 2)[arcs.junction]
    delay_s = sharpness * has_choice * np.float32(profile.turn_delay_s)
    delay_s[arcs.edge == arcs.entry ^ 1] = profile.u_turn_delay_s
    delay_s[rules.has_signal[arcs.junction]] += profile.signal_delay_s
    delay_s[arcs.entry == NONE] = 0
    return np.rint(delay_s / _DELAY_GRAIN_S) * np.float32(_DELAY_GRAIN_S)  # type: ignore[no-any-return]
