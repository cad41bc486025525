"""The model of a road network: its topology, weights, shapes and spatial index.

Start with `model.py`, which defines the words that the whole package uses, and then `weights.py`.

    model.py        junctions, edges, search states and arcs, as plain arrays
    weights.py      what each edge and turn costs, as whole numbers
    sections.py     how that is spread along an edge; `slopes.py` makes the sections of hills
    closed_parts.py where edges are closed that trips may still start or end on
    topology/       builds a network from the roads that an importer has read
    changes/        applies a user's speeds, costs, closures and new links
    timetable.py    which timed rules hold at a time of departure, and on the way
    local_time.py   reads a time of departure; `hourly_speeds.py` has the speeds through the week
    spatial.py      finds the nearest road to a point, and the roads in a box
    shapes.py       the lines of edges, whole or in part; `heights.py` has their elevation
    node_keys.py    translates between junctions and the ids that users know them by
    edge_labels.py  does the same for directed edges
    ordering.py     ranks the states for a customizable contraction hierarchy

`exits.py`, `scenery.py`, `trace.py` and `excerpt.py` hold what directions and maps need besides.
"""
