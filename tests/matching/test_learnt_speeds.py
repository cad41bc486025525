"""The times of matched edges, and the speeds that are learnt from them."""

import pandas as pd
import pytest

from routing import InputError
from tests.support.drawings import Drawing
from tests.support.gps_traces import drive_through

TOWN = Drawing(
    """
a 1    b      c      d    2 e

f      g      h      i      j
""",
    {"abcde": "", "fghij": "", "bg": "", "ch": "", "di": ""},
)


@pytest.fixture
def router(tmp_path):
    return TOWN.router(tmp_path)


def fleet(marks, mps, count=20):
    """The fixes of several noisy drives through the same marks, told apart by `trip`."""
    trips = (drive_through(TOWN, marks, mps=mps, noise_m=3, seed=seed) for seed in range(count))
    return pd.concat(trace.assign(trip=f"{marks} {seed}") for seed, trace in enumerate(trips))


def test_edges_have_the_times_of_the_trace(router):
    trace = drive_through(TOWN, "1bcd2", mps=5)
    start = pd.Timestamp("2027-03-01 08:00", tz="Europe/Zurich")
    edges = router.match(trace.assign(time=start + pd.to_timedelta(trace["time"], "s"))).edges
    assert (edges["end_time"] - start).dt.total_seconds().tolist() == pytest.approx(
        [50, 120, 190, 240], abs=2
    )
    assert edges["end_time"].dt.tz == start.tz
    assert edges["observed_kph"].tolist() == pytest.approx([18] * 4, rel=0.05)
    assert router.match(trace[["lat", "lon"]]).edges["elapsed_s"].isna().all()


def test_routes_then_take_the_time_that_was_taken(router):
    match = router.match(pd.concat([fleet("1bcd2", 3), fleet("fghij", 9)]), by="trip")
    speeds = match.speeds_kph()
    assert speeds.index.equals(router.edges().index)
    rush = router.with_changes(speed_kph=speeds, close=[3, 4, 5])
    assert rush.route(TOWN["1"], TOWN["2"]).duration_s == pytest.approx(1200 / 3, rel=0.1)
    assert rush.route(TOWN["f"], TOWN["j"]).duration_s == pytest.approx(1400 / 9, rel=0.1)


def test_roads_that_nobody_drove_lean_on_the_others(router):
    edges = router.edges()
    edges["learnt_kph"] = router.match(fleet("1bcd2", 3), by="trip").speeds_kph()
    unseen = edges[edges["way_id"] == TOWN.way_id("fghij")]
    assert unseen["learnt_kph"].tolist() == pytest.approx([10.8] * len(unseen), rel=0.15)


def test_parking_and_waiting_at_the_ends_are_not_traffic(router):
    trace = drive_through(TOWN, "1bcd2", mps=5)
    idle = pd.concat([trace.iloc[[0, 20, -1]], trace]).sort_index(kind="stable")
    idle.loc[idle.index.duplicated(), "wait_s"] = [100, 3600, 100]
    idle["time"] += idle["wait_s"].fillna(0).cumsum()
    assert router.match(idle).speeds_kph().tolist() == pytest.approx(
        router.match(trace).speeds_kph().tolist()
    )


def test_without_times_there_is_nothing_to_learn(router):
    for trace in ([], drive_through(TOWN, "1bcd2")[["lat", "lon"]]):
        with pytest.raises(InputError, match="no trace with times"):
            router.match(trace).speeds_kph()


def test_no_edge_makes_up_for_the_delay_at_a_turn(tmp_path):
    town = Drawing(
        "a" + " " * 20 + "b   c\n" + "e" + " " * 20 + "f   g", {"abc": "", "bf": "", "efg": ""}
    )
    router = town.router(tmp_path)
    trips = [drive_through(town, "abfg", mps=12, every_s=1).assign(trip=k) for k in range(30)]
    speeds = router.match(pd.concat(trips), by="trip").speeds_kph()
    assert speeds.max() <= 1.21 * 12 * 3.6
    trip = router.with_changes(speed_kph=speeds).route(town["a"], town["g"])
    assert trip.duration_s == pytest.approx(town.length_m("abfg") / 12, rel=0.1)
