"""Running the kernels on blocks of whole traces, side by side in threads."""

from contextlib import nullcontext
from itertools import pairwise

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor
from routing.services.matching.backtracking import (
    PLACEMENT,
    TRAVERSAL,
    choose_hypotheses,
    unpack_hypotheses,
)
from routing.services.matching.model import (
    CANDIDATE,
    HYPOTHESIS,
    LAYER,
    MAX_CANDIDATES,
    Lattice,
    ModelParameters,
)
from routing.services.matching.turning_points import weigh_turning_points
from routing.services.matching.viterbi import fill_layers
from routing.support.arrays import Array, offsets
from routing.support.cancellation import raise_if_cancelled
from routing.support.jit import pinned
from routing.support.progress import progress

_FIXES_PER_BLOCK = 4096  # roughly, since a trace is never divided
_FIXES_BETWEEN_CANCEL_CHECKS = 256
_INITIAL_HYPOTHESES_PER_FIX, _INITIAL_ARCS_PER_FIX = 16, 64  # an array that fills up is doubled
_MIN_FIXES_FOR_PROGRESS_BAR = 100_000


def match_fixes(context: QueryContext, fixes: Array) -> tuple[Array, Array]:
    """The TRAVERSAL records of all routes, one after another, and a PLACEMENT for each FIX."""
    trace_starts = np.flatnonzero(fixes["is_first"])
    block_starts = trace_starts[np.diff(trace_starts // _FIXES_PER_BLOCK, prepend=0) > 0]
    blocks = [(fixes[start:end],) for start, end in pairwise([0, *block_starts, len(fixes)])]
    shows_bar = len(fixes) > _MIN_FIXES_FOR_PROGRESS_BAR
    block_traversals, block_placements = [], []
    with progress("Matching", len(fixes)) if shows_bar else nullcontext(lambda _: None) as advance:
        for traversals, placements in ThreadExecutor().map(_match_block, context, blocks):
            block_traversals.append(traversals)
            block_placements.append(placements)
            advance(len(placements))

    # Each block has numbered its traversals from 0.
    first_traversal = offsets(np.array([len(traversals) for traversals in block_traversals]))
    for first, placements in zip(first_traversal[:-1], block_placements, strict=True):
        placements["traversal"][placements["traversal"] >= 0] += first
    return np.concatenate(block_traversals), np.concatenate(block_placements)


def _match_block(context: QueryContext, fixes: Array) -> tuple[Array, Array]:
    """As `match_fixes`, for one block: the forward pass, and then the backward pass."""
    scenario, size = context.scenario, len(fixes) + MAX_CANDIDATES
    weigh_turning_points(fixes)
    with scenario.engine.workspace() as workspace:
        lattice = Lattice(
            network=scenario.network,
            edge_weights=scenario.weights.edge,
            parameters=ModelParameters(street_mps=scenario.network.about.street_kph / 3.6),
            fixes=fixes,
            layers=np.empty(len(fixes), LAYER),
            hypotheses=np.empty(_INITIAL_HYPOTHESES_PER_FIX * size, HYPOTHESIS),
            arcs=np.empty(_INITIAL_ARCS_PER_FIX * size, np.int32),
            candidates=np.empty(MAX_CANDIDATES, CANDIDATE),
            pending=np.zeros(2 * MAX_CANDIDATES, HYPOTHESIS),
            pending_entries=np.empty((2 * MAX_CANDIDATES, 2), np.int32),
            # The arrays that are as large as the network are borrowed from a workspace.
            tree_stack=workspace.scratch.stack,
            tree_leaves=workspace.scratch.arcs,
            frontier=workspace.scratch.search.frontiers[0],
            arc_into=workspace.scratch.search.path,
        )
        lattice = _filled(pinned(lattice))
    chosen, placements = np.empty(len(fixes), np.int32), np.zeros(len(fixes), PLACEMENT)
    traversals = np.empty(choose_hypotheses(lattice, chosen), TRAVERSAL)
    traversal_count = unpack_hypotheses(lattice, chosen, traversals, placements)
    return traversals[:traversal_count], placements


def _filled(lattice: Lattice) -> Lattice:
    """The lattice with all its layers. Kernels cannot allocate, so its arrays are grown here."""
    row = 0
    while row < len(lattice.fixes):
        raise_if_cancelled()
        stop = min(row + _FIXES_BETWEEN_CANCEL_CHECKS, len(lattice.fixes))
        row = fill_layers(lattice, row, stop)
        if row == stop:
            continue
        if lattice.layers["end_arc"][row] == len(lattice.arcs):
            lattice = pinned(lattice._replace(arcs=np.tile(lattice.arcs, 2)))
        else:
            lattice = pinned(lattice._replace(hypotheses=np.tile(lattice.hypotheses, 2)))
    return lattice
