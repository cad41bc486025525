"""OSRM's two steps for a roundabout. The types and exits are those that osrm-routed gives."""

import pytest

from tests.support.asgi import client_of, run_async
from tests.support.drawings import CELL_M, STEADY_CAR, Drawing

PICTURE = """
      n
      |
      d
     2 \\
w-1-a   c-3-e
     \\ /
      b
      |
      s
"""
SIDE_M = 2 * 2**0.5 * CELL_M


def steps_of(tmp_path, ring_tags, start, end):
    ways = {"abcda": ring_tags, "wa": "name=West", "ce": "name=East", "bs": "", "dn": ""}
    drawing = Drawing(PICTURE, ways)
    router = drawing.router(tmp_path, STEADY_CAR)
    trip = ";".join("{1},{0}".format(*drawing[mark]) for mark in (start, end))
    url = f"/route/v1/car/{trip}?steps=true&geometries=geojson"
    (route,) = run_async(client_of(lambda: router).get(url)).json()["routes"]
    return drawing, route["legs"][0]["steps"]


def types_of(steps):
    return [(step["maneuver"]["type"], step["maneuver"].get("exit")) for step in steps[1:-1]]


def test_the_ring_and_the_road_out_are_a_step_each(tmp_path):
    drawing, steps = steps_of(tmp_path, "junction=roundabout", "1", "3")
    assert types_of(steps) == [("roundabout", 2), ("exit roundabout", 2)]
    _, ring, out, _ = steps
    for step, marks, length_m in ((ring, "abc", 2 * SIDE_M), (out, "c3", 2 * CELL_M)):
        line = [pytest.approx(drawing[mark][::-1], abs=1e-6) for mark in marks]
        assert step["geometry"]["coordinates"] == line
        assert step["maneuver"]["location"] == line[0]
        assert (step["name"], step["distance"]) == ("East", pytest.approx(length_m, abs=0.2))
        assert step["duration"] == step["weight"] == pytest.approx(length_m / 10, abs=0.1)
    assert (out["maneuver"]["bearing_before"], out["maneuver"]["bearing_after"]) == (45, 90)
    assert out["maneuver"]["modifier"] in ("slight right", "right")


@pytest.mark.parametrize(
    ("ring_tags", "start", "end", "types"),
    [
        ("junction=roundabout name=Circus", "1", "3", [("rotary", 2), ("exit rotary", 2)]),
        ("junction=roundabout name=West", "1", "3", [("roundabout", 2), ("exit roundabout", 2)]),
        ("junction=roundabout name=Circus", "2", "s", [("exit rotary", 2)]),
        ("junction=roundabout", "2", "s", [("exit roundabout", 2)]),
        ("junction=roundabout", "1", "2", [("roundabout", None)]),
    ],
)
def test_rotaries_and_trips_that_start_or_end_on_the_ring(tmp_path, ring_tags, start, end, types):
    _, steps = steps_of(tmp_path, ring_tags, start, end)
    assert types_of(steps) == types
    assert steps[1].get("rotary_name") == ("Circus" if types[0][0] == "rotary" else None)
