"""Speed limits, against the same streets with those limits in their tags."""

from pathlib import Path

import geopandas
import pandas as pd
import pytest
import shapely

from routing import InputError
from tests.support.drawings import STEADY_CAR, Drawing

PICTURE = "a---b---c---d---e---f"
CAR = STEADY_CAR.replace(speeds_kph={"residential": 36, "service": 15, "motorway": 100})
WAYS = {"ab": "maxspeed=50", "bc": "highway=service", "cd": "maxspeed=20", "def": "maxspeed=50"}
TOWN = Drawing(PICTURE, WAYS)
# Its outline cuts the last edge at e.
ZONE = shapely.box(9.49, 46.99, TOWN["e"][1], 47.01)


@pytest.fixture(scope="module")
def router(tmp_path_factory):
    return TOWN.router(tmp_path_factory.mktemp("town"), CAR)


def times_s(router, **keywords):
    trips = "ab", "bc", "cd", "de", "ef", "fa"
    return [router.route(TOWN[a], TOWN[b], **keywords).duration_s for a, b in trips]


def test_a_zone_is_driven_like_mapped_limits_and_speeds_nothing_up(router, tmp_path):
    ways = {"ab": "maxspeed=30", "bc": WAYS["bc"], "cd": WAYS["cd"], "de": "maxspeed=30"}
    signposted = Drawing(PICTURE, ways | {"ef": "maxspeed=50"}).router(tmp_path, CAR)
    limited = router.with_changes(speed_limit_kph={ZONE: 30})
    assert times_s(limited) == pytest.approx(times_s(signposted), abs=0.02)
    assert "With changed speeds" in str(limited.route(TOWN["a"], TOWN["f"]).circumstances)


def test_a_motorway_is_driven_nearer_to_its_limit(tmp_path):
    fast, slow = (
        Drawing("a---b", {"ab": f"highway=motorway maxspeed={kph}"}).router(tmp_path, CAR)
        for kph in (120, 80)
    )
    limited = fast.with_changes(speed_limit_kph=80)
    assert list(limited.edges()["duration_s"]) == pytest.approx(list(slow.edges()["duration_s"]))


@pytest.mark.parametrize(("profile", "expected_kph"), [("bike", 10), ("foot", 5)])
def test_a_limit_caps_a_cyclist_and_does_not_hurry_a_walker(tmp_path, profile, expected_kph):
    limited = TOWN.router(tmp_path, profile).with_changes(speed_limit_kph={ZONE: 10})
    assert limited.edges()["speed_kph"].iloc[0] == pytest.approx(expected_kph, abs=0.01)


def test_a_queue_keeps_its_speed_and_night_traffic_obeys_the_limit(router):
    ways = [TOWN.way_id("ab")] * 2 + [TOWN.way_id("def")] * 2
    hours = pd.DataFrame({"way_id": ways, "hour": [8, 2] * 2, "speed_kph": [10, 60] * 2})
    limited = router.with_changes(speed_kph=hours, speed_limit_kph={ZONE: 30})
    for hour, inside_kph, outside_kph in (("08", 10, 10), ("02", 24, 60), ("12", 24, 40)):
        first, _, _, inside, outside, _ = times_s(limited, depart_at=f"2027-03-01 {hour}:00")
        expected_s = [720 / kph for kph in (inside_kph, inside_kph, outside_kph)]
        assert [first, inside, outside] == pytest.approx(expected_s, abs=0.05)


def test_a_speed_for_an_area_tells_that_it_is_no_limit(router):
    def notices(**changes):
        return router.with_changes(**changes).route(TOWN["a"], TOWN["f"]).notices

    (notice,) = notices(speed_kph={ZONE: 30})
    assert "faster than they were: 4." in notice
    assert "speed_limit_kph" in notice
    assert notices(speed_kph={ZONE: 10}) == notices(speed_limit_kph={ZONE: 30}) == []


@pytest.mark.parametrize("limit", [0, -30, None, 1001])
def test_a_limit_out_of_range_is_refused(router, limit):
    with pytest.raises(InputError, match="speed_limit_kph is missing or out of range"):
        router.with_changes(speed_limit_kph={ZONE: limit})


@pytest.mark.parametrize("column", [{"maxspeed": "30"}, {"Speed limit (mph)": 30 / 1.609344}])
def test_the_command_compares_a_file_of_zones(run, column):
    TOWN.write(Path("town.osm"))
    geopandas.GeoDataFrame([column], geometry=[ZONE], crs=4326).to_file("zone.geojson")
    for name, mark in (("homes.csv", "a"), ("clinics.csv", "b")):
        pd.DataFrame([TOWN[mark]], columns=["lat", "lon"]).to_csv(name, index=False)
    words = "--network", "town.osm", "--speed-limits", "zone.geojson", "--before-and-after"
    outcome = run("nearest-of", "homes.csv", "clinics.csv", *words)
    assert float(outcome.column("difference")[0]) == pytest.approx(720 / 24 - 720 / 40, abs=0.02)
    assert "Faster" not in outcome.err
