"""A car's speeds can only slow a bicycle, and an edited duration counts as a speed does."""

import numpy as np
import pandas as pd
import pytest

from routing import InputError, Router
from tests.support.drawings import STEADY_CAR, Drawing

TOWN = Drawing(
    "a---b---c\n\n    d",
    {"ab": "highway=secondary maxspeed=80", "bc": "maxspeed=30", "bd": "highway=cycleway"},
)


def speeds(router):
    return router.edges(geometry=False)["speed_kph"]


def as_file(table, tmp_path, **dialect):
    table.drop(columns="geometry", errors="ignore").to_csv(tmp_path / "speeds.csv", **dialect)
    return tmp_path / "speeds.csv"


@pytest.mark.parametrize("profile", ["bike", "foot"])
@pytest.mark.parametrize("form", ["table", "scaled series", "file"])
def test_a_cars_table_makes_nobody_faster(profile, form, tmp_path, caplog):
    edges, router = Router.sample("car").edges(geometry=False), Router.sample(profile)
    values = {"table": edges, "scaled series": edges["speed_kph"] * 0.9}.get(form)
    changed = router.with_changes(speed_kph=as_file(edges, tmp_path) if values is None else values)
    assert (speeds(changed) <= speeds(router)).all()
    assert f"can only slow {profile}" in caplog.text


def test_a_jam_of_cars_slows_a_bicycle(tmp_path):
    edges, bike = TOWN.router(tmp_path).edges(), TOWN.router(tmp_path, "bike")
    edges.loc[edges["way_id"] == 2, "speed_kph"] = 6
    expected = speeds(bike).mask(bike.edges()["way_id"] == 2, 6)
    np.testing.assert_allclose(speeds(bike.with_changes(speed_kph=edges)), expected, rtol=1e-3)


def test_a_bicycles_table_makes_no_walker_faster(tmp_path):
    edges, foot = TOWN.router(tmp_path, "bike").edges(), TOWN.router(tmp_path, "foot")
    for values in (edges, as_file(edges, tmp_path)):
        assert speeds(foot.with_changes(speed_kph=values)).equals(speeds(foot))


def test_a_cyclists_own_speeds_are_kept(tmp_path, caplog):
    bike = TOWN.router(tmp_path, "bike")
    fast = bike.edges().assign(speed_kph=[41, 42, 43, 44, 45, 46])
    for values in (fast, fast["speed_kph"].to_numpy(), as_file(fast, tmp_path)):
        changed = bike.with_changes(speed_kph=values)
        np.testing.assert_allclose(speeds(changed), fast["speed_kph"], rtol=1e-3)
    assert not caplog.text


def test_high_speeds_of_unknown_origin_need_a_profile(tmp_path):
    bike = TOWN.router(tmp_path, "bike")
    table = pd.DataFrame({"way_id": [1, 2], "speed_kph": [55, 10]})

    def by_way(profile):
        file = as_file(table.assign(profile=profile), tmp_path, index=False)
        return bike.with_changes(speed_kph=file).edges().groupby("way_id")["speed_kph"].max()

    with pytest.raises(InputError, match=r"The rows 0 of speed_kph are above .* km/h"):
        bike.with_changes(speed_kph=table)
    assert by_way("bike")[[1, 2]].tolist() == pytest.approx([55, 10], 1e-3)
    usual_kph = bike.edges().query("way_id == 1")["speed_kph"].max()
    assert by_way("Car")[[1, 2]].tolist() == pytest.approx([usual_kph, 10], 1e-3)


@pytest.mark.parametrize(
    "dialect", [None, {}, {"sep": ";", "decimal": ",", "float_format": "%.1f"}]
)
def test_whichever_of_duration_and_speed_was_edited_counts(dialect, tmp_path, caplog):
    router = TOWN.router(tmp_path, STEADY_CAR)
    edges = router.edges()
    expected_s = edges["duration_s"].copy()
    edges.loc[edges.index[0], "duration_s"] = expected_s.iloc[0] = 90.5
    edges.loc[edges.index[1], "speed_kph"], expected_s.iloc[1] = 18, 40
    values = edges if dialect is None else as_file(edges, tmp_path, **dialect)
    changed = router.with_changes(speed_kph=values)
    np.testing.assert_allclose(changed.edges()["duration_s"], expected_s, rtol=1e-3)
    assert not caplog.text


def test_an_edited_duration_of_a_route_counts(tmp_path):
    router = TOWN.router(tmp_path)
    edges = router.route(TOWN["a"], TOWN["c"]).edges
    edges["duration_s"] += 30
    changed = router.with_changes(speed_kph=edges).route(TOWN["a"], TOWN["c"])
    assert changed.duration_s == pytest.approx(edges["duration_s"].sum(), abs=0.01)


def test_a_duration_that_cannot_be_used_is_named(tmp_path, caplog):
    router = TOWN.router(tmp_path, STEADY_CAR)
    changed = router.with_changes(speed_kph=router.edges().assign(duration_s=99, speed_kph=18))
    np.testing.assert_allclose(speeds(changed), 18, rtol=1e-3)
    assert "have a 'duration_s' that does not fit their speed" in caplog.text
    with pytest.raises(InputError, match="impossible speed"):
        router.with_changes(speed_kph=router.edges().assign(duration_s=0))
