"""Which manoeuvres make a step, and their instructions."""

import pytest

from tests.support.directions import instructions, steps_of
from tests.support.drawings import Drawing


@pytest.fixture
def close_up(monkeypatch):
    """Draw at 10 m a character."""
    monkeypatch.setattr("tests.support.drawings.CELL_M", 10)


def test_turns_name_the_road_and_measure_the_way_to_the_next(tmp_path):
    picture = "a-1-b---c\n    |\ne---d-2-f"
    drawing = Drawing(picture, {"abc": "name=High", "bd": "name=Mill ref=B7", "edf": "ref=A1"})
    steps = drawing.router(tmp_path).route(drawing["1"], drawing["2"]).steps
    assert [(step.instruction, round(step.distance_m)) for step in steps] == [
        ("Head east on High", 100),
        ("Turn right onto Mill (B7)", 100),
        ("Turn left onto A1", 100),
        ("Arrive at {:.6f}, {:.6f} on A1".format(*drawing["2"]), 0),
    ]
    assert (steps[1].lat, steps[1].lon) == drawing["b"]
    assert (steps[1].bearing_before_deg, steps[1].bearing_after_deg) == (90, 180)


@pytest.mark.parametrize("name", ["name=High", ""])
def test_no_step_where_the_road_bends_is_split_or_passes_a_side_road(name, tmp_path):
    ways = {"abc": name, "cde": name, "bf": "name=Side", "cg": "highway=service"}
    assert len(instructions(tmp_path, "a-1-b-c-g\n    f |\n  e-2-d", ways)) == 2


def test_a_road_that_turns_off_where_another_goes_straight_on(tmp_path):
    texts = instructions(
        tmp_path, "a-1-b-c\n    2\n    d", {"abd": "name=High", "bc": "name=Other"}
    )
    assert texts[1] == "Turn right to stay on High"


def test_a_mere_change_of_name_is_folded_into_the_step_before(tmp_path):
    ways = {"ab": "name=Old", "bc": "name=Mid", "cde": "name=New", "cf": "name=Side"}
    texts = instructions(tmp_path, "a-1-b-c-d\n      f 2\n        e", ways)
    assert texts == ["Head east on Old, then continue on New", "Arrive on New"]


@pytest.mark.parametrize(
    ("middle", "last", "later_name"),
    [
        ("name=New", "name=New", "New"),
        ("name=Mid", "name=New", "New"),
        ("name=Bridge bridge=yes", "name=Old", ""),
        ("", "name=Old", ""),
    ],
)
def test_a_step_names_the_street_from_which_the_next_turn_is_made(
    middle, last, later_name, tmp_path
):
    ways = {"ab": "name=Old", "bc": middle, "cde": last, "df": "name=Side"}
    departure, turn, _ = steps_of(tmp_path, "a-1-b---c---d-e\n            2\n            f", ways)
    assert (departure.name, departure.later_name) == ("Old", later_name)
    assert departure.instruction.endswith(later_name or "on Old")
    assert turn.instruction == "Turn right onto Side"


def test_a_name_that_lasts_only_a_few_metres_is_not_mentioned(tmp_path, close_up):
    ways = {"ab": "name=Old", "bcd": "name=Square", "ce": "name=Side"}
    texts = instructions(tmp_path, "a-1---b---c-d\n          2\n          e", ways)
    assert texts[:2] == ["Head east on Old", "Turn right onto Side"]


def test_on_a_motorway_only_the_number_counts(tmp_path):
    motorway = "highway=motorway ref=A1"
    ways = {"ab": f"{motorway} name=Bypass", "bc": f"{motorway} name=Viaduct"}
    assert instructions(tmp_path, "a-1-b-----2-c", ways)[0] == "Head east on Bypass (A1)"


def test_going_straight_on_is_said_where_the_main_road_turns_off(tmp_path):
    ways = {"abd": "highway=primary name=Main", "bc": "name=Lane"}
    assert instructions(tmp_path, "a-1-b-2-c\n    d", ways)[1] == "Continue straight onto Lane"


def test_a_step_that_starts_without_a_name_takes_the_next(tmp_path, close_up):
    ways = {"abc": "name=High", "bd": "", "de": "name=Mill"}
    texts = instructions(tmp_path, "a-1-b-c\n\n    d\n    2\n    e", ways)
    assert texts[1:] == ["Turn right onto Mill", "Arrive on Mill"]


def test_the_first_name_after_a_long_way_without_one_is_said(tmp_path):
    ways = {"ab": "", "bc": "name=Old", "cd": "name=New"}
    texts = instructions(tmp_path, "a-1-b-c-2-d", ways)
    assert texts[1:-1] == ["Continue onto Old, then continue on New"]


def test_a_corner_that_is_mapped_as_slight_bends_is_a_turn(tmp_path, monkeypatch):
    monkeypatch.setattr("tests.support.drawings.CELL_M", 4)
    picture = "a-1------b\n\n            c\n\n\n\n             2\n\n\n\n              d"
    ways = {"ab": "highway=cycleway name=Old", "bc": "highway=cycleway"}
    ways["cd"] = "highway=cycleway name=New"
    assert instructions(tmp_path, picture, ways, profile="bike")[1] == "Turn right onto New"


def test_lists_of_names_lose_their_semicolons(tmp_path):
    texts = instructions(tmp_path, "a-1-2-b", {"ab": "name='High; Low;' ref=A1;E5"})
    assert texts[0] == "Head east on High / Low (A1 / E5)"


@pytest.mark.parametrize(("end", "number", "name"), [("2", 1, "South"), ("3", 2, "North")])
def test_roundabout_exits_count_only_roads_that_lead_out(end, number, name, tmp_path):
    picture = """
      n
      3
      d
w-1-a   c-e
      b
      2
      s"""
    ways = {
        "abcda": "junction=roundabout", "wa": "", "bs": "name=South", "ec": "oneway=yes",
        "dn": "name=North",
    }  # fmt: skip
    texts = instructions(tmp_path, picture, ways, "1" + end)
    assert texts[1:] == [f"At the roundabout, take exit {number} onto {name}", f"Arrive on {name}"]


RING = "      n\n      3\n      d\nw-1-a   c-e\n     4b\n      2\n      s"
RING_WAYS = {"abcda": "junction=roundabout", "wa": "", "bs": "", "ce": "", "dn": "name=North"}


def test_a_trip_that_starts_on_a_roundabout_is_told_its_exit(tmp_path):
    assert instructions(tmp_path, RING, RING_WAYS, "43")[:2] == [
        "Head southeast on the roundabout",
        "At the roundabout, take exit 3 onto North",
    ]


def test_a_walker_is_told_which_way_round(tmp_path):
    texts = instructions(tmp_path, RING, RING_WAYS, "13", "foot")
    assert texts[1] == "At the roundabout, go left and take exit 1 onto North"


DIVIDED = "d-2---e-f\n\na-1---b-c"


@pytest.mark.parametrize("gap", ["", "name=Cross", "name=Broad", "highway=primary_link oneway=yes"])
def test_a_u_turn_across_a_divided_road_is_one_step(tmp_path, close_up, gap):
    ways = {"abc": "name=Broad oneway=yes", "fed": "name=Broad oneway=yes", "be": gap}
    _, turn, _ = steps_of(tmp_path, DIVIDED, ways)
    assert (turn.instruction, turn.turn) == ("Make a U-turn onto Broad", "uturn")


def test_a_loop_that_sets_off_to_the_right_is_no_u_turn(tmp_path, close_up):
    picture = "d-2-----e-f\n\na-1-b-----c\n      x y"
    ways = {"abc": "name=Broad oneway=yes", "fed": "name=Broad oneway=yes"}
    texts = instructions(tmp_path, picture, ways | {"bxye": "highway=primary_link oneway=yes"})
    assert "right" in texts[1]


def test_two_left_turns_into_another_street_are_no_u_turn(tmp_path, close_up):
    ways = {"abc": "name=Broad oneway=yes", "fed": "name=Back oneway=yes", "be": "name=Cross"}
    texts = instructions(tmp_path, DIVIDED, ways)
    assert texts[1:3] == ["Turn left onto Cross", "Turn left onto Back"]


@pytest.mark.parametrize(("name", "onto"), [("High", "to stay on High"), ("Low", "onto Low")])
def test_a_staggered_crossing_is_one_step(tmp_path, close_up, name, onto):
    picture = "      n\n      c-2-d\n\na-1---b\n      s"
    ways = {"ab": "name=High", "sbcn": "name=Main", "cd": f"name={name}"}
    assert instructions(tmp_path, picture, ways)[1:-1] == [f"Turn left and at once right {onto}"]


def test_turns_that_are_far_apart_stay_two(tmp_path):
    picture = "      n\n      c-2-d\n\na-1---b\n      s"
    ways = {"ab": "name=High", "sbcn": "name=Main", "cd": "name=Low"}
    assert instructions(tmp_path, picture, ways)[1:-1] == [
        "Turn left onto Main",
        "Turn right onto Low",
    ]


def test_a_slip_road_is_one_turn(tmp_path, close_up):
    picture = "a-1-b-----c---d\n        x\n\n          e\n\n          2\n          f"
    ways = {"abcd": "name=High", "cef": "name=Mill", "bxe": "highway=primary_link oneway=yes"}
    assert instructions(tmp_path, picture, ways)[1:-1] == ["Turn right onto Mill"]


@pytest.mark.parametrize("profile", ["car", "foot"])
def test_carriageways_part_and_join_without_a_step(tmp_path, close_up, profile):
    picture = "        f---e\na-1--b         c--2-d\n        g---h"
    ways = {"ab": "name=Broad", "cd": "name=Broad"}
    ways |= dict.fromkeys(["bghc", "cefb"], "name=Broad oneway=yes")
    assert len(instructions(tmp_path, picture, ways, profile=profile)) == 2


def test_an_arrival_names_its_stop_its_number_and_its_side(tmp_path, close_up):
    picture = "      2\na-1-------------b\n          3\n\n\n\n\n             4"
    steps = steps_of(tmp_path, picture, {"ab": "name=High"}, "1234")
    arrivals = [step for step in steps if step.action == "arrive"]
    labels = [step.arrival.label for step in arrivals]
    assert [step.instruction for step in arrivals] == [
        f"Arrive at stop 1 of 3, {labels[0]} on High, on the left",
        f"Arrive at stop 2 of 3, {labels[1]} on High, on the right",
        f"Arrive at stop 3 of 3, {labels[2]} on High, 60 m to the right",
    ]
    assert steps_of(tmp_path, picture, {"ab": "name=High"}, "32")[-1].arrival.side == "right"


def test_an_arrival_at_a_house_names_the_street_once(tmp_path, close_up):
    house = {"h": "addr:street=High addr:housenumber=7"}
    drawing = Drawing("a-1-----b\n      h", {"ab": "name=High"}, house)
    route = drawing.router(tmp_path).route(drawing["1"], "High 7")
    assert route.steps[-1].instruction == f"Arrive at {route.waypoints[1].label}, on the right"


@pytest.mark.parametrize(
    ("tags", "profile", "kind"),
    [
        ("highway=footway footway=sidewalk", "foot", "footpath"),
        ("highway=footway", "foot", "footpath"),
        ("highway=cycleway", "bike", "cycle path"),
    ],
)
def test_a_pavement_is_named_after_its_street(tmp_path, close_up, tags, profile, kind):
    picture = "s-----------t\na-1-----b-c\n" + "\n" * 3 + "          2\n          d u"
    ways = {"st": "name=High", "tu": "name=Mill", "abc": tags, "cd": "highway=path", "as": tags}
    assert instructions(tmp_path, picture, ways, profile=profile)[0] == (
        f"Head east on the {kind} along High"
    )
    # The path is 20 m from Mill, which is too far for one that is not tagged as a pavement.
    assert steps_of(tmp_path, picture, ways, profile=profile)[-1].name == ""


def test_a_path_that_only_leads_to_a_street_is_not_named_after_it(tmp_path, close_up):
    ways = {"sat": "name=High", "ab": "highway=footway"}
    texts = instructions(tmp_path, "s-1-a---t\n\n    2\n    b", ways, profile="foot")
    assert texts[1] == "Turn right onto the footpath"


@pytest.mark.parametrize("second", ["name=Sound", "", "name=Strait"])
def test_a_ferry_of_several_ways_is_one_step(tmp_path, second):
    picture = "a-1-b---m--x\n\n        c-2-d"
    ways = {"ab": "", "bm": "route=ferry name=Sound", "mx": "route=ferry name=Other", "cd": ""}
    steps = steps_of(tmp_path, picture, ways | {"mc": f"route=ferry {second}"})
    assert [step.instruction for step in steps if step.ferry] == ["Take the ferry Sound"]


def test_changing_ferries_at_a_harbour_is_a_step(tmp_path):
    ways = {"ab": "", "bm": "route=ferry name=Sound", "mc": "route=ferry name=Strait"}
    texts = instructions(tmp_path, "a-1-b---m---c-2-d\n        x", ways | {"mx": "", "cd": ""})
    assert texts[1:3] == ["Take the ferry Sound", "Take the ferry Strait"]


def test_a_shuttle_train_is_no_ferry(tmp_path):
    ways = {"ab": "", "bc": "route=shuttle_train name=Furka", "cd": ""}
    step = steps_of(tmp_path, "a-1-b------c-2-d", ways)[1]
    assert (step.instruction, step.ferry) == ("Take the shuttle train Furka", False)


def test_a_ferry(tmp_path):
    ways = {"ab": "", "bc": "route=ferry name=Sound", "cd": "name=Quay"}
    texts = instructions(tmp_path, "a-1-b------c-2-d", ways)
    assert texts[1:3] == ["Take the ferry Sound", "Continue onto Quay"]


def test_a_motorway_exit_and_a_fork(tmp_path):
    picture = "a-1-b--------c\n            d\n\n                    e\n                 f"
    ways = {
        "abc": "highway=motorway",
        "bde": "highway=motorway_link",
        "df": "highway=motorway_link",
    }
    assert instructions(tmp_path, picture, ways, "1e")[1:3] == [
        "Take the exit on the right",
        "Keep left",
    ]


def test_a_name_that_lasts_a_few_metres_is_not_announced(tmp_path, close_up):
    ways = {"ab": "name=Long", "bc": "name=Bridge", "cd": "name=Long"}
    assert len(instructions(tmp_path, "a-1---bc---2-d", ways)) == 2


def test_a_path_has_no_name_and_is_no_exit_of_a_roundabout(tmp_path):
    picture = "      d\nw-1-a   c-e-2-f\n      b\n      s"
    ways = {
        "abcda": "junction=roundabout",
        "wa": "",
        "bs": "highway=path",
        "cef": "highway=cycleway",
    }
    texts = instructions(tmp_path, picture, ways, profile="bike")
    assert texts[1] == "At the roundabout, take exit 1 onto the cycle path"
