"""Exit numbers, destinations and lanes."""

import json
import pickle

import pytest
import shapely

from routing import Router
from routing.guidance.instructions import with_lane_advice
from routing.guidance.lanes import lanes_for
from routing.languages import ENGLISH
from routing.server.osrm.query import parse
from routing.server.osrm.route_objects import route_object
from tests.support.directions import instructions, steps_of
from tests.support.drawings import Drawing

EXIT = "a-1-b--------3-c\n            d\n\n                    e\n                 f"
MOTORWAY, LINK = "highway=motorway ref=A3", "highway=motorway_link"
JUNCTION = "highway=motorway_junction"
SIGNED = {
    "ab": f"{MOTORWAY} turn:lanes=none|through|through;slight_right",
    "bc": MOTORWAY,
    "bde": f"{LINK} destination:ref='A 7' destination=Guimarães;Fafe",
}


@pytest.mark.parametrize(
    ("node", "link", "expected"),
    [
        ("ref=6", "destination:ref='A 7' destination=Fafe", "Take exit 6 toward A 7, Fafe"),
        ("", "junction:ref=6a destination:street=High", "Take exit 6a toward High"),
        ("ref=6 exit_to='Zoo; Port'", "", "Take exit 6 toward Zoo, Port"),
        ("ref:right=2B ref:left=2A", "", "Take exit 2B"),
        ("ref=5 name=Trofa", "", "Take exit 5 (Trofa)"),
        ("", "destination=A;B;C;D", "Take the exit on the right toward A, B, C"),
        ("", "destination:lanes=A|A;B", "Take the exit on the right toward A, B"),
    ],
)
def test_an_exit_is_told_by_its_sign(tmp_path, node, link, expected):
    ways = {"abc": MOTORWAY, "bde": f"{LINK} {link}"}
    assert (
        instructions(tmp_path, EXIT, ways, "1e", nodes={"b": f"{JUNCTION} {node}"})[1] == expected
    )


def test_a_sign_may_be_mapped_further_along_the_slip_road(tmp_path):
    ways = {"abc": "highway=trunk oneway=yes", "bd": "highway=trunk_link"}
    ways["de"] = "highway=trunk_link destination=Fafe"
    texts = instructions(tmp_path, EXIT, ways, "1e", nodes={"b": f"{JUNCTION} ref=6"})
    assert texts[1] == "Take exit 6 toward Fafe"


def test_the_number_of_an_exit_is_not_given_to_the_main_line(tmp_path):
    ways = {"ab": MOTORWAY, "bc": "highway=motorway ref=A4 destination=Braga", "bde": MOTORWAY}
    texts = instructions(tmp_path, EXIT, ways, "13", nodes={"b": f"{JUNCTION} ref=6"})
    assert texts[1] == "Keep left onto A4 toward Braga"


def test_a_long_ramp_without_a_sign_says_where_it_leads_and_ends_in_a_merge(tmp_path):
    picture = "a-1-b----c\n\nm---------------n-2-o"
    ways = {"abc": "name=High", "bn": LINK, "mno": MOTORWAY}
    texts = instructions(tmp_path, picture, ways)
    assert texts[1:-1] == ["Take the ramp on the right toward A3", "Merge onto A3"]
    texts = instructions(tmp_path, picture.replace("-" * 15, "-" * 9), ways)
    assert texts[1:-1] == ["Take the ramp on the right onto A3"]


def test_signs_and_lanes_hold_for_their_own_direction(tmp_path):
    picture = "a-1-b-3-c\n    2\n    d"
    ways = {
        "ba": "turn:lanes:backward=through|right turn:lanes:forward=right|right|through",
        "bc": "",
        "db": "name=Mill destination:forward=Wrong destination:backward=Fafe",
    }
    texts = instructions(tmp_path, picture, ways)
    assert texts[1] == "Turn right onto Mill toward Fafe, using the right lane"
    assert instructions(tmp_path, picture, ways, profile="bike")[1].endswith("toward Fafe")
    assert instructions(tmp_path, picture, ways, profile="foot")[1] == "Turn right onto Mill"


def test_the_arrows_of_a_way_are_for_the_junction_at_its_end(tmp_path):
    ways = {"abc": "oneway=yes turn:lanes=through|right", "bd": ""}
    assert steps_of(tmp_path, "a-1-b-c\n    2\n    d", ways)[1].lanes == ()


@pytest.mark.parametrize(
    ("arrows", "turn", "expected"),
    [
        ("left|left;through|through", "left", "the 2 left lanes"),
        ("left|through|right", "straight", "the middle lane"),
        ("||slight_right", "slight left", "the 2 left lanes"),
        ("through|right", "slight right", "the right lane"),
        ("left|slight_left|through|right", "slight left", "lane 2 from the left"),
        ("right|right", "right", ""),
        ("left|through", "right", ""),
    ],
)
def test_which_lanes_lead_into_a_turn(arrows, turn, expected):
    instruction = with_lane_advice("Turn", lanes_for(arrows, turn), ENGLISH)
    assert instruction == (f"Turn, using {expected}" if expected else "Turn")


def test_signs_survive_saving_pickling_and_a_new_link(tmp_path):
    drawing = Drawing(EXIT, SIGNED, {"b": f"{JUNCTION} ref=6"})
    router = drawing.router(tmp_path)
    router.save(tmp_path / "saved")
    link = shapely.LineString([drawing["c"][::-1], drawing["e"][::-1]])
    for variant in (router, Router.from_file(tmp_path / "saved"), router.with_changes(add=[link])):
        route = pickle.loads(pickle.dumps(variant.route(drawing["1"], drawing["d"])))
        assert json.loads(json.dumps(route.to_dict()))["steps"][1]["instruction"] == (
            "Take exit 6 toward A 7, Guimarães, Fafe, using the right lane"
        )


def test_osrm_steps_carry_signs_and_lanes(tmp_path):
    drawing = Drawing(EXIT, SIGNED, {"b": f"{JUNCTION} ref=6"})
    route = drawing.router(tmp_path).route(drawing["1"], drawing["e"])
    described = route_object(route, parse("/route/v1/car/0,0;1,1?steps=true"))
    step = json.loads(json.dumps(described["legs"][0]["steps"][1]))
    assert (step["exits"], step["destinations"]) == ("6", "A 7: Guimarães, Fafe")
    assert step["intersections"][0]["lanes"] == [
        {"indications": ["none"], "valid": False},
        {"indications": ["straight"], "valid": False},
        {"indications": ["straight", "slight right"], "valid": True},
    ]


def test_a_real_exit(shared):
    route = Router.from_file(shared / "data/porto.osm.pbf").route(
        (41.1764, -8.56654), (41.39, -8.4779)
    )
    assert any(s.instruction.startswith("Take exit 6 toward A 7, Guimarães") for s in route.steps)
