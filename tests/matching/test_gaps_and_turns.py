"""Silences that the road explains, and traces that turn back."""

import numpy as np
import pandas as pd
import pytest

from tests.support.drawings import Drawing
from tests.support.gps_traces import drive, drive_through

BENT_ROAD = "a       b" + " " * 30 + "d       e\n\n\n\n\n" + " " * 23 + "c"
DEAD_END = Drawing("a 1     b      2     3      c\n        d", {"abc": "", "bd": ""})


def lengths_m(match):
    return match.summary["distance_m"].tolist()


@pytest.mark.parametrize("columns", [["time", "lat", "lon"], ["lat", "lon"]])
def test_a_planned_route_has_no_points_along_its_straights(tmp_path, columns):
    town = Drawing("a  b" + " " * 30 + "c" + " " * 30 + "d  e", dict.fromkeys(["abc", "cde"], ""))
    router, trace = town.router(tmp_path), drive_through(town, "ae")
    is_planned = ~trace["time"].between(16, 320) | (trace["time"] == 170)
    match = router.match(trace.loc[is_planned, columns])
    assert lengths_m(match) == pytest.approx([town.length_m("ae")], abs=1)
    assert match.notices == []


@pytest.mark.parametrize("silence", ["timed", "untimed", "repeats"])
@pytest.mark.parametrize(("tags", "route_count"), [("tunnel=yes", 1), ("", 2)])
def test_a_tunnel_explains_a_silence_and_an_open_bend_does_not(
    tmp_path, tags, route_count, silence
):
    town = Drawing(BENT_ROAD, {"ab": "", "bc": tags, "cd": tags, "de": ""})
    trace = drive_through(town, "abcde", every_s=2)
    is_inside = (10 * trace["time"]).between(town.length_m("ab") + 1, town.length_m("abcd"))
    if silence == "repeats":
        trace.loc[is_inside, ["lat", "lon"]] = np.nan
        trace = trace.ffill()
    else:
        trace = trace[~is_inside].drop(columns=["time"] if silence == "untimed" else [])
    match = town.router(tmp_path).match(trace)
    assert len(match.routes) == route_count
    if route_count == 1:
        assert lengths_m(match) == pytest.approx([town.length_m("abcde")], abs=1)


@pytest.fixture(scope="module")
def router(tmp_path_factory):
    return DEAD_END.router(tmp_path_factory.mktemp("town"))


@pytest.mark.parametrize("marks", ["131", "1232", "1bdb3"])
@pytest.mark.parametrize(("mps", "every_s"), [(1.5, 1), (5, 1), (10, 1), (5, 2), (5, 5)])
@pytest.mark.parametrize("noise_m", [0, 3])
def test_a_route_turns_back_where_the_trace_did(router, marks, mps, every_s, noise_m):
    trace = drive_through(DEAD_END, marks, mps=mps, every_s=every_s, noise_m=noise_m)
    expected = pytest.approx([DEAD_END.length_m(marks)], abs=1 + 5 * noise_m)
    assert lengths_m(router.match(trace)) == expected
    assert lengths_m(router.match(trace[["lat", "lon"]])) == expected


def test_a_delivery_at_the_end_of_a_dead_end(router):
    way_in, way_out = (drive_through(DEAD_END, marks, mps=5, every_s=1) for marks in ("1bd", "db3"))
    fixes = pd.concat([way_in, way_in.iloc[[-1] * 90], way_out])[["lat", "lon"]]
    fixes += np.random.default_rng(0).normal(0, 3e-5, fixes.shape)
    match = router.match(fixes.assign(time=range(len(fixes))))
    assert lengths_m(match) == pytest.approx([DEAD_END.length_m("1bdb3")], abs=15)


def test_a_burst_of_outliers_is_no_visit(router):
    trace = drive([DEAD_END["1"], DEAD_END["3"]], mps=5, every_s=1)
    trace.loc[59:62, ["lat", "lon"]] = DEAD_END["d"]
    assert lengths_m(router.match(trace)) == pytest.approx([DEAD_END.length_m("13")], abs=1)
