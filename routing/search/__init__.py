"""Shortest paths: arrays in, arrays out. Nothing here knows of roads.

docs/textbook-search.md builds Dijkstra's algorithm, A* and ALT in plain Python, and leads from
there to this code. Read the files in this order:

    graph.py          the graph, and the seeds at which a path may start or end
    frontier.py       the labels and the priority queue of one search
    best_first.py     the loop of Dijkstra's algorithm, A* and their relatives, with `relax`
    heuristics.py     the straight-line heuristic, and ALT's triangle inequality
    landmarks.py      ALT's preprocessing
    hierarchy/        contraction hierarchies
    hub_labels/       every upward search of a hierarchy, worked out beforehand
    phast.py          from one source to many targets, in one sweep down a hierarchy
    paths.py          `find_path`, by which the rest of the package runs any of these

`algorithms.py` has the best-first algorithms by name, `admissibility.py` checks a heuristic, and
`workspace.py` holds the memory that a search writes to.
"""
