"""Directions for those who push a bicycle, cross a square or keep to the left."""

import pytest

from routing import Router
from tests.support.directions import instructions, steps_of

SINGAPORE, VADUZ = (1.35, 103.8), (47.0, 9.5)


@pytest.fixture(autouse=True)
def _close_up(monkeypatch):
    monkeypatch.setattr("tests.support.drawings.CELL_M", 10)


def test_a_cyclist_is_told_when_to_push_and_when_to_ride(tmp_path):
    picture = "a-1---b---x\n\n\n\n      c---2-d"
    ways = {"abx": "name=High", "bc": "highway=footway", "cd": "name=Mill"}
    steps = steps_of(tmp_path, picture, ways, profile="bike")
    assert [(step.instruction, step.pushed) for step in steps[:-1]] == [
        ("Head east on High", False),
        ("Get off and push: turn right onto the footpath", True),
        ("Ride again: turn left onto Mill", False),
    ]


def test_pushing_is_a_step_even_where_the_street_goes_straight_on(tmp_path):
    ways = {"ab": "name=High", "cb": "name=High oneway=yes", "cd": "name=High"}
    picture = "a-1-b--3--c-2-d"
    assert instructions(tmp_path, picture, ways, profile="bike")[1:-1] == [
        "Get off and push: continue on High",
        "Ride again: continue on High",
    ]
    assert instructions(tmp_path, picture, ways, "32", "bike")[0] == (
        "Push your bike: head east on High"
    )


FORK = "                  c\na-1---b\n            2\n                  d"


@pytest.mark.parametrize(("tags", "count"), [("", 3), ("oneway=-1", 2)])
def test_a_branch_that_must_be_pushed_is_no_competitor(tmp_path, tags, count):
    ways = {"abd": "", "bc": tags}
    assert len(instructions(tmp_path, FORK, ways, profile="bike")) == count


@pytest.mark.parametrize(("hour", "count"), [("08", 2), ("12", 3)])
def test_a_branch_that_is_closed_at_the_time_is_no_competitor(tmp_path, hour, count):
    ways = {"abd": "", "bc": "'access:conditional=no @ (07:00-09:00)'"}
    assert len(instructions(tmp_path, FORK, ways, depart_at=f"2027-03-01 {hour}:00")) == count


def test_a_road_into_a_roundabout_is_no_exit_for_a_cyclist(tmp_path):
    picture = "          d\n\n\nw-1---a       c---2-e\n\n\n          b\n\n          s"
    ways = {"abcda": "junction=roundabout", "wa": "", "sb": "oneway=yes", "ce": "name=East"}
    texts = instructions(tmp_path, picture, ways, profile="bike")
    assert texts[1] == "At the roundabout, take exit 1 onto East"


SQUARE = """
w-1-----a-----b-----c
              p

        h           d

              q
        g-----f-----e-----2-x"""
SQUARE_WAYS = {
    "wa": "name=West", "ex": "name=East", "bp": "highway=steps", "fq": "highway=steps",
    "abcdefgha": "highway=pedestrian area=yes name=Market",
}  # fmt: skip


def test_crossing_a_square_is_one_step(tmp_path):
    assert instructions(tmp_path, SQUARE, SQUARE_WAYS, profile="foot")[:-1] == [
        "Head east on West",
        "Cross Market",
        "Turn slight left onto East",
    ]


def test_the_way_round_a_corner_of_a_square_is_part_of_crossing_it(tmp_path):
    picture = """
w-1-a-----------b

    f-------e



            d---c

            2
            x"""
    ways = {"wa": "name=West", "dx": "name=South"}
    ways["abcdefa"] = "highway=pedestrian area=yes"
    texts = instructions(tmp_path, picture, ways, profile="foot")
    assert texts[1:-1] == ["Cross the square", "Continue straight onto South"]


def test_two_squares_without_names_are_two_steps(tmp_path):
    picture = (
        "w-1-a-------b"
        + "\n" * 5
        + "    d-------c-------e"
        + "\n" * 5
        + "            g-------f-2-x"
    )
    ways = dict.fromkeys(["abcda", "cefgc"], "highway=pedestrian area=yes") | {"wa": "", "fx": ""}
    assert instructions(tmp_path, picture, ways, profile="foot")[1:3] == ["Cross the square"] * 2


def test_the_ways_across_a_square_are_no_competitors_of_its_outline(tmp_path):
    picture = "w-1-a-----------b-2-x\n                c--y\n\n\n\n    e-----------d--z"
    ways = {"wa": "name=Market", "bx": "name=Market", "cy": "", "dz": ""}
    ways["abcdea"] = "highway=pedestrian area=yes name=Market"
    assert len(instructions(tmp_path, picture, ways, profile="foot")) == 2


def test_a_square_that_is_a_multipolygon():
    steps = Router.sample("foot").route((60.1691, 24.9514), (60.1697, 24.9531)).steps
    assert steps[-2].instruction.endswith("ross Senaatintori")
    assert sum(step.crosses_square for step in steps) == 1


def test_the_wait_for_a_ferry_is_in_its_step(tmp_path):
    ways = {"ab": "", "bc": "route=ferry duration=00:10 interval=00:30", "cd": ""}
    before, ferry, *_ = steps_of(tmp_path, "a-1-b" + "-" * 200 + "c-2-d", ways)
    assert before.duration_s < 10
    assert ferry.duration_s == pytest.approx(25 * 60, abs=15)


@pytest.mark.parametrize("profile", ["car", "bike"])
def test_a_u_turn_and_a_roundabout_where_traffic_keeps_left(tmp_path, profile):
    ways = {"abc": "name=Broad oneway=yes", "fed": "name=Broad oneway=yes", "be": ""}
    _, turn, _ = steps_of(tmp_path, "a-1---b-c\n\nd-2---e-f", ways, "12", profile, at=SINGAPORE)
    assert (turn.instruction, turn.first_side) == ("Make a U-turn onto Broad", "right")
    assert turn.driving_side == "left"

    picture = "        n\n        d\n\nw-1--a     c-e\n\n        b\n\n        2\n        s"
    ways = {"adcba": "junction=roundabout", "wa": "", "dn": "", "ce": "", "bs": "name=South"}
    texts = instructions(tmp_path, picture, ways, "12", profile, at=SINGAPORE)
    assert texts[1] == "At the roundabout, take exit 3 onto South"


@pytest.mark.parametrize(
    ("at", "lane", "side"), [(SINGAPORE, "right", ""), (VADUZ, "left", " on the left")]
)
def test_lanes_for_turning_back_and_exits_follow_the_driving_side(tmp_path, at, lane, side):
    ways = {"ab": "turn:lanes:forward=left|right"}
    steps = steps_of(tmp_path, "a-1-3-b", ways, "131", at=at)
    assert f"Turn back, using the {lane} lane" in map(str, steps)

    ways = {"abc": "highway=motorway", "bd": "highway=motorway_link junction:ref=6"}
    picture = "              d\n\na-1-b----------c"
    assert instructions(tmp_path, picture, ways, "1d", at=at)[1] == f"Take exit 6{side}"


def test_a_walker_knows_the_driving_side_too(tmp_path):
    steps = steps_of(tmp_path, "a-1-2-b", {"ab": ""}, profile="foot", at=SINGAPORE)
    assert {step.driving_side for step in steps} == {"left"}
