"""What becomes of trips as they are found: they are summed, or listed.

A trip joins a lane and a snap of the other side. `side` is FORWARD if the lanes are the origins.
"""

import math
from typing import Any, NamedTuple

from routing.search.heuristics import FORWARD
from routing.support.arrays import Array
from routing.support.jit import inline, kernel, signed, singledispatch, unsigned
from routing.trips.batches import Ways, set_way

DECAYS = ("step", "linear", "exponential")
STEP, LINEAR, EXPONENTIAL = range(len(DECAYS))


class Sums(NamedTuple):
    side: int
    weights: Array
    """By kind of weight, and by place."""
    limits_s: Array
    decay: int
    rates: Array
    """By limit, per second, for a decay."""
    shares: Array
    """Memory for a row of lanes."""
    totals: Array
    """By kind of weight, by limit and by origin."""


class Listing(NamedTuple):
    side: int
    origins: Array
    """Their `Side.numbers`, like `targets`."""
    targets: Array
    limit_s: float
    weight_per_cost: float
    pairs: Array
    size: Array
    """How many PAIRs there are so far."""


def _add_to_sums(sums: Sums, first: int, width: int, other: int, trips: Ways) -> None:
    """Every loop along lanes is simple enough to be vectorized."""
    shares, start = sums.shares, unsigned(first)
    for limit in range(len(sums.limits_s)):
        _fade(sums, limit, trips.duration, width)
        for kind in range(len(sums.weights)):
            weights, totals = sums.weights[kind], sums.totals[kind, limit]
            if sums.side == FORWARD:
                weight = weights[other]
                for lane in range(unsigned(width)):
                    totals[start + lane] += shares[lane] * weight
            else:
                total = 0.0
                for lane in range(unsigned(width)):
                    total += shares[lane] * weights[start + lane]
                totals[other] += total


@inline
def _fade(sums: Sums, limit: int, durations_s: Array, width: int) -> None:
    """How much of a place counts after each of these times."""
    limit_s, rate, shares = sums.limits_s[limit], sums.rates[limit], sums.shares
    if sums.decay == EXPONENTIAL:
        for lane in range(unsigned(width)):
            shares[lane] = (
                math.exp(-rate * durations_s[lane]) if durations_s[lane] <= limit_s else 0.0
            )
    else:
        slope = rate * (sums.decay == LINEAR)
        for lane in range(unsigned(width)):
            shares[lane] = 1 - slope * durations_s[lane] if durations_s[lane] <= limit_s else 0.0


def _add_to_listing(listing: Listing, first: int, width: int, other: int, trips: Ways) -> None:
    for lane in range(width):
        if trips.duration[lane] <= listing.limit_s:
            pair, ends = listing.pairs[listing.size[0]], (first + lane, other)
            pair.origin = listing.origins[ends[listing.side]]
            pair.target = listing.targets[ends[1 - listing.side]]
            pair.cost, pair.penalties = trips.cost[lane] / listing.weight_per_cost, 0
            pair.length, pair.duration = trips.length[lane], trips.duration[lane]
            listing.size[0] += 1


@singledispatch
def add_trips(record: object) -> None:
    pass


add_trips.register(Sums)(_add_to_sums)
add_trips.register(Listing)(_add_to_listing)
"""Takes a row of trips: between some lanes, from a first one on, and one snap."""


@kernel
def tally_pairs(tally: Any, pairs: Array, costs: Array, trip: Ways) -> None:
    """PAIRs that were found in another way, with their whole costs. Origins are lanes."""
    for index in range(len(pairs)):
        pair = pairs[index]
        set_way(trip, signed(0), costs[index], pair)
        add_trips(tally, signed(pair.origin), signed(1), signed(pair.target), trip)
