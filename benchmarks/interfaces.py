"""Every feature through Python, the command line and HTTP, with peak memory.

python -m benchmarks.interfaces FILE [PROFILE ...]

Networks and preprocessing come from the cache. Prints a Markdown table.
"""

import contextlib
import sys
import tempfile
from pathlib import Path

import httpx
import numpy as np

from benchmarks.batch import write_points
from benchmarks.common import median_s, random_points, random_trips, run_measured, seconds
from benchmarks.server import running
from routing import Router, RoutingError, before_and_after

TRIPS, BATCH_ROWS, TABLE_SIDE, MINUTES = 20, 10_000, 100, 15
FIXES, DEPARTURE, DAY = 100, "2027-03-01T08:00", "2027-03-01"
SITES, SITE_HOMES, SAMPLED_ORIGINS = 5, 1000, 200


def an_address(router: Router, trips: list) -> str:
    """The name of a street that is found without doubt."""
    for name in (step.name for trip in trips for step in router.route(*trip).steps):
        for place in router.suggest(name):
            with contextlib.suppress(RoutingError):
                return router.geocode(place.label).label
    sys.exit("No street in this file can be looked up.")


def measure(source: Path, profile: str, folder: Path) -> dict[str, list[str]]:
    """For each feature: Python, the command with its peak memory, and HTTP."""
    router = Router.from_file(source, profile)
    router.prepare("ch")
    router.prepare("alt")
    trips = random_trips(router.with_changes(avoid="tolls"), TRIPS)
    points = random_points(router, BATCH_ROWS)
    address, stops = an_address(router, trips), points[:TABLE_SIDE]
    page, out = folder / "map.html", folder / "out.csv"
    batch = write_points(folder / "trips.csv", origin=points, target=points[::-1])
    table = write_points(folder / "stops.csv", origin=stops)
    a, b = ("{},{}".format(*point) for point in trips[0])
    homes = write_points(folder / "homes.csv", origin=points)
    places = write_points(folder / "places.csv", target=stops)
    visits = np.array([trip[0] for trip in trips])
    tour = write_points(folder / "tour.csv", origin=visits)
    fixes = max((router.route(*trip).coordinates for trip in trips), key=len)[: 3 * FIXES : 3]
    trace, speeds = write_points(folder / "trace.csv", origin=fixes), folder / "speeds.csv"
    slower = 0.6 * router.edges(geometry=False)["speed_kph"]
    slower.to_csv(speeds)

    few_homes = write_points(folder / "few-homes.csv", origin=points[:SITE_HOMES])
    rush = folder / "rush.csv"
    rush.write_text("from,until,factor\n07:00,08:05,1.6\n16:00,19:00,1.4\n")
    hourly, (way_id, *_) = router.with_changes(slow=rush), router.route(*trips[0]).way_ids

    def accessibility_with_and_without_closure():
        closures = None, [way_id]
        sides = (
            router.accessibility(points, stops, minutes=MINUTES, close=way) for way in closures
        )
        return before_and_after(*sides)

    def osrm(service, places, options=""):
        coordinates = ";".join(f"{lon},{lat}" for lat, lon in places)
        return f"/{service}/v1/{profile}/{coordinates}?{options}"

    features = {
        "Address": (
            [lambda: router.geocode(address)],
            ["geocode", address],
            [f"/api/geocode?q={address}"],
        ),
        "Route and directions": (
            [lambda trip=trip: router.route(*trip).steps for trip in trips],
            ["route", a, b],
            [osrm("route", trip, "steps=true") for trip in trips],
        ),
        "Route avoiding tolls": (
            [lambda trip=trip: router.route(*trip, "alt", avoid="tolls") for trip in trips],
            ["route", a, b, "--algorithm", "alt", "--avoid", "tolls"],
            [osrm("route", trip, "exclude=toll") for trip in trips],
        ),
        "Map of an A* search": (
            [lambda: router.route(*trips[0], "astar", trace=True).map().save(page)],
            ["route", a, b, "--algorithm", "astar", "--map", page],
            [f"/api/trace?from={a}&to={b}&profile={profile}&algorithm=astar"],
        ),
        f"{MINUTES}-minute isochrone": (
            [lambda: router.isochrone(trips[0][0], MINUTES).polygons],
            ["isochrone", a, "--minutes", MINUTES],
            [f"/api/isochrone?from={a}&profile={profile}&minutes={MINUTES}"],
        ),
        f"{TABLE_SIDE} x {TABLE_SIDE} matrix": (
            [lambda: router.matrix(stops)],
            ["matrix", table, "--output", out],
            [osrm("table", stops, "annotations=duration,distance")],
        ),
        f"Batch of {BATCH_ROWS:,}": (
            [lambda: router.route_many(points, points[::-1])],
            ["batch", batch, "--output", out],
            [],
        ),
        "Route at a given time": (
            [lambda trip=trip: router.route(*trip, depart_at=DEPARTURE) for trip in trips],
            ["route", a, b, "--depart-at", DEPARTURE],
            [f"/api/route.geojson?from={a}&to={b}&profile={profile}&depart_at={DEPARTURE}"],
        ),
        "New speeds and a route": (
            [lambda: router.with_changes(speed_kph=slower).route(*trips[0])],
            ["route", a, b, "--speeds", speeds],
            [],
        ),
        "Three alternatives": (
            [lambda trip=trip: router.alternatives(*trip) for trip in trips],
            ["route", a, b, "--alternatives", 2],
            [osrm("route", trip, "alternatives=2") for trip in trips],
        ),
        f"Tour of {TRIPS} stops": (
            [lambda: router.tour(visits)],
            ["tour", tour, "--output", out],
            [osrm("trip", visits)],
        ),
        f"Matching up to {FIXES} fixes": (
            [lambda: router.match(fixes).routes],
            ["match", trace],
            [osrm("match", fixes)],
        ),
        f"3 nearest of {TABLE_SIDE}, for {BATCH_ROWS:,}": (
            [lambda: router.nearest_of(points, stops, 3)],
            ["nearest-of", homes, places, "--k", 3, "--output", out],
            [],
        ),
        "Accessibility of the same": (
            [lambda: router.accessibility(points, stops, minutes=MINUTES)],
            ["accessibility", homes, places, "--minutes", MINUTES, "--output", out],
            [],
        ),
        f"Flows, {TABLE_SIDE} x {TABLE_SIDE}": (
            [lambda: router.flows(stops)],
            ["flows", table, "--output", out],
            [],
        ),
        "Assignment of the same": (
            [lambda: router.assign(stops)],
            ["assign", table, "--output", out],
            [],
        ),
        "Accessibility with competition": (
            [lambda: router.accessibility(points, stops, minutes=MINUTES, competition=True)],
            [
                "accessibility",
                homes,
                places,
                "--minutes",
                MINUTES,
                "--competition",
                "--output",
                out,
            ],
            [],
        ),
        "Accessibility before and after a closure": (
            [accessibility_with_and_without_closure],
            [
                *("accessibility", homes, places, "--minutes", MINUTES, "--output", out),
                *("--close", way_id, "--before-and-after"),
            ],
            [],
        ),
        f"The best {SITES} of {TABLE_SIDE} sites, for {SITE_HOMES:,}": (
            [lambda: router.best_sites(points[:SITE_HOMES], stops, SITES, minutes=5)],
            ["best-sites", few_homes, places, "--k", SITES, "--minutes", 5, "--output", out],
            [],
        ),
        "Costs to every junction": (
            [lambda trip=trip: router.costs_from(trip[0]) for trip in trips],
            ["costs-from", a, "--output", out],
            [],
        ),
        f"Betweenness from {SAMPLED_ORIGINS} origins": (
            [lambda: router.betweenness(sample=SAMPLED_ORIGINS)],
            ["betweenness", "--sample", SAMPLED_ORIGINS, "--output", out],
            [],
        ),
        "A trip through the day, with two rush hours": (
            [lambda: hourly.departures(*trips[0], DAY)],
            ["departures", a, b, DAY, "--slow-by-hour", rush],
            [],
        ),
    }

    def each_s(calls):
        return median_s(lambda: [call() for call in calls], runs=3) / len(calls)

    command, data = [sys.executable, "-m", "routing"], ["--osm", source, "--profile", profile]
    rows = {}
    with running([*command, "serve", *data]) as server, httpx.Client(timeout=60) as client:
        for name, (calls, words, paths) in features.items():
            python_s = each_s(calls)
            command_s, peak_mb = min(run_measured([*command, *words, *data]) for _ in range(2))
            requests = [lambda p=p: client.get(server.url + p).raise_for_status() for p in paths]
            http = seconds(each_s(requests)) if requests else ""
            rows[name] = [seconds(python_s), f"{seconds(command_s)}, {peak_mb:.0f} MB", http]
        rows["Server's own memory"] = ["", "", f"{server.memory_mb():.0f} MB"]
    return rows


def main(source: Path, profiles: list[str]) -> None:
    print(f"| {source.name} | Profile | Python | Command | HTTP |\n|---|---|---|---|---|")
    for profile in profiles:
        with tempfile.TemporaryDirectory() as folder:
            for name, cells in measure(source, profile, Path(folder)).items():
                print(f"| {name} | {profile} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["car", "bike", "foot"])
