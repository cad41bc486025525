"""From what a user wants changed about the roads to new weights, or a new network.

Start with `reweighing.py`, which makes new weights. docs/changes.md has the user's view.

    reweighing.py        applies closures and slowing to weights
    speeds_and_costs.py  applies new speeds and costs to weights
    speed_limits.py      applies signposted limits, which only slow, to weights and to hours
    hourly.py            reads a table of speeds or factors by the hour
    periods.py           the hours and weekdays that its rows and headers stand for
    edge_values.py       reads a user's numbers, and matches them to edges
    other_traffic.py     whether speeds are a cyclist's or a walker's, or those of cars
    edited_durations.py  the durations that a user has changed in a table of edges
    columns.py           what the columns of a user's table mean
    selection.py         finds the edges that ids, names, shapes or rows of a table stand for
    edge_index.py        the look-up tables for ids and names
    label_search.py      the stretches that the labels of another profile or extract stand for
    node_pairs.py        the roads between the nodes `u` and `v` of a table's rows
    shape_selection.py   the parts of edges that a polygon covers or a line follows
    zones.py             shares an edge among the shapes that it runs through
    additions.py         reads a user's new links, for `topology/extension.py` to add
    summary.py           a short record of the changes and their notices, for results to show
    link_tags.py         the columns of those links as OSM tags
"""
