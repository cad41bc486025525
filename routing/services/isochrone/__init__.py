"""`Router.isochrone`: the roads and the area within some time of a location.

`service.py` snaps the locations. `reach.py` searches from them, and lists the roads that are
entered in time. `outline.py` draws the area around those, when `result.py` is first asked for it.
"""
