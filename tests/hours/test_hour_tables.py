"""The forms of speeds by the hour, how they stack and are kept, and the clock that they go by."""

import json
import pickle
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import geopandas
import networkx
import pandas as pd
import pytest
import shapely

from routing import InputError, Node, NoRouteError, Router
from tests.support.drawings import STEADY_CAR, Drawing

# Each way is 200 m long and usually takes 20 s. The map lies in the zone of Vaduz.
ROAD = Drawing("a-1-b---c\n\n    d", {"ab": "name=High", "bc": "", "bd": ""})
A, B, C = (Node(ord(mark)) for mark in "abc")
MONDAY, SATURDAY = "2027-03-01", "2027-03-06"


@pytest.fixture(scope="module")
def usual(tmp_path_factory):
    return ROAD.router(tmp_path_factory.mktemp("road"), STEADY_CAR)


def seconds(router, clock, day=MONDAY, ends=(A, B)):
    return round(router.route(*ends, depart_at=f"{day} {clock}").duration_s, 2)


def table(**columns):
    return pd.DataFrame(columns)


UBER = {"year": 2020, "quarter": 1, "hour_of_day": [8], "segment_id": "x", "osm_way_id": 1}
UBER |= {"osm_start_node_id": A.id, "osm_end_node_id": B.id, "speed_kph_stddev": 2.5}
HALF_SPEED_AT_EIGHT = {
    "hour": table(way_id=[1], hour=8, speed_kph=18),
    "span": table(way_id=[1], hour="8-9", speed_kph=18),
    "from and until": pd.DataFrame({"way_id": [1], "from": "8:00", "until": time(9), "speed": 18}),
    "to the last minute": table(way_id=[1], start_hour="08:00", end_hour="08:59", speed_kph=18),
    "nodes": table(u=[A.id], v=B.id, hour=8.0, speed_kph="18"),
    "name": table(name=["High"], hour=8, speed_kph=18),
    "class": table(road_class=["residential"], hour=8, speed_kph=18),
    "index": table(way_id=[1], hour=8, speed_kph=18).set_index(["way_id", "hour"])["speed_kph"],
    "wide": pd.DataFrame({"way_id": [1], 7: None, 8: 18, 9: 36}),
    "wide in miles": table(way_id=[1], speed_mph_08=18 / 1.609344),
    "wide with days": pd.DataFrame({"way_id": [1], "Mon 08:00": 18, "Tue 09:00": 9}),
    "uber": table(**UBER, speed_kph_mean=18),
    "shape": geopandas.GeoDataFrame(
        {"hour": [8], "speed_kph": 18}, geometry=[shapely.box(9, 46, 10, 48)], crs=4326
    ),
}


@pytest.mark.parametrize("layout", HALF_SPEED_AT_EIGHT)
def test_every_layout_gives_the_same_speeds(layout, usual, tmp_path):
    speeds = HALF_SPEED_AT_EIGHT[layout]
    sources = [speeds]
    if layout != "shape":
        speeds.to_csv(tmp_path / "speeds.csv", index=layout == "index", sep=";", decimal=",")
        sources.append(tmp_path / "speeds.csv")
    for source in sources:
        router = usual.with_changes(speed_kph=source)
        assert [seconds(router, clock) for clock in ("07:30", "08:30", "09:00")] == [20, 40, 20]


@pytest.mark.parametrize("name", ["speed_mph", "Speed (mph)"])
def test_a_series_that_is_named_for_another_unit_is_refused(name, usual):
    rows = table(way_id=[1], hour=8, speed=18 / 1.609344).set_index(["way_id", "hour"])
    speeds = rows["speed"].rename(name)
    with pytest.raises(InputError, match="unit is unclear"):
        usual.with_changes(speed_kph=speeds)
    assert seconds(usual.with_changes(speed_kph=speeds.to_frame()), "08:30") == 40


def test_a_vehicle_changes_its_speed_in_mid_edge(usual):
    router = usual.with_changes(slow=pd.Series({8: 2.0}).rename_axis("hour"))
    assert (seconds(router, "07:59:50"), seconds(router, "08:59:50")) == (30, 25)
    assert seconds(router, "07:59:55", ends=(A, ROAD["1"])) == 15
    route = router.route(A, B, arrive_by=f"{MONDAY} 08:00:20")
    assert abs(route.departure - datetime(2027, 3, 1, 7, 59, 50)) < timedelta(seconds=0.01)
    reached = router.isochrone(A, 20 / 60, depart_at=f"{MONDAY} 07:59:50").edges
    assert reached["length_m"].sum() == pytest.approx(150, abs=0.1)


def test_weekdays_and_nights(usual):
    rows = {"weekday": ["Mo-Fr", 6], "from": [22, 23], "until": [6, 1], "factor": [2, 3]}
    router = usual.with_changes(slow=pd.DataFrame(rows))
    assert [seconds(router, clock) for clock in ("00:30", "05:00", "23:00")] == [60, 20, 40]
    assert [seconds(router, clock, SATURDAY) for clock in ("05:00", "23:00")] == [40, 20]


def test_a_speed_of_0_closes_a_road_for_its_hours(usual):
    router = usual.with_changes(speed_kph=table(way_id=[2], hour=8, speed_kph=0))
    assert seconds(router, "08:59:45", ends=(A, C)) == 40
    with pytest.raises(NoRouteError):
        router.route(A, C, depart_at=f"{MONDAY} 07:59:30")
    route = router.route(A, C, arrive_by=f"{MONDAY} 08:30")
    assert timedelta(0) <= datetime(2027, 3, 1, 8) - route.arrival < timedelta(seconds=0.1)


def test_hours_stack_with_other_changes_and_are_kept(usual, tmp_path):
    router = usual.with_changes(speed_kph=HALF_SPEED_AT_EIGHT["hour"])
    link = shapely.LineString([ROAD["1"][::-1], ROAD["d"][::-1]])
    router.save(tmp_path / "hours.routing")
    for changed, expected_s in (
        (Router.from_file(tmp_path / "hours.routing"), [20, 40]),
        (pickle.loads(pickle.dumps(router)), [20, 40]),
        (router.with_changes(add=link), [20, 40]),
        (router.with_changes(close=3), [20, 40]),
        (router.with_changes(slow=2), [40, 80]),
        (router.with_changes(slow=table(hour=[7, 8], factor=[3, 1.5])), [60, 60]),
        (router.with_changes(speed_kph=table(way_id=[1], hour=7, speed_kph=72)), [10, 40]),
        (router.with_changes(speed_kph={1: 72}), [10, 10]),
        (router.with_changes(speed_kph={2: 72}), [20, 40]),
    ):
        assert [seconds(changed, clock) for clock in ("07:30", "08:30")] == expected_s
    assert router.route(A, B, slow=2, depart_at=f"{MONDAY} 07:59:40").duration_s == pytest.approx(
        60, abs=0.01
    )


def test_a_query_without_a_time_has_the_usual_speeds_and_says_so(usual):
    router, nodes = usual.with_changes(speed_kph=HALF_SPEED_AT_EIGHT["hour"]), [A, B]
    route = router.route(A, B)
    assert (round(route.duration_s), route.departure, route.arrival) == (20, None, None)
    for ask in (
        lambda **when: router.route(A, B, **when),
        lambda **when: router.matrix(nodes, **when),
        lambda **when: router.route_many(nodes, nodes, **when),
        lambda **when: router.isochrone(A, 1, **when),
        lambda **when: router.accessibility(nodes, nodes, **when),
        lambda **when: router.nearest_of(nodes, nodes, **when),
        lambda **when: router.costs_from(A, **when),
        lambda **when: router.flows(nodes, **when),
    ):
        assert "usual speeds" in " ".join(ask().notices)
        assert "usual speeds" not in " ".join(ask(depart_at=MONDAY).notices)


@pytest.mark.parametrize(
    ("speeds", "message"),
    [
        (table(way_id=1, hour=[8, 24], speed_kph=9), "'24' in row 1"),
        (table(way_id=1, hour=[8, None], speed_kph=9), "in row 1"),
        (table(way_id=1, weekday=[1, 7], speed_kph=9), "0 for Monday"),
        (table(way_id=1, hour=["7-9", "8"], speed_kph=[9, 10]), "rows 0, 1 give different"),
        (table(way_id=1, hour=[7, 8], speed_kph=[9, -1]), "out of range in the rows 1"),
        (table(segment=[5], hour=8, speed_kph=9), "which roads"),
        (table(hour=[8], factor=2), "as slow"),
        (table(road_class=["lane"], hour=8, speed_kph=9), "residential"),
    ],
)
def test_a_bad_table_is_refused_with_its_row(speeds, message, usual):
    with pytest.raises(InputError, match=message):
        usual.with_changes(speed_kph=speeds)


def test_a_time_with_a_zone_is_converted(usual):
    router = usual.with_changes(speed_kph=HALF_SPEED_AT_EIGHT["hour"])
    moment = datetime(2027, 3, 1, 7, 30, tzinfo=UTC)
    for depart_at in moment, pd.Timestamp(moment), "2027-03-01T07:30Z", "2027-03-01 02:30-05:00":
        route = pickle.loads(pickle.dumps(router.route(A, B, depart_at=depart_at)))
        assert (route.departure, route.departure.hour, round(route.duration_s)) == (moment, 8, 40)
    assert router.route(A, B, depart_at=f"{MONDAY} 08:30").departure == datetime(2027, 3, 1, 8, 30)
    with pytest.raises(InputError, match="only one"):
        router.route(A, B, depart_at=moment, arrive_by=moment)


def test_days_on_which_the_clocks_change(usual):
    router = usual.with_changes(slow=table(hour=[2, 3], factor=[4, 2]))
    spring = router.route(A, B, depart_at="2027-03-28 01:59:50")
    assert (round(spring.duration_s), f"{spring.arrival:%H:%M}") == (30, "03:00")
    back = router.route(A, B, arrive_by=spring.arrival)
    assert abs(back.departure - spring.departure) < timedelta(seconds=0.01)
    autumn = router.route(A, B, depart_at="2027-10-31 02:59:50+02:00")
    assert round(autumn.duration_s) == 80
    assert autumn.arrival.isoformat(timespec="minutes") == "2027-10-31T02:01+01:00"
    second = datetime(2027, 10, 31, 2, 59, 20, fold=1)
    assert round(router.route(A, B, depart_at=second).duration_s) == 60
    assert (
        round(router.route(A, B, depart_at=second.replace(tzinfo=ZoneInfo("CET"))).duration_s) == 60
    )
    for text, message in ("2027-03-28 02:30", "skip"), ("2027-10-31 02:30", "twice"):
        with pytest.raises(InputError, match=message):
            router.route(A, B, depart_at=text)


def test_an_imported_graph_has_hours_too():
    graph = networkx.path_graph(3, networkx.DiGraph)
    networkx.set_edge_attributes(graph, 100, "travel_time")
    router = Router.from_networkx(graph).with_changes(slow=table(hour=[8], factor=2))
    assert seconds(router, "07:58", ends=(Node(0), Node(2))) == 280


def test_the_command_takes_hours_and_a_time_of_arrival(run, tmp_path):
    table(hour=[8], factor=2).to_csv(tmp_path / "factors.csv", index=False)
    data = (
        "--network",
        ROAD.write(tmp_path / "road.osm"),
        "--slow-by-hour",
        tmp_path / "factors.csv",
    )
    ends = [",".join(map(str, ROAD[mark])) for mark in "ab"]
    rush, night = (
        json.loads(run("route", *ends, *data, "--arrive-by", f"{MONDAY} {clock}", "--json").out)
        for clock in ("08:30", "23:00")
    )
    assert rush["duration_s"] == pytest.approx(2 * night["duration_s"])
    assert rush["departure"] < rush["arrival"] == f"{MONDAY}T08:30:00"


def test_a_name_may_have_its_accents_apart_from_their_letters(tmp_path):
    usual = Drawing("a---b", {"ab": "name=Mäkitie"}).router(tmp_path)
    table = pd.DataFrame({"name": ["Ma\N{COMBINING DIAERESIS}kitie"], "hour": 8, "speed_kph": 3.6})
    route = usual.with_changes(speed_kph=table).route(A, B, depart_at=f"{MONDAY} 08:00")
    assert route.duration_s == pytest.approx(route.distance_m)
