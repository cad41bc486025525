"""`Router.route`: the best route between two locations, through any via points.

`service.py` leads from the stops to a `Route`, which is in `result.py`. `via_points.py` joins the
legs of a route with several stops. `custom_heuristics.py` checks and runs a user's own heuristic.
"""
