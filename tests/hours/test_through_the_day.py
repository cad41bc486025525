"""A trip's duration through the day, and speeds that are learnt by the hour."""

import json

import numpy as np
import pandas as pd
import pytest

from routing import InputError, Node
from tests.support.drawings import EXACT_ALGORITHMS, STEADY_CAR, Drawing

# The road is 1 km long and usually takes 100 s. The map's clock is an hour ahead of UTC in winter.
ROAD = Drawing("a---b---c---d---e---f", dict.fromkeys(["ab", "bc", "cd", "de", "ef"], ""))
ENDS = Node(ord("a")), Node(ord("f"))
RUSH = pd.DataFrame({"hour": [8], "factor": 2})


@pytest.fixture(scope="module")
def usual(tmp_path_factory):
    return ROAD.router(tmp_path_factory.mktemp("road"), STEADY_CAR)


def test_each_departure_of_the_day_has_its_duration(usual):
    closed = pd.DataFrame({"way_id": [3], "hour": 3, "speed_kph": 0})
    router = usual.with_changes(speed_kph=closed, slow=RUSH)
    table = router.departures(*ENDS, "2027-03-01", every_minutes=60)
    expected_s = [{3: np.nan, 8: 200}.get(hour, 100) for hour in range(24)]
    assert table["duration_s"].tolist() == pytest.approx(expected_s, abs=0.1, nan_ok=True)
    assert table["departure"].dt.hour.tolist() == list(range(24))
    assert "1 of 24" in table.notices[0]
    assert len(router.departures(*ENDS, "2027-03-28", every_minutes=60)) == 23
    assert "Nothing on this trip" in usual.departures(*ENDS, "2027-03-01").notices[0]
    for day, minutes in ("2027-03-01 08:00", 30), ("soon", 30), ("2027-03-01", 0):
        with pytest.raises(InputError):
            router.departures(*ENDS, day, every_minutes=minutes)


@pytest.mark.slow
def test_a_comparison_and_its_map_follow_the_clock(usual):
    router, when = usual.with_changes(slow=RUSH), {"depart_at": "2027-03-01 07:59:10"}
    table = router.compare(*ENDS, **when)
    assert table.by_trip["cost"].tolist() == pytest.approx([150] * len(table), abs=0.1)
    assert table["optimal"].all()
    assert any("changes during the trip" in text for text in table.notices)
    assert "07:59" in table.map().get_root().render()
    for algorithm in EXACT_ALGORITHMS:
        route = router.route(*ENDS, algorithm, trace=True, **when)
        assert set(route.explored["way_id"]) >= set(route.way_ids)


def test_an_assignment_says_that_its_router_has_no_hours(usual):
    router = usual.with_changes(slow=RUSH)
    traffic = router.assign([ENDS[0]], [ENDS[1]], 1, depart_at="2027-03-01 08:10")
    assert any("no speeds by the hour" in text for text in traffic.notices)
    at_noon = traffic.router.route(*ENDS, depart_at="2027-03-01 12:00")
    assert at_noon.duration_s == pytest.approx(200, abs=0.1)


def test_a_tour_drives_on_through_the_hour_that_the_clocks_skip(usual):
    router = usual.with_changes(slow=pd.DataFrame({"hour": [3], "factor": 2}))
    tour = router.tour(list(ENDS), depart_at="2027-03-28 01:50", service_minutes=20)
    assert [leg.duration_s for leg in tour.route.legs] == pytest.approx([100, 200], abs=0.1)


def test_only_a_tour_without_a_time_says_that_the_hours_are_unused(usual):
    router = usual.with_changes(slow=RUSH)
    assert any("No time was given" in text for text in router.tour(list(ENDS)).notices)
    for hour, leg_s in ("08:00", 200), ("12:00", 100):
        tour = router.tour(list(ENDS), depart_at=f"2027-03-01 {hour}")
        assert tour.route.legs[0].duration_s == pytest.approx(leg_s, abs=0.1)
        assert not any("No time was given" in text for text in tour.notices + tour.route.notices)


@pytest.mark.slow
def test_the_command_prints_the_day_and_writes_a_chart(run, tmp_path):
    RUSH.to_csv("rush.csv", index=False)
    words = "departures", "node 97", "node 102", "2027-03-01", "--slow-by-hour", "rush.csv"
    words += "--network", ROAD.write(tmp_path / "road.osm")
    lines = run(*words, "--output", "day.png", "--output", "day.csv").out.splitlines()
    assert [line[:5] for line in lines if line.count("#") == 40] == ["08:00", "08:30"]
    assert lines[17].split()[:3] == ["08:00", "08:05", "4.8"]
    assert (tmp_path / "day.png").read_bytes().startswith(b"\x89PNG")
    rows = json.loads(run(*words, "--json").out)["rows"]
    assert [row["duration_s"] for row in rows] == pytest.approx(
        pd.read_csv("day.csv")["duration_s"]
    )


def test_speeds_are_learnt_for_the_local_hours_that_were_driven(usual):
    shares = np.linspace(0.02, 0.98, 25)
    points = np.add(ROAD["a"], np.outer(shares, np.subtract(ROAD["f"], ROAD["a"])))
    traces = pd.concat(
        pd.DataFrame(points, columns=["lat", "lon"]).assign(
            trip=f"{hour} {minute}",
            time=pd.Timestamp(f"2027-03-01 {hour}:{minute}Z")
            + pd.to_timedelta(shares * whole_s, "s"),
        )
        for hour, whole_s in ((7, 250), (22, 110))
        for minute in range(10, 50, 4)
    )
    match = usual.match(traces, by="trip")
    speeds = match.speeds_kph(by="hour")
    assert set(speeds["hour"]) == {8, 23}
    assert set(speeds["observations"]) == {0, 10}
    assert "00:00 to 08:00, 09:00 to 23:00" in speeds.attrs["notices"][-1]
    router = usual.with_changes(speed_kph=speeds)
    durations_s = [
        router.route(*ENDS, depart_at=f"2027-03-02 {hour}:30").duration_s for hour in (8, 12, 23)
    ]
    assert durations_s == pytest.approx([250, 100, 110], rel=0.05)
    with pytest.raises(InputError, match="hour"):
        match.speeds_kph(by="minute")
