"""The server gives the trips that Python does, also on a user's own speeds."""

import random
from itertools import product

import httpx
import pandas as pd
import pytest

from routing import Router
from tests.support.random_towns import towns_with_one_main_network

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("seed", "profile"), [(3, "car"), (5, "car"), (7, "foot")])
def test_routes_and_tables_equal_a_batch(seed, profile, serve, tmp_path):
    town, rng = towns_with_one_main_network(seed)[-1], random.Random(seed)
    speeds = {
        town.drawing.way_id(street): rng.choice([0, 9, 30, 50, 70]) for street in town.streets
    }
    (tmp_path / "speeds.csv").write_text(
        "way_id,speed,profile\n"
        + "".join(f"{way_id},{kph},{profile}\n" for way_id, kph in speeds.items())
    )
    source = town.drawing.write(tmp_path / "town.osm")
    server = serve("--osm", source, "--profile", profile, "--speeds", tmp_path / "speeds.csv")
    router = Router.from_file(source, profile, connectors=False)
    router = router.with_changes(speed_kph=pd.read_csv(tmp_path / "speeds.csv"))
    points = [tuple(round(x, 6) for x in town.lat_lon(town.random_point(rng))) for _ in range(8)]

    def ask(service, *stops):
        coordinates = ";".join(f"{lon},{lat}" for lat, lon in stops)
        return httpx.get(
            f"{server.url}/{service}/v1/{profile}/{coordinates}", trust_env=False, timeout=300
        ).json()

    table, matrix = ask("table", *points), router.matrix(points)
    trips = matrix.to_frame()
    assert set(trips["status"]) == {"ok", "no_route"}
    assert [waypoint["distance"] for waypoint in table["sources"]] == [
        matrix.origin(row).snap_distance_m for row in range(8)
    ]
    for trip, (row, column) in zip(trips.itertuples(), product(range(8), repeat=2), strict=True):
        reply, cell = ask("route", points[row], points[column]), table["durations"][row][column]
        if trip.status != "ok":
            assert (reply["code"], cell) == ("NoRoute", None)
            continue
        assert [reply["routes"][0]["duration"], cell] == pytest.approx(
            [trip.duration_s] * 2, abs=0.051
        )
        assert [waypoint["distance"] for waypoint in reply["waypoints"]] == [
            trip.origin_snap_m,
            trip.target_snap_m,
        ]
        assert " ".join(reply["routes"][0].get("notices", [])) == trip.reason
    server.stop()
