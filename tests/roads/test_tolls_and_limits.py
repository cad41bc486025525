"""Limits, tolls, widths and barriers, by class of vehicle and by direction."""

import shlex

import pytest

from routing import BIKE, CAR, FOOT, TRUCK, Router
from routing.profiles.access import CLOSED, DESTINATION, OPEN, PRIVATE
from routing.profiles.conditions import ConditionalTags
from routing.profiles.evaluators import way_evaluator
from routing.profiles.node_rules import process_node
from routing.profiles.road_tags import DIRECTIONS
from routing.profiles.tolls import has_toll
from routing.profiles.turn_rules import restriction_kinds
from routing.profiles.way_rules import process_way
from tests.support.drawings import Drawing

HEAVY_VAN = CAR.replace(weight_t=5)
WIDE_LOAD = TRUCK.replace(width_m=3.5)


def tags_of(text):
    return dict(tag.split("=", 1) for tag in shlex.split(f"highway=residential {text}"))


def short_cut(way_tags="", node_tags=""):
    """A road from 1 to 2 of 400 m by the way "axb", and of 700 m round it."""
    ways = {"ea": "", "bf": "", "adcb": "name=Round", "axb": way_tags}
    return Drawing("e-1-a-x-b-2-f\n    |   |\n    |   |\n    d---c", ways, {"x": node_tags})


@pytest.mark.parametrize(
    ("profile", "tags", "levels"),
    [
        (TRUCK, "maxweightrating:goods=7.5", (CLOSED, CLOSED)),
        (CAR, "maxweightrating:goods=1.5", (OPEN, OPEN)),
        (HEAVY_VAN, "maxweightrating:hgv=3.5", (CLOSED, CLOSED)),
        (TRUCK, "maxweight:hgv:forward=7.5", (CLOSED, OPEN)),
        (TRUCK, "maxweight:backward:hgv=7.5", (OPEN, CLOSED)),
        (TRUCK, "maxweight=7.5 maxweight:hgv:forward=none", (OPEN, CLOSED)),
        (TRUCK, "maxweight=7.5 maxweight:goods=30", (CLOSED, CLOSED)),
        (TRUCK, "maxweight:hgv=30 maxweight:goods=7.5", (OPEN, OPEN)),
        (TRUCK, "maxlength:motor_vehicle=10", (CLOSED, CLOSED)),
        (TRUCK, "maxweight:bus=7.5", (OPEN, OPEN)),
        (TRUCK, "maxheight:physical:backward=3", (OPEN, CLOSED)),
        (TRUCK, "maxgcweightrating=12", (CLOSED, CLOSED)),
        (TRUCK, "maxweight:hgv=7.5 maxweight:conditional='none @ delivery'", (DESTINATION,) * 2),
        (
            TRUCK,
            "maxweight:hgv=7.5 maxweight:hgv:conditional='none @ delivery'",
            (DESTINATION,) * 2,
        ),
        (TRUCK, "goods:forward=no", (CLOSED, OPEN)),
        (HEAVY_VAN, "hgv:backward=no", (OPEN, CLOSED)),
        (HEAVY_VAN, "oneway:hgv=yes", (OPEN, CLOSED)),
        (CAR, "width=1", (CLOSED, CLOSED)),
        (CAR, "width='150 cm'", (CLOSED, CLOSED)),
        (CAR, "width='5 ft'", (CLOSED, CLOSED)),
        (CAR, "width=0", (OPEN, OPEN)),
        (CAR, "width=2", (OPEN, OPEN)),
        (TRUCK, "width=2", (CLOSED, CLOSED)),
        (BIKE, "width=0.5", (OPEN, OPEN)),
        (CAR, "width=4 width:carriageway=1.5", (CLOSED, CLOSED)),
        (CAR, "est_width=1.5", (DESTINATION, DESTINATION)),
        (CAR, "highway=secondary width=1", (DESTINATION, DESTINATION)),
        (TRUCK, "highway=primary width=2", (OPEN, OPEN)),
        (TRUCK, "lanes=2 width=2", (OPEN, OPEN)),
        (WIDE_LOAD, "highway=primary width=3", (DESTINATION, DESTINATION)),
    ],
)
def test_the_access_of_a_way(profile, tags, levels):
    by_direction = ConditionalTags(profile, tags_of(tags)).at_any_time(way_evaluator(profile))
    assert tuple(direction.level for direction in by_direction) == levels


def test_speed_limits_and_turn_bans_for_goods_vehicles_bind_a_heavy_van():
    tags = tags_of("maxspeed=50 maxspeed:hgv:forward=30")
    assert process_way(HEAVY_VAN, tags).speeds_kph == (24, 40)
    assert process_way(CAR, tags).speeds_kph == (40, 40)
    turn = {"type": "restriction", "restriction:hgv": "no_left_turn"}
    assert list(restriction_kinds(HEAVY_VAN, turn)) == ["no_left_turn"]
    assert not restriction_kinds(CAR, turn)


@pytest.mark.parametrize(
    ("tags", "levels"),
    [
        ("barrier=wall", (CLOSED, CLOSED, CLOSED)),
        ("barrier=wall access=yes", (OPEN, OPEN, OPEN)),
        ("barrier=fence access=permissive motor_vehicle=no", (CLOSED, OPEN, OPEN)),
        ("barrier=fence access=private", (CLOSED, CLOSED, CLOSED)),
        ("barrier=stile access=yes", (CLOSED, CLOSED, OPEN)),
        ("barrier=bollard access=yes", (CLOSED, OPEN, OPEN)),
        ("barrier=bollard access=private", (PRIVATE, PRIVATE, PRIVATE)),
        ("barrier=gate width=1.2", (CLOSED, OPEN, OPEN)),
    ],
)
def test_the_access_of_a_barrier_for_car_bike_and_foot(tags, levels):
    node_tags = dict(tag.split("=") for tag in tags.split())
    assert tuple(process_node(profile, node_tags).level for profile in (CAR, BIKE, FOOT)) == levels


@pytest.mark.parametrize(
    ("way_tags", "node_tags"),
    [("width=2", ""), ("", "maxweight:hgv=7.5"), ("", "maxheight:physical=3")],
)
def test_the_importer_reads_these_keys(way_tags, node_tags, tmp_path):
    drawing = short_cut(way_tags, node_tags)
    route = drawing.router(tmp_path, "truck").route(drawing["1"], drawing["2"])
    assert route.distance_m == pytest.approx(700, abs=1)


@pytest.mark.parametrize(
    ("profile", "tags", "is_charged"),
    [
        (CAR, "toll:backward=yes", (False, True)),
        (CAR, "toll=yes toll:forward=no", (False, True)),
        (CAR, "toll:hgv=yes", (False, False)),
        (HEAVY_VAN, "toll=no toll:hgv=yes", (True, True)),
        (TRUCK, "toll:hgv:forward=yes", (True, False)),
        (TRUCK, "toll=yes toll:hgv=no", (False, False)),
        (TRUCK, "toll:N3=yes", (True, True)),
        (HEAVY_VAN, "toll:N3=yes", (False, False)),
        (CAR, "toll:conditional='yes @ (Mo-Fr 07:00-18:00)'", (True, True)),
        (CAR, "toll:conditional='yes @ (weight>3.5)'", (False, False)),
        (BIKE, "toll=yes toll:bicycle=no", (False, False)),
    ],
)
def test_who_pays_a_toll(profile, tags, is_charged):
    assert tuple(has_toll(profile, tags_of(tags), way) for way in DIRECTIONS) == is_charged


@pytest.mark.parametrize("tags", ["toll:forward=yes", "toll:forward:conditional='yes @ Mo-Fr'"])
def test_a_toll_is_avoided_and_reported_only_in_its_direction(tags, tmp_path):
    drawing = short_cut(f"name=Bridge {tags}")
    drawing.router(tmp_path).save(tmp_path / "saved.routing")
    router, trip = Router.from_file(tmp_path / "saved.routing"), (drawing["1"], drawing["2"])
    assert router.route(*trip, avoid="tolls").distance_m == pytest.approx(700, abs=1)
    assert router.route(*trip[::-1], avoid="tolls").distance_m == pytest.approx(400, abs=1)
    there_and_back = router.route(trip[0], trip[0], via=[trip[1]], turn_at_via=True)
    on_bridge = [step.classes for step in there_and_back.steps if step.name == "Bridge"]
    assert on_bridge == [("toll",), ()]
