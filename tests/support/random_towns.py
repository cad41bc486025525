"""Random towns with overlapping restrictions, and a router for them that shares no code with ours.

Its search remembers the last few nodes, and it snaps by trying every street.
"""

import heapq
import math
import random
import string
from collections import defaultdict
from typing import NamedTuple

import networkx as nx

from tests.support.drawings import CELL_M, DEGREE_M, Drawing

SIDE, BLOCK_CELLS = 4, 4
BLOCK_M = BLOCK_CELLS * CELL_M
MARKS = string.ascii_lowercase[: SIDE * SIDE]


class Spot(NamedTuple):
    """A point on the street between two nodes."""

    street: str
    fraction: float
    distance_m: float

    def share_until(self, node):
        return self.fraction if node == self.street[0] else 1 - self.fraction


class Trip(NamedTuple):
    cost: float
    origin: Spot
    target: Spot
    moved: tuple


class Town:
    def __init__(self, rng, street_count=21, rule_count=14):
        pairs = [MARKS[i] + MARKS[i + 1] for i in range(len(MARKS)) if (i + 1) % SIDE]
        pairs += [MARKS[i] + MARKS[i + SIDE] for i in range(len(MARKS) - SIDE)]
        kinds = ["", "", "", "oneway=yes", "oneway=-1"]
        self.streets = {pair: rng.choice(kinds) for pair in rng.sample(pairs, street_count)}
        self.exits = defaultdict(list)
        for (a, b), tags in self.streets.items():
            self.exits[a] += [b] * (tags != "oneway=-1")
            self.exits[b] += [a] * (tags != "oneway=yes")
        self.nodes = sorted(self.exits)

        self.rules = []
        while len(self.rules) < rule_count:
            path, length = rng.choice(self.nodes), rng.randint(3, 5)
            while len(path) < length and (on := [n for n in self.exits[path[-1]] if n not in path]):
                path += rng.choice(on)
            if len(path) == length:
                self.rules.append((rng.choice(["no", "no", "only"]), path))

        rows = (
            (" " * (BLOCK_CELLS - 1)).join(MARKS[at : at + SIDE]) for at in range(0, SIDE**2, SIDE)
        )
        turns = [_relation(*rule) for rule in self.rules]
        self.drawing = Drawing(("\n" * BLOCK_CELLS).join(rows), self.streets, turns=turns)

    def is_legal(self, path):
        """Whether the last move of a path is."""
        if len(path) > 2 and path[-1] == path[-3] and len(self.exits[path[-2]]) > 1:
            return False
        if any(kind == "no" and path.endswith(rule) for kind, rule in self.rules):
            return False
        only = [rule for kind, rule in self.rules if kind == "only"]
        for since in (path[start:] for start in range(len(path) - 2)):
            binding = [rule for rule in only if rule.startswith(since[:-1])]
            is_met = any(since[:-1].startswith(rule) for rule in only)
            if binding and not is_met and not any(rule.startswith(since) for rule in binding):
                return False
        return True

    def moves(self, recent):
        return [(recent + n)[-4:] for n in self.exits[recent[-1]] if self.is_legal(recent + n)]

    def costs_from(self, starts, cost_of):
        """By the last few nodes. `starts` pair a cost with those. A move is like "ab"."""
        best, queue = {}, sorted(starts)
        while queue:
            cost, recent = heapq.heappop(queue)
            if recent not in best and cost < math.inf:
                best[recent] = cost
                for onward in self.moves(recent):
                    heapq.heappush(queue, (cost + cost_of(onward[-2:]), onward))
        return best

    def cost_between(self, origin, target, cost_of):
        ways = [
            move for move in (origin.street, origin.street[::-1]) if move[1] in self.exits[move[0]]
        ]
        starts = [(cost_of(move) * origin.share_until(move[1]), move) for move in ways]
        costs = [
            cost_of(move) * ahead
            for move in ways
            if origin.street == target.street
            and (ahead := target.share_until(move[0]) - origin.share_until(move[0])) >= 0
        ]
        for recent, cost in self.costs_from(starts, cost_of).items():
            for move in (onward[-2:] for onward in self.moves(recent)):
                if sorted(move) == sorted(target.street):
                    costs.append(cost + cost_of(move) * target.share_until(move[0]))
        return min((cost for cost in costs if not math.isnan(cost)), default=math.inf)

    def main_streets(self):
        """Those on which one can drive round, or None if that does not single out one network."""
        everywhere = self.costs_from([(0, node) for node in self.nodes], lambda _: 1)
        graph = nx.DiGraph((recent, on) for recent in everywhere for on in self.moves(recent))
        parts = (
            {recent[-2:] for recent in part}
            for part in nx.strongly_connected_components(graph)
            if len(part) > 1
        )
        largest, *others = [*sorted(parts, key=len, reverse=True), set()]
        if not largest or 3 * len(others[0]) > len(largest):
            return None
        return {"".join(sorted(move)) for move in largest}

    def random_point(self, rng):
        """Beside a street, and clear of its ends. In metres south and east of the first node."""
        a, b = map(self._position_m, rng.choice(sorted(self.streets)))
        share = rng.uniform(0.2, 0.8)
        return tuple(
            p + share * (q - p) + rng.uniform(-30, 30) * (p == q) for p, q in zip(a, b, strict=True)
        )

    def lat_lon(self, point_m):
        lat, lon = self.drawing.origin
        return lat - point_m[0] / DEGREE_M, lon + point_m[1] / DEGREE_M / math.cos(
            math.radians(lat)
        )

    def nearest(self, point_m, streets):
        def spot(street):
            a, b = map(self._position_m, street)
            along = sum((x - p) * (q - p) for x, p, q in zip(point_m, a, b, strict=True))
            share = min(1, max(0, along / BLOCK_M**2))
            on_street = [p + share * (q - p) for p, q in zip(a, b, strict=True)]
            return Spot(street, share, math.dist(point_m, on_street))

        return min(map(spot, sorted(streets)), key=lambda found: found.distance_m)

    def trip(self, origin_m, target_m, main, cost_of):
        """By the documented rule: as few ends move as give a route while nothing is closed.

        None if an end would move onto a junction, where this router knows no rule.
        """
        origins, targets = (
            [self.nearest(point_m, streets) for streets in (self.streets, main)]
            for point_m in (origin_m, target_m)
        )
        for moved in ((0, 0), (1, 0), (0, 1), (1, 1)):
            origin, target = origins[moved[0]], targets[moved[1]]
            if {origin.fraction, target.fraction} & {0, 1}:
                return None
            is_one_street = origins[0].street == targets[0].street
            if is_one_street or self.cost_between(origin, target, lambda _: 1) < math.inf:
                break
        return Trip(self.cost_between(origin, target, cost_of), origin, target, moved)

    def _position_m(self, node):
        return tuple(CELL_M * cell for cell in self.drawing.cells[node])


def _relation(kind, path):
    first, *via, last = ("".join(sorted(path[i : i + 2])) for i in range(len(path) - 1))
    return f"{kind}_straight_on {first} {'+'.join(via) or path[1]} {last}"


def towns_with_one_main_network(count):
    towns = (Town(random.Random(seed), 20, 6) for seed in range(1000))
    return [town for town, _ in zip(filter(Town.main_streets, towns), range(count), strict=False)]
