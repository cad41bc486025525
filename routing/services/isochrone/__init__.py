"""`Router.isochrone`: the roads and the area within some time or distance of a location.

`service.py` snaps the locations. `reach.py` searches from them, and lists the roads that are
entered in time. `outline.py` draws the area around those, when `result.py` is first asked for it,
and `far_roads.py` finds what to cut out of it. `assumptions.py` has the notices about the search.
`limits.py` reads the minutes or metres, `entered_edges.py` has the kernel of `reach.py`, and
`timed.py` deals with speeds and rules that change on the way. `near_bans.py` adds the trips that a
ban makes arrive before their deadline.
"""
