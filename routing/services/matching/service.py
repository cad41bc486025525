"""What `Router.match` does: read the fixes, run the Viterbi algorithm, and collect the routes."""

from collections.abc import Hashable
from os import PathLike
from typing import Any

from routing.engine.context import QueryContext
from routing.network.model import require_coordinates
from routing.services.matching.fixes import read_traces
from routing.services.matching.gaps import mark_gaps
from routing.services.matching.matcher import match_fixes
from routing.services.matching.result import Match
from routing.services.matching.routes import MatchedRoutes


def match(
    context: QueryContext,
    trace: Any,
    accuracy_m: Any,
    by: Any,
    time: Hashable | None,
    max_gap_s: float | None,
) -> Match:
    """The roads that GPS traces followed. The arguments are those of `Router.match`."""
    if isinstance(trace, str | PathLike):
        from routing.io.tables.traces import read_trace_file

        trace, by = read_trace_file(trace, by)
    traces, scenario = read_traces(trace, accuracy_m, by, time, max_gap_s), context.scenario
    require_coordinates(scenario.network)
    mark_gaps(context, traces.fixes, traces.row_trace[traces.fix_rows], max_gap_s)
    traversals, placements = match_fixes(context, traces.fixes)
    matched = MatchedRoutes.of(
        scenario.network_view, scenario.weights, traversals, traces.fixes, placements
    )
    return Match(traces, matched, placements)
