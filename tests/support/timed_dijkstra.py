"""A plain time-dependent Dijkstra, as an oracle. It reads only a router's turns and lengths."""

import heapq
import math
from datetime import timedelta

import pandas as pd

from tests.support.timed_bans import NOON

PERIOD_S = 60


def random_speeds(rng, way_ids):
    """A table in which most ways have a new speed in each of the minutes around `NOON`."""
    minutes = [NOON + timedelta(seconds=PERIOD_S * step) for step in range(-10, 10)]
    rows = [
        (way_id, f"{since:%H:%M}", f"{since + timedelta(seconds=PERIOD_S):%H:%M}", speed_kph)
        for way_id in way_ids
        for since in minutes
        if (speed_kph := rng.randrange(0, 70)) >= 10
    ]
    return pd.DataFrame(rows, columns=["way_id", "from", "until", "speed_kph"])


class TimedRoads:
    """All times are seconds after `NOON`."""

    def __init__(self, router, speeds, bans):
        """`router` has no hours, `speeds` is from `random_speeds`, and `bans` from `timed_grid`."""
        self.network = network = router.network
        self.way_ids = network.ways.first_ids(network.edges.way).repeat(2).tolist()
        self.speeds_mps = {
            (way_id, _after_noon_s(pd.Timestamp(f"{NOON:%F} {since}")) // PERIOD_S): kph / 3.6
            for way_id, since, _, kph in speeds.itertuples(index=False)
        }
        self.bans = {way_id: tuple(map(_after_noon_s, ban)) for way_id, ban in bans.items()}

    def arrivals_s(self, node, departure_s):
        """By node, the earliest arrival for one who does not wait."""
        network, turns = self.network, self.network.turns
        junction, queue = network.junctions.ids.tolist().index(node), []
        for index in range(turns.first_exit[junction], turns.first_exit[junction + 1]):
            edge = turns.exits[index]
            if self._is_open(edge, departure_s, departure_s + 1e-9):
                queue.append((self._drive(edge, departure_s), turns.exit_state[index], edge))
        heapq.heapify(queue)
        arrivals_s, settled = {node: departure_s}, set()
        while queue:
            now_s, state, edge = heapq.heappop(queue)
            if state in settled:
                continue
            settled.add(state)
            arrivals_s.setdefault(int(network.junctions.ids[network.edges.head[edge]]), now_s)
            for arc in range(turns.first_arc[state], turns.first_arc[state + 1]):
                onward = turns.arc_edge[arc]
                later_s = self._drive(onward, now_s + float(turns.arc_delay_s[arc]))
                if self._is_open(onward, now_s, later_s):
                    heapq.heappush(queue, (later_s, turns.arc_head[arc], onward))
        return arrivals_s

    def _is_open(self, edge, from_s, until_s):
        since_s, end_s = self.bans.get(self.way_ids[edge], (math.inf, math.inf))
        return until_s <= since_s or from_s >= end_s

    def _drive(self, edge, now_s):
        left_m = self.network.edges.length_m[edge]
        usual_mps = left_m / self.network.edges.duration_s[edge]
        while True:
            period = now_s // PERIOD_S
            speed_mps = self.speeds_mps.get((self.way_ids[edge], period), usual_mps)
            left_s = (period + 1) * PERIOD_S - now_s
            if left_m <= speed_mps * left_s:
                return now_s + left_m / speed_mps
            left_m, now_s = left_m - speed_mps * left_s, (period + 1) * PERIOD_S


def _after_noon_s(moment):
    return (moment - NOON).total_seconds()
