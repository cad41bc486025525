"""`Router.assign`: user equilibrium, in which no trip has a cheaper route than the one it takes.

The method is path-based gradient projection. Each pair of an origin and a target keeps the few
paths that its demand uses. An iteration customizes one hierarchy for the congested costs, finds
each pair's shortest path in it, and then shifts flow from dearer paths to cheaper ones. Read the
files in this order:

    service.py          from the user's arguments to the result
    equilibrium.py      the iterations, and when they stop
    delays.py           the BPR function: an edge's cost at a flow
    pairs.py            the pairs that have a demand, and the seeds of their ends
    paths.py            the paths that each pair uses
    shortest_paths.py   finding cheaper paths in the hierarchy
    shifting.py         moving flow between the paths of a pair
    warm_start.py       taking over the paths of an earlier solution
    parameters.py       each edge's capacity, BPR parameters and toll, and where they come from
    default_capacity.py capacities by road class and lanes
    figures.py          the figures of a solution: by edge, by pair, and in all
    result.py           the table, the totals and the map

Jayakrishnan, Tsai, Prashker and Rajadhyaksha, "A Faster Path-Based Algorithm for Traffic
Assignment", 1994. Buchhold, Sanders and Wagner, "Real-time Traffic Assignment Using Engineered
Customizable Contraction Hierarchies", 2019.
"""
