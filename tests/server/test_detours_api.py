"""/api/detours says what a truck's size and a time cost, and names the cause."""

import pandas as pd
import pytest

from routing import TRUCK, Router
from tests.support.asgi import client_of, run_async
from tests.support.detour_towns import LOW_TOWN, tags, two_ways

ENDS = {"from": "0,-0.001", "to": "0,0.011"}


@pytest.fixture
def detours(tmp_path):
    """Gives the reply for a map, the changes to its router, and each of some requests."""
    path = tmp_path / "town.osm"

    async def replies(changes, questions):
        client = client_of(
            lambda: Router.from_file(path).with_changes(**changes), profiles=("car", "truck")
        )
        return [(await client.get("/api/detours", params=ENDS | each)).json() for each in questions]

    def ask(osm, *questions, **changes):
        path.write_text(osm)
        return run_async(replies(changes, questions))

    ask.path = path
    return ask


def causes(reply):
    return {detour["kind"]: detour["causes"] for detour in reply["detours"]}


@pytest.mark.sampled(every=10)
@pytest.mark.parametrize(
    ("town", "expected"),
    [
        (two_ways(tags(maxheight=3.6, tunnel__name="Bore")), ["too high for Bore (3.6 m)"]),
        (two_ways(tags(maxheight="12'0&quot;", ref="B2")), ["too high for B2 (3.65 m)"]),
        (
            two_ways(tags(name="Weak", maxweight=7.5, maxwidth__physical=2.2)),
            ["too wide for Weak (2.2 m)", "too heavy for Weak (7.5 t)"],
        ),
        (two_ways(tags(maxaxleload=5)), ["too heavy for an unnamed road (5 t on an axle)"]),
        (
            two_ways(tags(name="Barred"), tags(barrier="height_restrictor")),
            ["too large or heavy for a barrier on Barred"],
        ),
        (two_ways(tags(maxheight__backward=3, maxlength=12)), None),
        (two_ways(tags(hgv="no", maxheight=3)), None),
    ],
    ids=["tunnel", "feet", "two limits", "axle", "barrier", "fits", "no trucks at all"],
)
def test_a_size_is_blamed_only_where_it_is_the_cause(detours, town, expected):
    (reply,) = detours(town, {"profile": "truck"})
    assert causes(reply).get("size") == expected
    if expected:
        unlimited = TRUCK.replace(height_m=None, width_m=None, weight_t=None, axle_load_t=None)
        routes = [
            Router.from_file(detours.path, each).route(*ENDS.values())
            for each in (TRUCK, unlimited)
        ]
        figures = reply["route"], *reply["detours"]
        assert [each["duration_s"] for each in figures] == [route.duration_s for route in routes]


@pytest.mark.slow
def test_a_size_that_leaves_no_route_is_named(detours):
    town = two_ways(tags(name="Low", maxheight=3.5), long_tags=tags(access="no"))
    (reply,) = detours(town, {"profile": "truck", "from": "0,-0.0005", "to": "0,0.0105"})
    assert causes(reply) == {"size": ["too high for Low (3.5 m)"]}


@pytest.mark.slow
def test_a_ban_is_blamed_only_while_it_is_met(detours):
    times = [
        {"depart_at": "2027-03-01T08:00"},
        {"depart_at": "2027-03-01T06:59:55"},
        {"arrive_by": "2027-03-01T09:00:30"},
        {"depart_at": "2027-03-01T12:00"},
    ]
    *banned, noon = map(causes, detours(LOW_TOWN, *times))
    assert banned == [{"timed_bans": ["<i>Low is closed at that time"]}] * 3
    assert noon == {"time": ["<i>Low is open at that time"]}


@pytest.mark.slow
def test_speeds_by_the_hour_are_named(detours):
    speeds = pd.DataFrame({"way_id": 1, "hour": [8, 9], "speed_kph": [10, 55]})
    times = [{"depart_at": f"2027-03-01T{hour}:10"} for hour in ("08", "09", "12")]
    assert list(map(causes, detours(two_ways(), *times, speed_kph=speeds))) == [
        {"time": ["another way is best at the speeds of that time"]},
        {"time": ["the speeds differ at that time"]},
        {},
    ]
