"""Making the planner choose one kind of many-to-many searcher, whatever the sizes."""

import math

from routing.engine import planner
from routing.trips.many_to_many.bucket_search import HierarchySearcher, TreeSearcher
from routing.trips.many_to_many.sweep_search import SweepSearcher

_PREFERENCES = {
    "special": lambda searcher: not searcher.finds_every_trip,
    "hierarchy": lambda searcher: isinstance(searcher, HierarchySearcher),
    "labels": lambda searcher: isinstance(searcher, HierarchySearcher),
    "sweeps": lambda searcher: isinstance(searcher, SweepSearcher),
    "trees": lambda searcher: isinstance(searcher, TreeSearcher),
}


def force_searchers(monkeypatch, kind):
    """Prefer one of the kinds of searcher above, wherever it can serve."""
    quickest = planner.quickest

    def preferred(scenario, options):
        able = [each for each in options if _PREFERENCES[kind](each) and each.effort() < math.inf]
        return quickest(scenario, able or options)

    monkeypatch.setattr(planner, "quickest", preferred)
    if kind in ("hierarchy", "labels"):
        monkeypatch.setattr(planner, "_labels_serve", lambda *_: kind == "labels")
