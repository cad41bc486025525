"""Running the kernels: whole traces in blocks, side by side."""

from contextlib import nullcontext
from itertools import pairwise

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor
from routing.services.matching.model import CANDIDATE, LAYER, MAX_CANDIDATES, TOKEN, Lattice, Model
from routing.services.matching.paths import PASSAGE, SPOT, choose_tokens, follow_tokens
from routing.services.matching.viterbi import score_fixes
from routing.support.arrays import Array, offsets
from routing.support.cancellation import raise_if_cancelled
from routing.support.jit import pinned
from routing.support.progress import progress

_FIXES_PER_BLOCK, _FIXES_PER_SLICE = 4096, 256
_FIRST_TOKENS_PER_FIX, _FIRST_ARCS_PER_FIX = 16, 64
_FIXES_WORTH_A_BAR = 100_000


def match_fixes(context: QueryContext, fixes: Array) -> tuple[Array, Array]:
    """The PASSAGE records of all routes, one after the other, and a SPOT for each FIX."""
    starts = np.flatnonzero(fixes["is_first"])
    cuts = starts[np.diff(starts // _FIXES_PER_BLOCK, prepend=0) > 0]
    blocks = [(fixes[start:end],) for start, end in pairwise([0, *cuts, len(fixes)])]
    found = []
    with (
        progress("Matching", len(fixes))
        if len(fixes) > _FIXES_WORTH_A_BAR
        else nullcontext(int) as advance
    ):
        for passages, spots in ThreadExecutor().map(_match_block, context, blocks):
            found.append((passages, spots))
            advance(len(spots))
    first_passage = offsets(np.array([len(passages) for passages, _ in found]))
    for first, (_, spots) in zip(first_passage[:-1], found, strict=True):
        spots["passage"][spots["passage"] >= 0] += first
    passages, spots = map(np.concatenate, zip(*found, strict=True))
    return passages, spots


def _match_block(context: QueryContext, fixes: Array) -> tuple[Array, Array]:
    scenario, room = context.scenario, len(fixes) + MAX_CANDIDATES
    with scenario.engine.workspace() as query:
        lattice = Lattice(
            network=scenario.network,
            edge_weights=scenario.weights.edge,
            model=Model(street_mps=scenario.network.about.street_kph / 3.6),
            fixes=fixes,
            layers=np.empty(len(fixes), LAYER),
            tokens=np.empty(_FIRST_TOKENS_PER_FIX * room, TOKEN),
            arcs=np.empty(_FIRST_ARCS_PER_FIX * room, np.int32),
            candidates=np.empty(MAX_CANDIDATES, CANDIDATE),
            offers=np.zeros(2 * MAX_CANDIDATES, TOKEN),
            offered_from=np.empty((2 * MAX_CANDIDATES, 2), np.int32),
            stack=query.scratch.stack,
            leaves=query.scratch.arcs,
            frontier=query.scratch.search.frontiers[0],
            arc_into=query.scratch.search.path,
        )
        lattice = _scored(pinned(lattice))
    chosen, spots = np.empty(len(fixes), np.int32), np.zeros(len(fixes), SPOT)
    passages = np.empty(choose_tokens(lattice, chosen), PASSAGE)
    return passages[: follow_tokens(lattice, chosen, passages, spots)], spots


def _scored(lattice: Lattice) -> Lattice:
    """The lattice with all its layers, and as much more room as those took."""
    done = 0
    while done < len(lattice.fixes):
        raise_if_cancelled()
        stop = min(done + _FIXES_PER_SLICE, len(lattice.fixes))
        if (done := score_fixes(lattice, done, stop)) < stop:
            if lattice.layers["end_arc"][done] == len(lattice.arcs):
                lattice = pinned(lattice._replace(arcs=np.tile(lattice.arcs, 2)))
            else:
                lattice = pinned(lattice._replace(tokens=np.tile(lattice.tokens, 2)))
    return lattice
