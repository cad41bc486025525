"""The length, duration and penalties of each link of a hierarchy.

With them, a matrix or a batch can report its trips without unpacking any shortcut.
"""

from typing import Annotated, NamedTuple

import numpy as np

from routing.search.graph import MEASURE, NONE, add_measure, set_measure
from routing.search.hierarchy.structure import Hierarchy
from routing.storage.artifacts import stored
from routing.support.arrays import Array
from routing.support.jit import kernel, pinned, unsigned

_IN_LINK_ORDER = np.zeros(0, np.int32)


@stored(version=1)
class LinkMeasures(NamedTuple):
    """The measures of a hierarchy that was stored without them, since single routes need none."""

    measures: Annotated[Array, MEASURE]


def with_measures(
    hierarchy: Hierarchy, arc_measures: Array, order: Array | None = None
) -> Hierarchy:
    """The hierarchy with its `measures`, which are summed from those of the graph's arcs.

    A shortcut must be measured after its halves. If the links are not numbered in such an order,
    `order` must list them in one.
    """
    hierarchy = hierarchy._replace(measures=np.empty(len(hierarchy.other), MEASURE))
    _measure_links(pinned(hierarchy), arc_measures, _IN_LINK_ORDER if order is None else order)
    return hierarchy


@kernel
def _measure_links(hierarchy: Hierarchy, arc_measures: Array, order: Array) -> None:
    measures = hierarchy.measures
    for index in range(len(measures)):
        link = order[index] if len(order) else index
        measure, halves = measures[link], hierarchy.halves[link]
        if halves.second != NONE:
            set_measure(measure, measures[unsigned(halves.first)])
            add_measure(measure, measures[unsigned(halves.second)])
        elif halves.first != NONE:
            set_measure(measure, arc_measures[unsigned(halves.first)])
        else:  # Under these weights, the link stands for no open path.
            measure.length = measure.duration = measure.penalties = 0
