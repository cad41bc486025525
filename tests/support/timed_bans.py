"""Random grids whose streets close for some minutes, and a check of routes on them."""

from datetime import datetime, timedelta
from itertools import pairwise

from tests.support.drawings import Drawing

NOON = datetime(2027, 3, 1, 12)


def timed_grid(rng, ban_share=0.3, ban_minutes=(1, 4)):
    """A drawing of a grid in which some streets close for a few minutes around `NOON`.

    `ban_minutes` is the range of their lengths. Also returns the bans: by way id, the times at
    which the street closes and opens again.
    """
    rows = ["abcde", "fghij", "klmno", "pqrst"]
    picture = "\n\n\n\n".join("   ".join(row) for row in rows)
    streets = [row[column : column + 2] for row in rows for column in range(4)]
    streets += [a + b for pair in pairwise(rows) for a, b in zip(*pair, strict=True)]
    ways, bans = {}, {}
    for way_id, street in enumerate(streets, 1):
        ways[street] = f"maxspeed={rng.randrange(20, 50)}"
        if rng.random() < ban_share:
            since = NOON + timedelta(minutes=rng.randrange(-2, 3))
            bans[way_id] = since, since + timedelta(minutes=rng.randrange(*ban_minutes))
            ways[street] += " access:conditional='no @ {:%H:%M}-{:%H:%M}'".format(*bans[way_id])
    return Drawing(picture, ways), bans


def breaks_a_ban(route, departure, bans):
    """Whether the route is on a street while it is closed. It may leave the one it starts on."""
    clock = departure
    for edge in route.edges.itertuples():
        entered, clock = clock, clock + timedelta(seconds=edge.duration_s)
        since, until = bans.get(edge.way_id, (clock, clock))
        if entered > departure and since < clock and entered < until:
            return True
    return False
