import pytest

from tests.drawn import Drawing


def instructions(folder, picture, ways, trip="12", profile="car"):
    drawing = Drawing(picture, ways)
    route = drawing.router(folder, profile).route(drawing[trip[0]], drawing[trip[1]])
    return [step.instruction for step in route.steps]


def test_turns_name_the_road_and_measure_the_way_to_the_next(tmp_path):
    picture = "a-1-b---c\n    |\ne---d-2-f"
    drawing = Drawing(picture, {"abc": "name=High", "bd": "name=Mill ref=B7", "edf": "ref=A1"})
    steps = drawing.router(tmp_path).route(drawing["1"], drawing["2"]).steps
    assert [(step.instruction, round(step.distance_m)) for step in steps] == [
        ("Head east on High", 100),
        ("Turn right onto Mill (B7)", 100),
        ("Turn left onto A1", 100),
        ("Arrive on A1", 0),
    ]
    assert (steps[1].lat, steps[1].lon) == drawing["b"]
    assert (steps[1].bearing_before_deg, steps[1].bearing_after_deg) == (90, 180)


@pytest.mark.parametrize("name", ["name=High", ""])
def test_no_step_where_the_road_bends_is_split_or_passes_a_side_road(name, tmp_path):
    ways = {"abc": name, "cde": name, "bf": "name=Side", "cg": "highway=service"}
    assert len(instructions(tmp_path, "a-1-b-c-g\n    f |\n  e-2-d", ways)) == 2


def test_a_road_that_turns_off_where_another_goes_straight_on(tmp_path):
    found = instructions(
        tmp_path, "a-1-b-c\n    2\n    d", {"abd": "name=High", "bc": "name=Other"}
    )
    assert found[1] == "Turn right to stay on High"


def test_a_new_name(tmp_path):
    found = instructions(tmp_path, "a-1-b-2-c", {"ab": "name=Old", "bc": "name=New"})
    assert found[1] == "Continue onto New"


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
    found = instructions(tmp_path, picture, ways, "1" + end)
    assert found[1:] == [f"At the roundabout, take exit {number} onto {name}", f"Arrive on {name}"]


def test_a_ferry(tmp_path):
    ways = {"ab": "", "bc": "route=ferry name=Sound", "cd": "name=Quay"}
    found = instructions(tmp_path, "a-1-b------c-2-d", ways)
    assert found[1:3] == ["Take the ferry Sound", "Continue onto Quay"]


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


def test_a_name_that_lasts_a_few_metres_is_not_announced(tmp_path, monkeypatch):
    monkeypatch.setattr("tests.drawn.CELL_M", 10)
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
    found = instructions(tmp_path, picture, ways, profile="bike")
    assert found[1] == "At the roundabout, take exit 1 onto the cycle path"
