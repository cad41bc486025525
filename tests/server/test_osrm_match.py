"""The match service, on the toll town: Pike runs east along the equator, and Isle lies apart."""

import pytest

PIKE = [[0.001 * step, 0.00005] for step in range(2, 8)]
ISLE = [[0.1002, 0], [0.1008, 0]]


def ask(client, points, **options):
    path = ";".join(f"{lon},{lat}" for lon, lat in points)
    return client.get(f"/match/v1/driving/{path}", params=options).json()


def test_a_leg_joins_each_tracepoint_to_the_next(town):
    reply = ask(town, PIKE, steps="true", annotations="true", geometries="geojson", tidy="true")
    (matching,) = reply["matchings"]
    assert [leg["distance"] for leg in matching["legs"]] == [111.2] * 5
    assert [leg["annotation"]["distance"] for leg in matching["legs"]] == [[111.195]] * 5
    assert matching["legs"][0]["steps"][0]["name"] == "Pike"
    assert matching["confidence"] == pytest.approx(1)
    assert matching["geometry"]["coordinates"][-1] == [0.007, 0]
    assert reply["tracepoints"][2] == {
        "location": [0.004, 0],
        "name": "Pike",
        "distance": pytest.approx(5.56, abs=0.01),
        "matchings_index": 0,
        "waypoint_index": 2,
        "alternatives_count": 0,
        "hint": "",
    }


def test_outliers_are_null_and_a_jump_splits(town):
    reply = ask(town, [*PIKE[:2], [0.05, 0.05], *PIKE[2:4], *ISLE])
    assert [len(matching["legs"]) for matching in reply["matchings"]] == [3, 1]
    places = [
        point and (point["matchings_index"], point["waypoint_index"])
        for point in reply["tracepoints"]
    ]
    assert places == [(0, 0), (0, 1), None, (0, 2), (0, 3), (1, 0), (1, 1)]


def test_gaps(town):
    timestamps = "0;10;20;1000;1010;1020"
    assert len(ask(town, PIKE, timestamps=timestamps)["matchings"]) == 2
    assert len(ask(town, PIKE, timestamps=timestamps, gaps="ignore")["matchings"]) == 1


def test_waypoints_choose_the_legs_in_a_post_too(town):
    reply = ask(town, PIKE, waypoints="0;2;5", timestamps="0;9;18;27;36;45")
    assert [leg["distance"] for leg in reply["matchings"][0]["legs"]] == [222.4, 333.6]
    assert [point["waypoint_index"] for point in reply["tracepoints"]] == [
        0,
        None,
        1,
        None,
        None,
        2,
    ]
    body = {"coordinates": PIKE, "waypoints": [0, 2, 5], "timestamps": list(range(0, 50, 9))}
    assert town.post("/match/v1/driving", json=body).json() == reply


def test_radiuses_are_accuracies(town):
    beside = [[0.004, -0.0007], [0.006, -0.0007]]
    assert ask(town, beside)["code"] == "NoMatch"
    assert ask(town, beside, radiuses="30;30")["code"] == "Ok"
    assert ask(town, PIKE, radiuses="5;500;5;unlimited;0;5")["matchings"][0]["distance"] == 556


def test_members_come_in_the_order_of_osrm_5(town):
    names = list(ask(town, PIKE)["tracepoints"][0])
    assert names[:3] == ["alternatives_count", "waypoint_index", "matchings_index"]


def matched_rows(reply):
    return [row for row, point in enumerate(reply.get("tracepoints", ())) if point]


def test_a_fix_is_matched_only_where_it_is_passed_with_its_bearing(town):
    assert ask(town, PIKE, bearings=";".join(["90,10"] * 6)) == ask(town, PIKE)
    reply = ask(town, PIKE, bearings="90,10;;270,10;0,45;100,10;")
    assert (matched_rows(reply), reply["matchings"][0]["distance"]) == ([0, 1, 4, 5], 556)
    assert ask(town, PIKE, bearings=";".join(["270,10"] * 6))["code"] == "NoMatch"


def test_bearings_choose_between_two_roads(town):
    """These fixes are nearer to Pike, which runs east, than to Lane, which runs north-east."""
    fixes = [[0.0004, 0.00015], [0.0018, 0.0007]]
    for bearing, name in (("90,10", "Pike"), ("45,10", "Lane")):
        reply = ask(town, fixes, bearings=f"{bearing};{bearing}", radiuses="10;30")
        assert [point["name"] for point in reply["tracepoints"]] == [name, name]
    assert reply["tracepoints"][0]["distance"] == pytest.approx(27.8 / 2**0.5, abs=0.1)


def test_a_fix_is_matched_only_on_the_side_that_it_asks_for(town):
    """The fixes are north of the road, which is the kerb's side for someone who drives west."""
    options = {"approaches": ";curb;;opposite;;"}
    assert matched_rows(ask(town, PIKE, **options)) == [0, 2, 3, 4, 5]
    assert matched_rows(ask(town, PIKE[::-1], **options)) == [0, 1, 2, 4, 5]


@pytest.mark.parametrize(
    ("points", "options", "code"),
    [
        (PIKE[:1], {}, "InvalidOptions"),
        (PIKE * 100, {}, "TooBig"),
        (ISLE, {"timestamps": "1"}, "InvalidOptions"),
        (ISLE, {"timestamps": "9;1"}, "InvalidValue"),
        (ISLE, {"timestamps": "1;x"}, "InvalidQuery"),
        (ISLE, {"gaps": "bridge"}, "InvalidQuery"),
        (ISLE, {"alternatives": "true"}, "InvalidQuery"),
        (ISLE, {"bearings": "0,10;0,10"}, "NoMatch"),
        (PIKE, {"waypoints": "0;3"}, "InvalidValue"),
        (PIKE, {"waypoints": "0;5;9"}, "InvalidValue"),
        (PIKE, {"exclude": "toll"}, "NoMatch"),
        (PIKE + ISLE, {"waypoints": "0;7"}, "NoMatch"),
    ],
)
def test_refusals(town, points, options, code):
    assert ask(town, points, **options)["code"] == code
