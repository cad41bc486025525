"""A node's limit or ban for one direction binds only the traffic in that direction."""

import pytest

from tests.support.drawings import Drawing

PICTURE = """
s-a-g-b-t
  c---d"""
THROUGH_M, ROUND_M = 400, 500


def lengths_m(tmp_path, tags, ways=("sagbt",), **options):
    town = Drawing(PICTURE, dict.fromkeys([*ways, "acdb"], ""), nodes={"g": tags})
    router = town.router(tmp_path, "truck", "distance")
    return [round(router.route(town[a], town[b], **options).distance_m) for a, b in ("st", "ts")]


@pytest.mark.parametrize("depart_at", [None, "2027-03-01 08:00"])
@pytest.mark.parametrize(
    ("tags", "expected_m"),
    [
        ("maxweight:forward=7.5", [ROUND_M, THROUGH_M]),
        ("maxheight:backward=3", [THROUGH_M, ROUND_M]),
        ("maxweight=7.5 maxweight:forward=none", [THROUGH_M, ROUND_M]),
        ("maxweight:forward=7.5 maxweight:destination=none", [ROUND_M, THROUGH_M]),
        ("maxweight:forward=7.5 maxweight:backward=12", [ROUND_M, ROUND_M]),
        ("barrier=lift_gate motor_vehicle:backward=private", [THROUGH_M, ROUND_M]),
        ("barrier=gate hgv:forward:conditional='no @ 07:00-09:00'", [ROUND_M, THROUGH_M]),
    ],
)
def test_each_direction_has_its_own_level(tags, expected_m, depart_at, tmp_path):
    assert lengths_m(tmp_path, tags, depart_at=depart_at) == expected_m


def test_a_timed_ban_in_one_direction_ends(tmp_path):
    tags = "barrier=gate hgv:forward:conditional='no @ 07:00-09:00'"
    assert lengths_m(tmp_path, tags, depart_at="2027-03-01 12:00") == [THROUGH_M, THROUGH_M]


@pytest.mark.parametrize(
    ("ways", "expected_m"),
    [(("sag", "gbt"), [ROUND_M, THROUGH_M]), (("sag", "tbg"), [ROUND_M, ROUND_M])],
)
def test_between_two_ways_forward_needs_them_to_agree(ways, expected_m, tmp_path):
    assert lengths_m(tmp_path, "maxweight:forward=7.5", ways) == expected_m
