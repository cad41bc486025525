"""Random towns with overlapping restrictions, and a router for them that shares no code with ours.

A town is a square grid of nodes, each named by a letter. A path is a string of such letters.
A street is its two nodes in alphabetical order, and a move is the two in the order of travel.
The router is Dijkstra's algorithm, whose state is the last four nodes passed: enough to check the
longest restriction. It snaps a point by trying every street.
"""

import heapq
import math
import random
import string
from collections import defaultdict
from itertools import islice, pairwise
from typing import NamedTuple

import networkx as nx

from tests.support.drawings import CELL_M, DEGREE_M, Drawing

NODES_PER_SIDE = 4
BLOCK_CELLS = 4  # the distance between neighbouring nodes, in characters of the drawing
BLOCK_M = BLOCK_CELLS * CELL_M
_LETTERS = string.ascii_lowercase[: NODES_PER_SIDE**2]
_ROWS = [
    _LETTERS[start : start + NODES_PER_SIDE] for start in range(0, len(_LETTERS), NODES_PER_SIDE)
]


class StreetPoint(NamedTuple):
    """The point on a street to which a location is snapped."""

    street: str
    fraction: float
    """How far along the street it is, from 0 at the first node to 1 at the second."""
    distance_m: float
    """How far it is from the location."""

    def share_until(self, node):
        """The share of the street that lies between this point and one of its two nodes."""
        return self.fraction if node == self.street[0] else 1 - self.fraction


class ExpectedTrip(NamedTuple):
    """What a route between two locations should cost, and where it should start and end."""

    cost: float
    origin: StreetPoint
    target: StreetPoint
    moved: tuple
    """For the origin and the target, 1 if it was moved to the main network, and otherwise 0."""


class Town:
    """A grid with some streets missing, some one-way, and random turn restrictions.

    Attributes:
        streets: By street, its OSM tags.
        exits: By node, the nodes to which one may drive from it.
        nodes: The nodes that have a street.
        rules: The restrictions, each a pair of "no" or "only" and a path of three to five nodes.
        drawing: The same town as a `Drawing`, from which to build the router under test.
    """

    def __init__(self, rng, street_count=21, rule_count=14):
        pairs = [a + b for row in _ROWS for a, b in pairwise(row)]
        pairs += [a + b for rows in pairwise(_ROWS) for a, b in zip(*rows, strict=True)]
        tag_choices = ["", "", "", "oneway=yes", "oneway=-1"]
        self.streets = {pair: rng.choice(tag_choices) for pair in rng.sample(pairs, street_count)}
        self.exits = defaultdict(list)
        for (a, b), tags in self.streets.items():
            self.exits[a] += [] if tags == "oneway=-1" else [b]
            self.exits[b] += [] if tags == "oneway=yes" else [a]
        self.nodes = sorted(self.exits)

        self.rules = []
        while len(self.rules) < rule_count:
            if path := self._random_path(rng):
                self.rules.append((rng.choice(["no", "no", "only"]), path))

        lines = ((" " * (BLOCK_CELLS - 1)).join(row) for row in _ROWS)
        turns = [_restriction_text(*rule) for rule in self.rules]
        self.drawing = Drawing(("\n" * BLOCK_CELLS).join(lines), self.streets, turns=turns)

    def is_legal(self, path):
        """Whether the last move of a path is allowed after the moves before it."""
        is_u_turn = len(path) > 2 and path[-1] == path[-3]
        if is_u_turn and len(self.exits[path[-2]]) > 1:
            return False
        if any(kind == "no" and path.endswith(rule) for kind, rule in self.rules):
            return False
        # Whoever has begun the path of an "only" rule must follow one such rule to its end.
        only_rules = [rule for kind, rule in self.rules if kind == "only"]
        for suffix in (path[start:] for start in range(len(path) - 2)):
            has_begun = any(rule.startswith(suffix[:-1]) for rule in only_rules)
            has_finished = any(suffix[:-1].startswith(rule) for rule in only_rules)
            still_follows = any(rule.startswith(suffix) for rule in only_rules)
            if has_begun and not has_finished and not still_follows:
                return False
        return True

    def moves(self, state):
        """The states that one legal move leads to. A state is the last four nodes, or fewer."""
        paths = (state + node for node in self.exits[state[-1]])
        return [path[-4:] for path in paths if self.is_legal(path)]

    def costs_from(self, starts, cost_of):
        """The least cost of each state that can be reached.

        `starts` holds pairs of a cost and a state. `cost_of` gives the cost of a move such as "ab".
        """
        costs, queue = {}, sorted(starts)
        while queue:
            cost, state = heapq.heappop(queue)
            if state not in costs and cost < math.inf:
                costs[state] = cost
                for next_state in self.moves(state):
                    heapq.heappush(queue, (cost + cost_of(next_state[-2:]), next_state))
        return costs

    def cost_between(self, origin, target, cost_of):
        """The least cost from one `StreetPoint` to another, or infinity if there is no route."""
        first_moves = [
            move for move in (origin.street, origin.street[::-1]) if move[1] in self.exits[move[0]]
        ]
        costs = []
        if origin.street == target.street:
            for move in first_moves:
                share_ahead = target.share_until(move[0]) - origin.share_until(move[0])
                if share_ahead >= 0:
                    costs.append(cost_of(move) * share_ahead)
        starts = [(cost_of(move) * origin.share_until(move[1]), move) for move in first_moves]
        for state, cost in self.costs_from(starts, cost_of).items():
            for move in (next_state[-2:] for next_state in self.moves(state)):
                if sorted(move) == sorted(target.street):
                    costs.append(cost + cost_of(move) * target.share_until(move[0]))
        # A share of 0 of a closed street, whose cost is infinite, gives NaN.
        return min((cost for cost in costs if not math.isnan(cost)), default=math.inf)

    def main_streets(self):
        """The streets of the largest strongly connected component.

        Returns None unless that component has at least three times the moves of any other.
        """
        states = self.costs_from([(0, node) for node in self.nodes], lambda _: 1)
        graph = nx.DiGraph(
            (state, next_state) for state in states for next_state in self.moves(state)
        )
        moves_by_component = (
            {state[-2:] for state in component}
            for component in nx.strongly_connected_components(graph)
            if len(component) > 1
        )
        largest, *others = [*sorted(moves_by_component, key=len, reverse=True), set()]
        if not largest or 3 * len(others[0]) > len(largest):
            return None
        return {"".join(sorted(move)) for move in largest}

    def random_point(self, rng):
        """A point beside a street and clear of its ends, in metres south and east of node "a"."""
        start_m, end_m = map(self._position_m, rng.choice(sorted(self.streets)))
        share = rng.uniform(0.2, 0.8)
        point_m = []
        for start, end in zip(start_m, end_m, strict=True):
            sideways_m = rng.uniform(-30, 30)
            point_m.append(start + (sideways_m if start == end else share * (end - start)))
        return tuple(point_m)

    def lat_lon(self, point_m):
        """The lat, lon of a point that is given in metres south and east of node "a"."""
        (lat, lon), (south_m, east_m) = self.drawing.origin, point_m
        return lat - south_m / DEGREE_M, lon + east_m / DEGREE_M / math.cos(math.radians(lat))

    def nearest(self, point_m, streets):
        """The nearest `StreetPoint` on any of the streets."""

        def project(street):
            a, b = map(self._position_m, street)
            dot_product = sum((x - p) * (q - p) for x, p, q in zip(point_m, a, b, strict=True))
            share = min(1, max(0, dot_product / BLOCK_M**2))
            on_street = [p + share * (q - p) for p, q in zip(a, b, strict=True)]
            return StreetPoint(street, share, math.dist(point_m, on_street))

        return min(map(project, sorted(streets)), key=lambda point: point.distance_m)

    def trip(self, origin_m, target_m, main_streets, cost_of):
        """The `ExpectedTrip` between two points, by the manual's rule for trip ends.

        As few ends move to the main network as are needed for a route while nothing is closed.
        Returns None if an end would lie on a junction, for which this router knows no rule.
        """
        # Each list holds the nearest point on any street, and then that on the main network.
        origins, targets = (
            [self.nearest(point_m, streets) for streets in (self.streets, main_streets)]
            for point_m in (origin_m, target_m)
        )
        for moved in ((0, 0), (1, 0), (0, 1), (1, 1)):
            origin, target = origins[moved[0]], targets[moved[1]]
            if {origin.fraction, target.fraction} & {0, 1}:
                return None
            is_one_street = origins[0].street == targets[0].street
            if is_one_street or self.cost_between(origin, target, lambda _: 1) < math.inf:
                break
        return ExpectedTrip(self.cost_between(origin, target, cost_of), origin, target, moved)

    def _random_path(self, rng):
        """A path of three to five different nodes, or None if the walk gets stuck."""
        path, length = rng.choice(self.nodes), rng.randint(3, 5)
        while len(path) < length:
            unvisited = [node for node in self.exits[path[-1]] if node not in path]
            if not unvisited:
                return None
            path += rng.choice(unvisited)
        return path

    def _position_m(self, node):
        return tuple(CELL_M * cell for cell in self.drawing.cells[node])


def towns_with_one_main_network(count):
    """The first `count` random towns that have `main_streets`. They are the same in every run."""
    towns = (Town(random.Random(seed), 20, 6) for seed in range(1000))
    return list(islice(filter(Town.main_streets, towns), count))


def _restriction_text(kind, path):
    """A rule in the form that `Drawing.turns` takes."""
    first, *via, last = ("".join(sorted(move)) for move in pairwise(path))
    return f"{kind}_straight_on {first} {'+'.join(via) or path[1]} {last}"
