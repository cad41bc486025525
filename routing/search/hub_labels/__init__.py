"""Hub labels: the result of every upward search of a hierarchy, worked out beforehand.

Each state has a forward and a backward *label*: a list of *hubs*, with the cost to or from each.
A best path from s to t passes a hub that is in both the forward label of s and the backward label
of t. So a query searches nothing. It reads two short lists, and takes their cheapest common hub.

The labels follow from a hierarchy's ranks. The hubs of a state are the states that its upward
search reaches by a best path. Read the files in this order:

    structure.py    the `HubLabels` record
    query.py        the cheapest common hub of two labels, and the path through it
    building.py     the labels of a state, from those of its higher neighbours

Abraham, Delling, Goldberg and Werneck, "Hierarchical Hub Labelings for Shortest Paths", 2012.
"""
