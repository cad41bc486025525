"""The wait for a ferry, for a trip that starts on the quay.

Any other trip waits in its turn from the road onto the ferry. See `topology/turn_delays.py`.
"""

import numpy as np

from routing.network.model import Network
from routing.network.spatial import SAME_POINT_M
from routing.network.topology.turn_delays import DELAY_STEP_S
from routing.profiles.road_flags import FERRY
from routing.support.arrays import Array
from routing.support.jit import helper, kernel, pinned


def boarding_waits_s(network: Network, edges: Array, starts: Array) -> Array:
    """The `boarding_wait_s` for each of some directed edges, from a share of its length."""
    waits_s = np.zeros(len(edges))
    _write_boarding_waits(pinned(network), edges.astype(np.int64), starts, waits_s)
    return waits_s


@kernel
def _write_boarding_waits(network: Network, edges: Array, starts: Array, waits_s: Array) -> None:
    for row in range(len(edges)):
        waits_s[row] = boarding_wait_s(network, edges[row], starts[row])


@helper
def boarding_wait_s(network: Network, edge: int, start: float) -> float:
    """How long a trip waits that starts at this share of a directed edge.

    It is 0 on a road, and in mid-crossing, where one is aboard already. A junction lies in
    mid-crossing if another ferry edge leads to it, and no road.
    """
    edges, turns = network.edges, network.turns
    if not edges.flags[edge >> 1] & FERRY or start * edges.length_m[edge] > SAME_POINT_M:
        return 0.0
    tail, is_aboard = edges.head[edge ^ 1], False
    for state in range(turns.first_state[tail], turns.first_state[tail + 1]):
        edge_in = turns.state_edge[state]
        if not edges.flags[edge_in >> 1] & FERRY:
            is_aboard = False
            break
        is_aboard |= edge_in != edge ^ 1
    wait_s = 0.0 if is_aboard else network.ways.traits[edges.way[edge >> 1]].boarding_s
    return np.rint(wait_s / DELAY_STEP_S) * DELAY_STEP_S  # type: ignore[no-any-return]
