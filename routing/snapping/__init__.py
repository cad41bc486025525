"""From users' locations to points on roads, and from those to the seeds of a search.

1. `locations.py` *resolves* a location, by geocoding it if need be, and writes it into a SNAP
   record (see `network/spatial.py`).
2. `placement.py` *snaps* it: a kernel fills in the rest of the record with the point on the road.
   This is the one rule for trip ends, for every kind of query.
3. `seeds.py` turns a snap into *seeds*: the states at which a search starts or ends.

`snapped_points.py` does the first two steps for many locations at once. `waypoints.py` and
`off_network.py` put the outcome into words.
"""
