"""From an importer's table of roads to a network of junctions, edges and permitted turns.

Start with `assemble.py`, which calls the other steps in order.

    roads.py              what an importer delivers; `attributes.py` makes it from dictionaries
    turns.py              the states and arcs of the search graph, with turn restrictions
    turn_delays.py        the time that each turn takes
    restricted_roads.py   how private and destination-only roads keep through traffic out
    access.py             the penalties of arcs, and what is cut off from the main network
    derived.py            what a saved file leaves out, because it is quick to work out again
    extension.py          the same network with a user's new links
"""
