"""What all queries and all results have in common."""

import json
import pickle

import geopandas
import numpy as np
import pandas as pd
import pytest

import routing
from routing import Approach, InputError, NoRouteError, OffNetworkError, Router

STOPS = ["Unioninkatu 34", "Fredrikinkatu 32", "Kaivokatu 1"]
WITH_FAILURE = [*STOPS, (0, 0)]

QUERIES = {
    "route": lambda router: router.route(*STOPS[:2]),
    "alternatives": lambda router: router.alternatives(*STOPS[:2]),
    "route_many": lambda router: router.route_many(WITH_FAILURE, STOPS[0]),
    "lines": lambda router: router.route_many(WITH_FAILURE, STOPS[0], geometry=True),
    "matrix": lambda router: router.matrix(WITH_FAILURE),
    "sparse": lambda router: router.matrix(WITH_FAILURE, max_minutes=30),
    "isochrone": lambda router: router.isochrone(WITH_FAILURE, 1),
    "nearest": lambda router: router.nearest(WITH_FAILURE),
    "nearest_of": lambda router: router.nearest_of(WITH_FAILURE, STOPS),
    "accessibility": lambda router: router.accessibility(WITH_FAILURE, STOPS),
    "flows": lambda router: router.flows(WITH_FAILURE),
}
WITH_SHAPES = {
    "route",
    "alternatives",
    "lines",
    "isochrone",
    "nearest_of",
    "accessibility",
    "flows",
}


@pytest.fixture(scope="module")
def router():
    return Router.sample()


@pytest.mark.parametrize("query", QUERIES)
def test_every_result_is_exported_and_has_the_same_four_members(router, query, tmp_path):
    result = QUERIES[query](router)
    assert getattr(routing, type(result).__name__) is type(result)
    assert type(result).__name__ in routing.__all__
    assert bool(result.notices) == (query not in ("route", "alternatives"))
    assert pickle.loads(pickle.dumps(result)).notices == result.notices
    frame = result.to_frame()
    assert type(frame) in (pd.DataFrame, geopandas.GeoDataFrame)
    if not isinstance(result, pd.DataFrame):
        as_json = json.dumps(result.to_dict(), allow_nan=False)
        assert json.loads(as_json)["notices"] == result.notices
    if query in WITH_SHAPES:
        result.save(tmp_path / "result.gpkg")
        assert len(geopandas.read_file(tmp_path / "result.gpkg")) == (
            1 if query == "route" else len(frame)
        )
    else:
        result.save(tmp_path / "result.csv")
        assert len(pd.read_csv(tmp_path / "result.csv")) == len(frame)


def test_a_matrix_as_a_dict_has_its_figures_and_its_failures(router):
    matrix = router.matrix(WITH_FAILURE)
    as_dict = matrix.to_dict()
    assert as_dict["duration_s"][0] == [*matrix.duration_s[0, :3], None]
    assert [origin["status"] for origin in as_dict["origins"]] == ["ok"] * 3 + ["off_network"]
    assert "Trips without a route: 7 of 16." in matrix.notices


@pytest.fixture
def homes():
    points = np.random.default_rng(0).uniform((60.166, 24.937), (60.176, 24.951), (12, 2))
    return pd.DataFrame(points, columns=["lat", "lon"])


@pytest.mark.parametrize("index", [range(12), list("abcdefghijkl"), list("aabbccddeeff")])
@pytest.mark.parametrize(
    "change",
    [
        lambda table: table.sort_values("origin_snap_m"),
        lambda table: table.sort_values("origin_snap_m", ignore_index=True),
        lambda table: table[table["origin_snap_m"] > table["origin_snap_m"].median()],
        lambda table: table.query("origin_snap_m > 5").reset_index(drop=True).head(4).copy(),
    ],
)
@pytest.mark.parametrize("query", ["accessibility", "nearest_of"])
def test_a_sorted_or_filtered_result_keeps_each_row_at_its_place(
    router, homes, index, change, query, tmp_path
):
    homes.index = index
    whole = getattr(router, query)(homes, STOPS)
    lat_by_snap = dict(zip(whole["origin_snap_m"], homes["lat"], strict=True))
    changed = change(whole)
    assert type(changed) is type(whole)
    changed.save(tmp_path / "rows.gpkg")
    rows = geopandas.read_file(tmp_path / "rows.gpkg")
    assert rows.geometry.y.tolist() == changed["origin_snap_m"].map(lat_by_snap).tolist()
    changed.save(tmp_path / "map.html")
    assert "leaflet" in (tmp_path / "map.html").read_text().lower()


def test_filtered_flows_keep_their_map_and_what_found_no_route(router):
    flows = router.flows(WITH_FAILURE)
    for busy in (
        flows[flows["flow"] > 0],
        flows.sort_values("flow").tail(9),
        flows.query("flow>1"),
    ):
        assert busy.unrouted is flows.unrouted
        assert "found no route" in busy.map().get_root().render()


def test_rows_that_cannot_be_told_apart_are_not_drawn_at_the_wrong_place(router, homes):
    access = router.accessibility(homes, STOPS)[[15]]  # Every home reaches all three.
    with pytest.raises(InputError, match="no longer be matched"):
        access.head(3).set_axis(list("xyz")).map()


def test_a_waypoint_is_a_location(router):
    route = router.route(*STOPS[:2])
    again = router.route(*route.waypoints)
    assert again.distance_m == pytest.approx(route.distance_m, abs=0.05)
    assert [point.label for point in again.waypoints] == [point.label for point in route.waypoints]
    assert router.matrix(route.waypoints).distance_m[0, 1] == again.distance_m
    nodes = [routing.Node(node) for node in (route.nodes[0], route.nodes[-1])]
    by_nodes = router.route(*nodes)
    assert router.route(*by_nodes.waypoints).cost == by_nodes.cost


def test_a_tag_or_a_file_stands_wherever_many_locations_do(router, tmp_path):
    pharmacies = router.places("amenity=pharmacy")
    by_tag, by_table = (router.matrix(STOPS, places) for places in ("amenity=pharmacy", pharmacies))
    assert by_tag.to_frame().equals(by_table.to_frame())
    assert router.nearest("amenity=pharmacy").index.equals(pharmacies.index)
    assert len(router.route_many(STOPS[0], "amenity=pharmacy")) == len(pharmacies)

    sheet = tmp_path / "stops.csv"
    sheet.write_text("Straße;Hausnummer;Ort\nUnioninkatu;34;Helsinki\nFredrikinkatu;32;Helsinki\n")
    expected = router.route(*STOPS[:2]).cost
    for table in (sheet, str(sheet), pd.read_csv(sheet, sep=";")):
        assert router.matrix(table).cost[0, 1] == expected
        assert router.tour(table, end="last").route.cost == expected
        assert router.route(STOPS[0], STOPS[1], via=table).cost == expected


def test_files_of_trips_demand_and_changes_are_taken_by_their_paths(router, tmp_path):
    route = router.route(*STOPS[:2])
    (trips := tmp_path / "trips.csv").write_text(f"from,to,vans\n{STOPS[0]},{STOPS[1]},3\n")
    for table in (trips, pd.read_csv(trips)):
        assert router.route_many(table)["cost"].tolist() == [route.cost]
    assert router.flows(trips, trips, "vans")["flow"].max() == 3
    with pytest.raises(InputError, match="no targets"):
        router.route_many(STOPS)

    (stops := tmp_path / "stops.csv").write_text(f"id,address\na,{STOPS[0]}\nb,{STOPS[1]}\n")
    (demand := tmp_path / "demand.csv").write_text("origin;target;trips\na;b;2,5\n")
    assert router.flows(stops, demand=demand)["flow"].max() == 2.5

    way = route.way_ids[len(route.way_ids) // 2]
    (speeds := tmp_path / "speeds.csv").write_text(f"way_id,speed_kph\n{way},7\n")
    slowed = router.with_changes(speed_kph=speeds).edges().query("way_id == @way")
    assert slowed["speed_kph"].to_numpy() == pytest.approx(7, rel=0.01)
    route.edges.query("way_id == @way")[["geometry"]].to_file(works := tmp_path / "works.gpkg")
    assert way not in router.route(*STOPS[:2], close=works).way_ids


@pytest.mark.parametrize("numbers", [[5, 10, 15], (5, 10, 15), np.array([5, 10, 15])])
def test_minutes_are_not_taken_for_weights(router, numbers):
    with pytest.raises(InputError, match="minutes="):
        router.accessibility(STOPS, STOPS, numbers)
    assert router.accessibility(STOPS, STOPS, weights=numbers)[15].tolist() == [30] * 3
    assert router.accessibility(STOPS, STOPS, numbers, 60)[60].tolist() == [30] * 3


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda router: router.prepare("ch", landmarks=8), "setting of 'alt'"),
        (lambda router: router.prepare("cch", strategy="avoid"), "setting of 'alt'"),
        (lambda router: router.prepare("alt", landmarks=True), "landmarks is True"),
        (lambda router: router.route(*STOPS[:2], trace="no"), "trace is 'no'"),
        (lambda router: router.route(*STOPS[:2], turn_at_via="no"), "turn_at_via"),
        (lambda router: router.route(*STOPS[:2], max_snap_m=True), "snap limit"),
        (lambda router: router.route_many(STOPS, STOPS, geometry="no"), "geometry"),
        (lambda router: router.flows(STOPS, geometry="no"), "geometry"),
        (lambda router: router.edges(geometry="no"), "geometry"),
        (lambda router: router.isochrone(STOPS, each="no"), "each"),
        (lambda router: router.isochrone(STOPS, True), "minutes is True"),
        (lambda router: router.nearest(STOPS[0], True), "count is True"),
        (lambda router: router.matrix(STOPS).origin("Kaivokatu 1"), "position"),
        (lambda router: router.suggest(3), "text is 3"),
        (lambda router: router.accessibility(STOPS, STOPS).map(tiles="no"), "tiles"),
        (lambda router: Approach(STOPS[0], any_road="no"), "any_road"),
    ],
)
def test_an_argument_that_does_not_apply_or_has_the_wrong_type_is_refused(router, ask, cause):
    with pytest.raises(InputError, match=cause):
        ask(router)


def test_an_error_has_its_cause_its_hint_and_its_stops(router):
    with pytest.raises(OffNetworkError) as failure:
        router.route(STOPS[0], STOPS[1], via=[STOPS[2], (0, 0)])
    error = pickle.loads(pickle.dumps(failure.value))
    assert (error.stops, str(error)) == ((2,), f"{error.cause} {error.hint}")
    assert "km from the nearest usable road" in error.cause
    assert "max_snap_m" in error.hint

    with pytest.raises(routing.AddressNotFoundError) as failure:
        router.route(STOPS[0], "Nowhere Lane 99")
    assert pickle.loads(pickle.dumps(failure.value)).stops == (1,)
    with pytest.raises(NoRouteError, match="closed") as failure:
        router.route(STOPS[0], STOPS[1], close="Fredrikinkatu")
    assert failure.value.stops == (1,)


@pytest.mark.parametrize("name", routing.__all__)
def test_every_exported_name_can_be_imported(name):
    assert getattr(routing, name) is not None
