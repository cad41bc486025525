"""OSRM's HTTP API, so that OSRM's clients can use this server.

Start at `dispatch`. It has `query` read the request, by the rules in `options`, and then calls one
of the services: `route`, `table`, `nearest`, `match` or `trip`. Those take their locations from
`coordinates`, and describe their results with `route_objects`, `step_objects` and `lines`.
"""

from routing.server.osrm.dispatch import OSRM_PATHS, OsrmApi, warm_up

__all__ = ["OSRM_PATHS", "OsrmApi", "warm_up"]
