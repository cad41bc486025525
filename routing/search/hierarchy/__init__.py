"""Contraction hierarchies: building them, and searching them.

States are ranked, and shortcuts keep all distances when the lower ones are removed. Then some best
path between any two states first rises in rank and then falls, so a query need only search upward
from both ends. Read the files in this order:

    structure.py         the `Hierarchy` record: ranks, links and shortcuts
    query.py             a query between two ends
    upward.py            the upward search, by the elimination tree or with stall-on-demand
    core.py              the table that replaces the search among the highest ranks
    unpacking.py         from shortcuts back to the graph's arcs
    measures.py          the length and duration of each link
    bottom_up.py         an order in which every link leads to a later state
    potentials.py        the exact cost to a target, as a heuristic for A*
    ancestors.py         searches that list some states' ancestors, and need no queue
    timed_potentials.py  a heuristic for A* while speeds change
    timed_tree.py        time-dependent trees, a period at a time
    buckets.py           queries between many ends and many others

There are two ways to build the same record. Roads are ranked by nested dissection, in
`dissection.py`, and get their links and weights in `customizable.py`. Other graphs are contracted
in the classic way, with witness searches, in `contraction.py`.
"""
