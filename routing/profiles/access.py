"""The access levels of roads, nodes and turns, from the most open to the most restricted.

Saved networks hold these numbers. `access_rules.py` derives them from tags.
"""

OPEN = 0
DESTINATION = 1
"""For trips that start or end there. Any other trip pays a penalty for passing through."""
PRIVATE = 2
"""Like DESTINATION, but with twice the penalty."""
CLOSED = 3
