"""`Router.route`: the best route between two locations, through any via points.

    service.py            leads from the stops to a route; start here
    via_points.py         joins the legs of a route with several stops
    timed.py              a route that departs at some time, or arrives by one
    custom_heuristics.py  checks and runs a user's own heuristic
    size_detours.py       why a large vehicle cannot take the way of a small one
    time_detours.py       how the time of a trip has changed its route
    result.py             the `Route`
    notices.py            its notices
    diversions.py         its notices of bans that may have diverted it
    retiming.py           the same way at other speeds
    files.py              its GPX and GIS files
    joining.py            one route from several trips

A `Route` has members with an underscore, which are hidden from users but not from these modules.
"""
