"""How much one request may ask for. docs/http-api.md states the same figures.

The limits on an uploaded GPX file belong to its reader, `routing.io.gpx`.
"""

MAX_URL_BYTES = 60_000
MAX_BODY_BYTES = 200_000
MAX_TEXT_CHARACTERS = 200
MAX_SUGGESTIONS = 20
MAX_ROUTE_POINTS = 500
MAX_TABLE_POINTS = 2000
MAX_TABLE_CELLS = 1_000_000
MAX_TRIP_POINTS = 200
MAX_ALTERNATIVES = 7
MAX_NEAREST = 100
MAX_ISOCHRONE_MINUTES = 120
MAX_ISOCHRONE_DISTANCE_M = 100_000
MAX_ISOCHRONE_BANDS = 10
MAX_WAITING_JOBS = 64
MAX_STOPS = 25
MAX_STOP_LIST_BYTES = 1_000_000
MAX_CLOSURES = 20
MAX_CLOSURE_GAP_M = 50
"""How far a point to close may be from its road."""
MAX_AREA_CORNERS = 30
MAX_AREA_SPAN_KM = 50
MAX_TRUCK_SIZES = 20
"""How many sizes a worker accepts in its life. Each is a network that is built and cached."""
MAX_TRUCKS_LOADED = 4
"""How many of those networks a worker keeps in memory."""
