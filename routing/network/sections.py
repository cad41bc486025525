"""The sections of edges whose speed or cost is not the same all along.

A search passes whole edges, so it needs only their totals. But a trip may start or end in mid-edge,
and must then pay for just the sections that it travels. Their table is sorted by directed edge and
along it, and has either no section of an edge or sections that cover all of it. It holds *shares*
of the edge's totals, so it stays true when a whole edge is slowed.

An array *by item* has a value for each directed edge, followed by one for each section. So what is
written for whole edges also serves for sections. The value of an edge that has sections is unused.
"""

from typing import NamedTuple

import numpy as np

from routing.network.closed_parts import first_part, mirrored
from routing.support.arrays import Array, joined_ranges
from routing.support.jit import helper, inline

SECTION = np.dtype(
    [
        ("edge", "<i8"),  # the directed edge
        ("start", "<f8"),
        ("end", "<f8"),
        # These are its shares of the edge's totals. `end - start` is its share of the length.
        ("duration", "<f8"),
        ("unslowed_duration", "<f8"),  # the duration without a user's factors
        ("profile_duration", "<f8"),  # the duration without any of a user's changes
        ("cost", "<f8"),
    ]
)
"""A directed edge from the share `start` of its length to the share `end`."""

NO_SECTIONS: Array = np.zeros(0, SECTION)

SHARE_FIELDS = "duration", "unslowed_duration", "profile_duration", "cost"

# Sections start at multiples of 2**-30, so that an edge and a place on it fit into one integer.
_STEP_BITS = 30
_STEPS = 1 << _STEP_BITS
# Cuts that are closer than this count as one. The shares of segments are only 32-bit floats.
_LEAST_STEPS = _STEPS >> 20


class Overlaps(NamedTuple):
    """What some parts of edges have in common with sections, in order along each part."""

    part: Array
    section: Array
    start: Array
    """Like `end`, a share of the edge's length."""
    end: Array

    def shares(self, sections: Array, field: str) -> Array:
        """The share of its edge's total that each overlap has."""
        of_section = (self.end - self.start) / length_shares(sections[self.section])
        return np.asarray(sections[field][self.section] * of_section)


def length_shares(sections: Array) -> Array:
    return np.asarray(sections["end"] - sections["start"])


def cut_at(sections: Array, edges: Array, starts: Array, ends: Array) -> Array:
    """The table with further cuts at both ends of these parts of directed edges."""
    cuts = np.unique(_places(np.tile(edges, 2), np.append(starts, ends)))
    cuts = cuts[np.diff(cuts, prepend=-_STEPS) >= _LEAST_STEPS]
    old_starts = _places(sections["edge"], sections["start"])
    nearby_count = np.subtract(
        *(old_starts.searchsorted(cuts + steps) for steps in (_LEAST_STEPS, -_LEAST_STEPS))
    )
    steps = cuts % (2 * _STEPS)
    cuts = cuts[(nearby_count == 0) & (steps >= _LEAST_STEPS) & (steps <= _STEPS - _LEAST_STEPS)]
    if not len(cuts):
        return sections
    edge_starts = cuts - cuts % (2 * _STEPS)
    edges, steps = np.divmod(np.unique(np.concatenate([old_starts, edge_starts, cuts])), 2 * _STEPS)
    new = np.zeros(len(edges), SECTION)
    new["edge"], new["start"] = edges, steps / _STEPS
    new["end"] = np.where(np.append(steps[1:], 0) > 0, np.roll(new["start"], -1), 1)
    for field in SHARE_FIELDS:
        new[field] = shares_between(sections, field, edges, new["start"], new["end"])
    return new


def sections_of(sections: Array, edges: Array) -> Array:
    """The rows of the sections of some directed edges, in rising order."""
    if len(edges) > len(sections):
        return np.flatnonzero(np.isin(sections["edge"], edges))
    edges = np.unique(edges)
    first, stop = (sections["edge"].searchsorted(edges + step) for step in (0, 1))
    return joined_ranges(first, stop - first)


def sections_as_searched(sections: Array, searched_edges: Array, *, is_backward: bool) -> Array:
    """The sections of some edges. A backward search knows each by its opposite direction."""
    if not len(sections):
        return sections
    sections = sections[sections_of(sections, searched_edges ^ is_backward)]
    return mirrored(sections) if is_backward else sections


def overlaps(sections: Array, edges: Array, starts: Array, ends: Array) -> Overlaps:
    """The overlaps of these parts of directed edges. A part of an even edge has none."""
    candidates = sections_of(sections, edges)
    edge, start, end = (sections[field][candidates] for field in ("edge", "start", "end"))
    first = _places(edge, end).searchsorted(_places(edges, starts), "right")
    stop = _places(edge, start).searchsorted(_places(edges, ends))
    counts = np.maximum(stop - first, 0)
    part, section = np.arange(len(edges)).repeat(counts), candidates[joined_ranges(first, counts)]
    return Overlaps(
        part,
        section,
        np.maximum(starts[part], sections["start"][section]),
        np.minimum(ends[part], sections["end"][section]),
    )


def shares_between(sections: Array, field: str, edges: Array, starts: Array, ends: Array) -> Array:
    """The share of its edge's duration or cost that each of these parts has."""
    if not len(sections):
        return np.asarray(ends - starts)
    common = overlaps(sections, edges, starts, ends)
    is_uneven = (np.bincount(common.part, minlength=len(edges)) > 0) & (ends - starts < 1)
    shares = np.bincount(common.part, common.shares(sections, field), len(edges))
    return np.where(is_uneven, shares, ends - starts)


def ends_after(
    sections: Array, field: str, edges: Array, starts: Array, ends: Array, shares: Array
) -> Array:
    """How far along its edge one gets with a share of the duration or the cost of each part."""
    reached = ends - (1 - shares) * (ends - starts)
    if not len(sections):
        return np.asarray(reached)
    common = overlaps(sections, edges, starts, ends)
    part, amounts = common.part, common.shares(sections, field)
    spent = np.cumsum(amounts) - amounts
    spent -= spent[part.searchsorted(part)]
    left = (shares * np.bincount(part, amounts, len(edges)))[part] - spent
    passed = np.divide(left, amounts, out=np.sign(left), where=amounts > 0).clip(0, 1)
    travelled = np.bincount(part, passed * (common.end - common.start), len(edges))
    reached[part] = (starts + travelled)[part]
    return np.asarray(reached)


def items_covered(
    sections: Array, edge_count: int, edges: Array, starts: Array, ends: Array
) -> tuple[Array, Array]:
    """Pairs of a part and an item that lies in it, once the table has been `cut_at` the parts."""
    common = overlaps(sections, edges, starts, ends)
    is_inside = common.end - common.start > length_shares(sections[common.section]) / 2
    has_overlaps = np.bincount(common.part, minlength=len(edges)) > 0
    whole = np.flatnonzero((ends - starts > 0.5) & ~has_overlaps)
    return (
        np.append(whole, common.part[is_inside]),
        np.append(edges[whole], edge_count + common.section[is_inside]),
    )


def enclosing_items(coarse: Array, fine: Array, edge_count: int) -> Array:
    """By section of a table with further cuts, the item of the coarser table that it lies in."""
    items, middles = fine["edge"].copy(), (fine["start"] + fine["end"]) / 2
    is_on_section = np.isin(items, coarse["edge"])
    starts = _places(coarse["edge"], coarse["start"])
    section = starts.searchsorted(_places(items, middles), "right") - 1
    items[is_on_section] = edge_count + section[is_on_section]
    return np.asarray(items)


def by_item(sections: Array, field: str, by_edge: Array) -> Array:
    """Totals by directed edge, and then each section's amount. `field` may also be "length"."""
    if not len(sections):
        return by_edge
    shares = length_shares(sections) if field == "length" else sections[field]
    totals = by_edge[sections["edge"]].astype(float)
    return np.append(by_edge, np.multiply(totals, shares, out=totals, where=np.isfinite(totals)))


def by_edge_and_shares(sections: Array, amounts: Array) -> tuple[Array, Array]:
    """The inverse of `by_item`: the totals by directed edge, and each section's share."""
    edge_count = len(amounts) - len(sections)
    totals, shares = totals_and_shares(sections, amounts[edge_count:])
    by_edge = amounts[:edge_count].copy()
    by_edge[sections["edge"]] = totals
    return by_edge, shares


def totals_and_shares(sections: Array, amounts: Array) -> tuple[Array, Array]:
    """By section, the sum of these amounts along its edge, and its own share of that."""
    edge = np.cumsum(sections["start"] == 0) - 1
    totals = np.bincount(edge, amounts)[edge]
    has_shares = np.isfinite(totals) & (totals > 0)
    return totals, np.divide(amounts, totals, out=length_shares(sections), where=has_shares)


def scaled(sections: Array, factors: Array, *, scales_costs: bool) -> tuple[Array, Array, Array]:
    """The table once each section takes so many times as long.

    Also returns, by section, the factors on the duration and on the cost of its whole edge.
    """
    new, cost_factors = sections.copy(), np.ones(len(sections))
    duration_factors, new["duration"] = totals_and_shares(sections, sections["duration"] * factors)
    if scales_costs:
        cost_factors, new["cost"] = totals_and_shares(sections, sections["cost"] * factors)
    return new, duration_factors, cost_factors


def with_cost_shares(sections: Array, shares: Array) -> Array:
    new = sections.copy()
    new["cost"] = shares
    return new


def sections_on_pieces(
    sections: Array, old_edges: Array, starts: Array, ends: Array
) -> tuple[Array, Array]:
    """The table for new directed edges, which are these parts of old ones.

    Also returns, for each of its sections, the old one that it lies in.
    """
    common = overlaps(sections, old_edges, starts, ends)
    new, offsets = np.zeros(len(common.part), SECTION), starts[common.part]
    new["edge"] = common.part
    for bound, on_old_edge in (("start", common.start), ("end", common.end)):
        on_piece = (on_old_edge - offsets) / (ends - starts)[common.part]
        new[bound] = np.rint(on_piece * _STEPS) / _STEPS
    # An overlap of less than a step is not listed, and its neighbour takes its place.
    is_first = np.diff(common.part, prepend=-1) > 0
    new["start"][is_first], new["end"][np.roll(is_first, -1)] = 0, 1
    has_length = length_shares(new) > 0
    new = new[has_length]
    for field in SHARE_FIELDS:
        _, new[field] = totals_and_shares(new, common.shares(sections, field)[has_length])
    return new, common.section[has_length]


@inline
def duration_and_cost_shares(
    sections: Array, edge: int, start: float, end: float
) -> tuple[float, float]:
    """`shares_between` for one part, in a kernel."""
    if len(sections) and end - start < 1:
        return _uneven_shares(sections, edge, start, end)
    return end - start, end - start


@helper
def _uneven_shares(sections: Array, edge: int, start: float, end: float) -> tuple[float, float]:
    index, duration, cost = first_part(sections, edge), 0.0, 0.0
    if index == len(sections) or sections[index].edge != edge:
        return end - start, end - start
    while index < len(sections) and sections[index].edge == edge:
        section = sections[index]
        overlap = min(end, section.end) - max(start, section.start)
        if overlap > 0:
            of_section = overlap / (section.end - section.start)
            duration += section.duration * of_section
            cost += section.cost * of_section
        index += 1
    return duration, cost


def _places(edges: Array, shares: Array) -> Array:
    """Numbers that rise from one directed edge to the next, and along each."""
    steps = np.rint(np.clip(shares, 0, 1) * _STEPS).astype(np.int64)
    return np.asarray(edges.astype(np.int64) * (2 * _STEPS) + steps)
