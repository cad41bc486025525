"""Random grids with overlapping restrictions, against a search that remembers its last nodes."""

import heapq
import random
import string
from collections import defaultdict

import pytest

from routing import Node, NoRouteError
from tests.drawn import CELL_M, EXACT, Drawing

SIDE = 4
MARKS = string.ascii_lowercase[: SIDE * SIDE]


def random_town(rng):
    pairs = [MARKS[i] + MARKS[i + 1] for i in range(len(MARKS)) if (i + 1) % SIDE]
    pairs += [MARKS[i] + MARKS[i + SIDE] for i in range(len(MARKS) - SIDE)]
    ways = {
        pair: rng.choice(["", "", "", "oneway=yes", "oneway=-1"]) for pair in rng.sample(pairs, 21)
    }
    exits = defaultdict(list)
    for (a, b), tags in ways.items():
        exits[a] += [b] * (tags != "oneway=-1")
        exits[b] += [a] * (tags != "oneway=yes")

    rules = []
    while len(rules) < 14:
        path, length = rng.choice(sorted(exits)), rng.randint(3, 5)
        while len(path) < length and (onward := [n for n in exits[path[-1]] if n not in path]):
            path += rng.choice(onward)
        if len(path) == length:
            rules.append((rng.choice(["no", "no", "only"]), path))

    def relation(kind, path):
        first, *via, last = ("".join(sorted(path[i : i + 2])) for i in range(len(path) - 1))
        return f"{kind}_straight_on {first} {'+'.join(via) or path[1]} {last}"

    picture = "\n".join(MARKS[row : row + SIDE] for row in range(0, len(MARKS), SIDE))
    return Drawing(picture, ways, turns=[relation(*rule) for rule in rules]), exits, rules


def is_legal(path, exits, rules):
    """Whether the last move of a path is."""
    if len(path) > 2 and path[-1] == path[-3] and len(exits[path[-2]]) > 1:
        return False
    if any(kind == "no" and path.endswith(rule) for kind, rule in rules):
        return False
    for start in range(len(path) - 2):
        since = path[start:]
        binding = [rule for kind, rule in rules if kind == "only" and rule.startswith(since[:-1])]
        is_met = any(kind == "only" and since[:-1].startswith(rule) for kind, rule in rules)
        if binding and not is_met and not any(rule.startswith(since) for rule in binding):
            return False
    return True


def fewest_blocks(start, exits, rules):
    blocks, seen, queue = {}, set(), [(0, start)]
    while queue:
        count, recent = heapq.heappop(queue)
        if recent not in seen:
            seen.add(recent)
            blocks.setdefault(recent[-1], count)
            for node in exits[recent[-1]]:
                if is_legal(recent + node, exits, rules):
                    heapq.heappush(queue, (count + 1, (recent + node)[-4:]))
    return blocks


@pytest.mark.parametrize("seed", range(25))
def test_routes_are_the_shortest_legal_ones(seed, tmp_path):
    drawing, exits, rules = random_town(random.Random(seed))
    router = drawing.router(tmp_path, metric="distance")
    assert router.skipped == {}
    for number, start in enumerate(sorted(exits)):
        blocks = fewest_blocks(start, exits, rules)
        for end in sorted(exits):
            trip = Node(ord(start)), Node(ord(end)), EXACT[number % len(EXACT)]
            if end not in blocks:
                with pytest.raises(NoRouteError):
                    router.route(*trip)
                continue
            route = router.route(*trip)
            assert route.distance_m == pytest.approx(blocks[end] * CELL_M, abs=0.5)
            path = "".join(map(chr, route.nodes))
            assert all(is_legal(path[:n], exits, rules) for n in range(2, len(path) + 1))
