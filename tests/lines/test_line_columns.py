"""What the columns of a table of lines mean, and what becomes of them."""

import pickle

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely

from routing import AddressNotFoundError, InputError, NoRouteError, Router
from tests.support.street_lines import LOCAL, at, block, streets

NAMES = ["South Street", "East Avenue", "North Street", "West Avenue"]
MPH = 1.609344


def speeds_kph(router):
    return router.edges().groupby("feature")["speed_kph"].first().round(3).tolist()


def notices(router):
    return " ".join(router.line_report().notices)


@pytest.mark.parametrize(
    ("columns", "options", "expected"),
    [
        ({"Speed (km/h)": [10, 20, 30, 40]}, {}, [10, 20, 30, 40]),
        ({"SPEED_MPH": [10] * 4}, {}, [10 * MPH] * 4),
        ({"v": [10] * 4, "speed": [99] * 4}, {"speed_mph": "V"}, [10 * MPH] * 4),
        ({"speed": [99] * 4}, {"speed_kph": 42}, [42] * 4),
        ({"speed": [99] * 4}, {"speed_kph": ""}, [25] * 4),
        ({"speed": [0, None, 30, 40]}, {}, [25, 25, 30, 40]),
        ({"maxspeed": ["10 mph", " 12,5 ", "n/a", ["30", "50"]]}, {}, [10 * MPH, 12.5, 25, 30]),
        ({"CLASS": ["Local", "Major Arterial", "motorway", "X"]}, {}, [25, 65, 100, 25]),
        ({"speed": [120, 50, 3, 0]}, {"profile": "truck"}, [85, 50, 3, 20]),
        ({"speed": [120, 50, 3, 0]}, {"profile": "foot"}, [5, 5, 3, 5]),
    ],
)
def test_speeds(columns, options, expected):
    assert speeds_kph(Router.from_lines(block(**columns), **options)) == pytest.approx(
        expected, 1e-4
    )


def test_a_speed_without_a_unit_is_in_that_of_the_countrys_signs():
    lines = streets([(-111.8, 33.4), (-111.8, 33.41)], crs=4326, SPEED_LIMIT=[25])
    router = Router.from_lines(lines)
    assert speeds_kph(router) == pytest.approx([25 * MPH], 1e-4)
    assert "is read as mph" in notices(router)
    assert speeds_kph(Router.from_lines(lines, speed_kph="SPEED_LIMIT")) == [25]


def test_the_user_is_told_what_was_used_unused_and_assumed(caplog):
    Router.from_lines(
        block(ST_NAME=NAMES, SPEED=[0, 30, 30, 30], TOLL=list("NNNY"), DIR=list("NSEW"))
    )
    assert caplog.messages == [
        "Columns in use: 'SPEED' for speeds in km/h, 'ST_NAME' for names.",
        "Columns that have no effect on routes: 'TOLL', 'DIR'.",
        "Lines whose speed is blank or 0: 1. It counts as unknown, so the car profile's 25 km/h is "
        "assumed.",
        "The lines have no column of directions, so all are two-way.",
        "The roads form one connected network.",
    ]


def test_results_say_that_speeds_were_assumed_until_the_user_gives_some():
    router = Router.from_lines(block(speed=[30, None, 30, 30]))
    assumed = "Times assume the car profile's usual speeds where the lines give none."
    ends = at(10, 0), at(300, 100)
    assert pickle.loads(pickle.dumps(router.route(*ends))).notices == [assumed]
    assert assumed in router.matrix(ends).notices
    assert assumed in router.isochrone(ends[0], 1).notices
    assert router.route(ends[0], at(200, 0)).notices == []
    assert router.with_changes(speed_kph={1: 40}).matrix(ends).notices == []


@pytest.mark.parametrize(
    ("codes", "directions"),
    [
        (["yes", "-1", "no", None], "><=="),
        (["FT", "tf ", "B", ""], "><=="),
        (["F", "T", "B", "B"], "><=="),
        ([1, -1, 0, np.nan], "><=="),
        ([True, False, False, True], ">==>"),
        (["Y", "N", "N", "N"], ">==="),
    ],
)
def test_direction_codes(codes, directions):
    lines = block(ONEWAY=codes)
    edges = Router.from_lines(lines).edges().to_crs(LOCAL)
    starts = shapely.get_point(lines.geometry[edges["feature"]].array, 0)
    is_along = shapely.dwithin(shapely.get_point(edges.geometry.array, 0), starts, 1)
    shares = pd.Series(is_along).groupby(edges["feature"].to_numpy()).mean()
    assert "".join(shares.map({1: ">", 0: "<", 0.5: "="})) == directions
    assert len(Router.from_lines(lines, "foot").edges()) == 8


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"speed": [30, -1, 999, 30]}, {}, "has -1 for the feature 'b', which is no speed.* 2"),
        ({"speed": ["30", "30", "fast", "30"]}, {}, "'fast' for the feature 'c'"),
        ({"oneway": ["FT", "N", "B", "B"]}, {}, "'N' for the feature 'b'.* direction unclear"),
        ({"oneway": ["T", "F", "F", "F"]}, {}, "'T' for the feature 'a'"),
        ({"cost": [1, 2, None, 4]}, {}, "for the feature 'c', which is no cost"),
        ({"cost": [1, 2, 3, -4]}, {}, "for the feature 'd', which is no cost"),
        ({"cost": ["1", "1,200", "3", "4"]}, {}, "'1,200' in row 'b'"),
        ({"z": [0, 0.5, 0, 0]}, {"level": "z"}, "for the feature 'b', which is no level"),
        ({"z": [0] * 4}, {"name": "label"}, "no column 'label' for name. They have: 'z'"),
        ({}, {"speed_kph": 0}, "speed_kph is 0"),
        ({}, {"speed_kph": 9, "speed_mph": 9}, "Give only one"),
        ({}, {"road_class": 3}, "road_class is 3"),
        ({}, {"tolerance_m": 500}, "tolerance_m is 500"),
        ({}, {"crs": "mine"}, "The CRS 'mine' is not known"),
        ({}, {"speed": "x"}, "no option speed for lines"),
        ({"highway": ["footway"] * 4}, {}, "None of the lines is open to the car profile"),
    ],
)
def test_bad_cells_and_options_are_refused(columns, options, message):
    with pytest.raises(InputError, match=message):
        Router.from_lines(block(index=list("abcd"), **columns), **options)


def test_costs_shape_routes_and_leave_durations_true():
    lines = block(cost=[100, 1, 1, 1], speed_kph=[36] * 4)
    route = Router.from_lines(lines).route(at(0, 0), at(300, 0))
    assert (route.cost, route.duration_s) == pytest.approx((3, 70), abs=0.01)
    by_time = Router.from_lines(lines, metric="time")
    assert by_time.route(at(0, 0), at(300, 0)).cost == pytest.approx(30, abs=0.01)
    assert "no effect on routes: 'cost'" in notices(by_time)


def test_a_negative_reverse_cost_closes_that_direction():
    router = Router.from_lines(block(cost=[1, 2, 3, 4], reverse_cost=[-1, 20, 30, 40]))
    assert router.route(at(0, 0), at(300, 0)).cost == pytest.approx(1, abs=0.01)
    assert router.route(at(300, 0), at(0, 0)).cost == pytest.approx(9, abs=0.01)


def test_edges_carry_the_index_and_columns_even_if_they_are_named_like_ours(tmp_path):
    columns = {
        "u": [9, 8, 7, 6],
        "NAME": NAMES,
        "feature": list("wxyz"),
        "odd": [1, "a", None, 2.5],
    }
    lines = block(index=[5, 5, 6, 7], built=pd.date_range("2001", periods=4), **columns)
    edges = Router.from_lines(lines).edges()
    rows = edges.drop_duplicates("way_id").sort_values("way_id")
    assert rows["feature"].tolist() == [5, 5, 6, 7]
    assert rows["line_u"].tolist() == columns["u"]
    assert rows["line_NAME"].tolist() == rows["name"].tolist() == NAMES
    assert rows["line_feature"].tolist() == list("wxyz")
    assert rows["built"].tolist() == lines["built"].tolist()
    edges.to_file(tmp_path / "edges.gpkg")
    assert len(geopandas.read_file(tmp_path / "edges.gpkg")) == 8


def test_a_routes_edges_keep_the_columns_through_pickling_and_new_links():
    index = pd.MultiIndex.from_arrays([list("aabb"), [1, 2, 1, 2]], names=["zone", "number"])
    router = Router.from_lines(block(index=index, lanes=[1, 2, 3, 4]))
    router = router.with_changes(add=streets([(150, 0), (150, 200)]))
    route = pickle.loads(pickle.dumps(router)).route(at(100, 0), at(200, 200))
    edges = pickle.loads(pickle.dumps(route)).edges
    assert edges[["zone", "number", "lanes"]].fillna({"zone": ""}).fillna(
        0
    ).to_numpy().tolist() == [
        ["a", 1, 1],
        ["", 0, 0],
        ["b", 1, 3],
    ]


def test_names_serve_directions_crossings_and_closures():
    lines = block(
        index=[10, 11, 12, 13], A=[name.split()[0] for name in NAMES], B=["St", "Ave"] * 2
    )
    router = Router.from_lines(lines, name=["A", "B"])
    crossing = router.geocode("South Street & East Avenue")
    assert (crossing.lat, crossing.lon) == pytest.approx(at(300, 0), abs=1e-6)
    assert router.route(at(10, 0), at(300, 90)).steps[1].name == "East Ave"
    ends = "South St and West Ave", "South St and East Ave"
    for road in ("south st", 10):
        assert router.route(*ends, close=road).distance_m == pytest.approx(700, abs=0.1)
    with pytest.raises(NoRouteError):
        router.route(*ends, close=[10, 12])


@pytest.mark.parametrize("columns", [{}, {"name": ["", "1", " ", None]}])
def test_without_names_no_address_is_found(columns):
    with pytest.raises(AddressNotFoundError):
        Router.from_lines(block(**columns)).geocode("South Street")


def test_labels_outlast_a_change_of_profile_and_the_deletion_of_a_row():
    lines = block(name=NAMES)
    labels = Router.from_lines(lines).edges()["name"]
    later = Router.from_lines(lines.iloc[:0:-1].reset_index(drop=True), "foot").edges()["name"]
    assert later.to_dict() == labels[labels != NAMES[0]].to_dict()


def test_matching_and_tours_work_on_lines():
    router = Router.from_lines(block(name=NAMES))
    trace = [at(x, 3) for x in range(20, 300, 40)] + [at(297, y) for y in range(20, 200, 40)]
    assert router.match(trace).edges["name"].tolist() == NAMES[:2]
    tour = router.tour([at(150, 0), at(150, 200), at(300, 100), at(0, 100)])
    assert tour.route.distance_m == pytest.approx(1000, abs=0.1)
