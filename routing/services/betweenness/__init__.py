"""`Router.betweenness`: how many of the best routes between all junctions use each edge.

Brandes's method counts the shortest paths from a source to every vertex, and then sends one unit
of flow back from every target, shared equally among its paths. Here both passes run on a
contraction hierarchy, where they need no priority queue, and where many sources share them.

Start with `service.py`. `junction_graph.py` turns the network into a plain graph with sources and
targets. `path_counts.py` builds a hierarchy of it that knows how many paths each link stands for.
`needed_links.py` finds the links that routes use, `sweep_order.py` lays those out, and `sweep.py`
finds the flow on them. Then `path_counts.py` hands that flow down to the graph's arcs.

Brandes, "A Faster Algorithm for Betweenness Centrality", 2001.
"""
