"""Made-up steps that cover every kind of manoeuvre."""

from itertools import product

from routing.guidance.lanes import lanes_for
from routing.guidance.sentences import UNNAMED_ROADS, UNNAMED_SQUARES
from routing.guidance.steps import OFF_ROAD, SHUTTLE_TRAIN, Arrival, Step
from routing.guidance.turns import ACTIONS, TURNS

PLAIN_STEP = Step("turn", "left", "", "", "residential", 80, 9, None, False, 47, 9, 0, 0, (0, 1))
SIDES = ("", "left", "right")


def every_step(name):
    """Steps that lead to every sentence. Those on a named road have this name."""
    step = PLAIN_STEP._replace
    for action, turn, road, toward in product(ACTIONS, TURNS, ("", name), ("", "Chur")):
        base = step(action=action, turn=turn, name=road, leads_to=toward)
        exits = (None, 2) if action == "roundabout" else (None,)
        for first_side, number in product(SIDES, exits):
            yield base._replace(first_side=first_side, exit=number)
        if action == "off ramp":
            yield base._replace(exit_name="Sargans")
            yield base._replace(exit_ref="12", driving_side="left")
            yield base._replace(exit_ref="12", exit_name="Sargans")
    for action, road in product(("depart", "turn"), ("", name)):
        yield step(action=action, name=road, ferry=True)
        yield step(action=action, name=road, road_class=SHUTTLE_TRAIN)
        yield step(action=action, road_class=OFF_ROAD)
        yield step(action=action, name=road, pushed=True)
        for turn, road_class in product(TURNS, UNNAMED_SQUARES):
            yield step(
                action=action, name=road, turn=turn, road_class=road_class, crosses_square=True
            )
    yield step(was_pushed=True)
    yield step(name=name, later_name=name)
    yield step(action="depart", on_roundabout=True)
    yield step(name=name, road_class="cycleway", sidepath=True)
    yield from (step(road_class=road_class) for road_class in UNNAMED_ROADS)
    yield from (step(action="depart", bearing_after_deg=bearing) for bearing in range(0, 360, 45))
    for arrows in "left|", "left|left|", "|left", "|left|", "|left|left|", "|left|left", "|left||":
        yield step(lanes=lanes_for(arrows, "left"))
    for road, total, side, distance_m in product(("", name), (1, 3), SIDES, (10, 200)):
        yield step(action="arrive", name=road, arrival=Arrival("Depot", 1, total, side, distance_m))
