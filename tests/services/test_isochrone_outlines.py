"""An isochrone's area holds the roads that are reached, and not those far out of reach."""

import pickle

import numpy as np
import pandas as pd
import pytest
import shapely

from routing import Router
from tests.support.drawings import DEGREE_M, STEADY_CAR, Drawing

# Two banks 100 m apart and 40 km long, joined at their far ends. It takes 1 hour from 1 to 2.
BANK = "-" * 399
BANKS = f"a{BANK}m1{BANK}b\n\nd{BANK}n2{BANK}c"


def river(ways=None, **options):
    return Drawing(BANKS, ways or {"ambcnd": ""}, **options)


def holds(area, point):
    return bool(shapely.contains_xy(area, point[1], point[0]))


@pytest.mark.parametrize("direction", ["from", "to"])
@pytest.mark.parametrize(
    ("drawing", "changes"),
    [
        (river(), {}),
        (river(origin=(-16.8, 179.7)), {}),
        (river({"ambcnda": "oneway=yes"}), {}),
        (river({"amb": "", "bc": "", "cnd": "", "mn": "access=private"}), {}),
        (river({"amb": "", "cnd": "", "mn": ""}), {"close": 3}),
    ],
    ids=["no bridge", "at longitude 180", "one-way", "private bridge", "closed bridge"],
)
def test_the_far_bank_is_left_out(drawing, changes, direction, tmp_path):
    router = drawing.router(tmp_path, STEADY_CAR)
    reach = router.isochrone(drawing["1"], [5, 20], direction=direction, **changes)
    inner, outer = reach.polygons.geometry
    assert inner.is_valid
    assert outer.is_valid
    assert outer.covers(inner)
    assert holds(inner, drawing["1"])
    assert not holds(outer, drawing["2"])
    assert not holds(pickle.loads(pickle.dumps(reach)).polygons.geometry[1], drawing["2"])
    if drawing.origin[0] > 0:
        assert reach.edges.covered_by(outer).all()


def test_a_far_street_within_a_block_makes_a_hole(tmp_path):
    rows = ["a-1-----b" + "-" * 40 + "e", *[""] * 3, "  h-2-g" + "-" * 42 + "f", *[""] * 3]
    ways = {"abcda": "", "bef": "", "fg": "bridge=yes", "gh": ""}
    drawing = Drawing("\n".join([*rows, "d-------c"]), ways)
    near, far = drawing.router(tmp_path, "foot").isochrone(drawing["1"], [15, 70]).polygons.geometry
    assert len(near.geoms[0].interiors) == 1
    assert not holds(near, drawing["2"])
    assert holds(far, drawing["2"])


@pytest.mark.parametrize("tags", ["access=private", "highway=motorway oneway=no"])
def test_a_private_road_or_a_motorway_takes_nothing_away(tags, tmp_path):
    drawing = river({"amb": "", "bcnd": tags})
    area = drawing.router(tmp_path, STEADY_CAR).isochrone(drawing["1"], 20).polygons.geometry[0]
    assert holds(area, drawing["2"])


def test_a_bank_that_is_reached_soon_after_takes_nothing_away(tmp_path):
    drawing = river({"amb": "", "bc": "", "cnd": ""})
    router = drawing.router(tmp_path, STEADY_CAR)
    assert router.route(drawing["1"], drawing["2"]).duration_s / 60 == pytest.approx(67, abs=1)
    sooner, later = router.isochrone(drawing["1"], [45, 60]).polygons.geometry
    assert not holds(sooner, drawing["2"])
    assert holds(later, drawing["2"])


@pytest.mark.parametrize(("profile", "minutes"), [("car", 3), ("bike", 5), ("foot", 10)])
def test_a_city_has_few_holes_and_covers_far_junctions_only_beside_reached_roads(
    profile, minutes, shared
):
    router = Router.from_file(shared / "data/monaco.osm.pbf", profile)
    junctions = router.network.junctions.points_e7 / 1e7
    for origin in map(tuple, np.random.default_rng(0).choice(junctions, 10)):
        reach = router.isochrone(origin, minutes)
        area = reach.polygons.geometry[0]
        assert area.is_valid
        assert reach.edges.covered_by(area).all()
        assert shapely.get_num_interior_rings(area.geoms).sum() <= 10
        covered = junctions[shapely.contains_xy(area, *junctions.T[::-1])]
        far = covered[router.matrix([origin], covered).duration_s[0] > 2.2 * 60 * minutes]
        gaps_deg = shapely.distance(reach.edges.union_all(), shapely.points(far[:, ::-1]))
        assert (gaps_deg * DEGREE_M < 50).all()


def test_no_failure_is_lost_under_a_repeated_index():
    places = pd.Series([(0, 0), "Unioninkatu 34", (1, 1), (2, 2)], ["a", "a", "a", "b"])
    reach = Router.sample().isochrone(places, 1)
    assert list(reach.failures) == ["a", ("a", 2), "b"]
    assert len(reach.to_dict()["failures"]) == 3
    assert "left out: 3" in reach.notices[0]


def test_the_area_of_each_origin_leaves_out_the_far_bank(tmp_path):
    drawing = river()
    reach = drawing.router(tmp_path, STEADY_CAR).isochrone(
        [drawing["1"], drawing["2"]], 20, each=True
    )
    first, second = reach.polygons.geometry
    assert (holds(first, drawing["2"]), holds(second, drawing["1"])) == (False, False)
