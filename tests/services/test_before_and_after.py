"""Two results compared, on a town whose answers can be worked out by hand."""

import pickle

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely

from routing import InputError, Node, Router, before_and_after
from routing.services.before_and_after.outcomes import totals_table
from tests.support.drawings import STEADY_CAR, Drawing
from tests.support.graph_files import write_tntp

# A character takes 5 seconds. The home 3 lies behind the only gate of a dead end.
TOWN = Drawing(
    "\n".join(["a-1-b---c-2-d-e-3-f", "    |   |", "    5   6", "    |   |", "    g-4-h"]),
    {
        "ab": "name=West",
        "bc": "name=Bridge",
        "cd": "name=East",
        "de": "name=Gate",
        "ef": "name=Yard",
        "bg": "name=Down",
        "gh": "name=South",
        "hc": "name=Up",
    },
)
DETOUR_S = 40
HOMES = pd.DataFrame([TOWN[mark] for mark in "123"], ["west", "east", "yard"], ["lat", "lon"])
HOMES["people"] = 100, 10, 1
CLINIC = pd.DataFrame([TOWN["2"]], ["old"], ["lat", "lon"]).assign(doctors=3)


@pytest.fixture(scope="module")
def router(tmp_path_factory):
    return TOWN.router(tmp_path_factory.mktemp("town"), STEADY_CAR)


@pytest.fixture(scope="module")
def closed(router):
    return router.with_changes(close=["Bridge", "Gate"])


def link(*marks):
    line = shapely.LineString([TOWN[mark][::-1] for mark in marks])
    return geopandas.GeoDataFrame({"name": ["Link"], "speed_kph": 36}, geometry=[line], crs=4326)


def around(mark):
    return shapely.Point(TOWN[mark][::-1]).buffer(0.0004)


def test_nearest_places_count_those_who_lose_and_those_cut_off(router, closed):
    results = [each.nearest_of(HOMES, CLINIC, population="people") for each in (router, closed)]
    study = before_and_after(*results)
    assert study["outcome"].to_dict() == {"west": "loses", "east": "unchanged", "yard": "cut off"}
    assert study.loc["west", "difference"] == pytest.approx(DETOUR_S, abs=0.1)
    assert study.summary["population"].to_dict() == {
        "gains": 0,
        "loses": 100,
        "cut off": 1,
        "unchanged": 10,
    }
    # The yard is in neither mean, or losing its long trip would count as a gain.
    assert study.totals.loc["mean"].tolist() == pytest.approx(
        np.array([40, 80, 40]) * 100 / 110, abs=0.1
    )
    assert study.totals.loc["without_answer"].tolist() == [0, 1, 1]
    assert study.changes == ["Closed: Bridge and Gate."]
    assert "Worse off: 100 people (90.1%), by 40 seconds on average." in study.findings[-1]
    assert any(notice.startswith("After: Rows without an answer") for notice in study.notices)

    reverse = before_and_after(*results[::-1])
    assert reverse["outcome"].tolist() == ["gains", "unchanged", "connected"]
    assert reverse.changes == ["Opened: Bridge and Gate."]


def test_an_origin_on_a_closed_road_loses_all_that_it_reached(router):
    def ask(**changes):
        return router.accessibility(HOMES, CLINIC, "doctors", [1, 5], **changes)

    study = before_and_after(ask(), ask(close=["Bridge", "Yard"]), population="people")
    assert study["outcome"].tolist() == ["loses", "unchanged", "cut off"]
    assert study["difference"].tolist() == [-3, 0, -3]
    assert study["doctors_5_after"].tolist()[:2] == [3, 3]
    assert study.totals.loc["mean", "after"] == pytest.approx(30 / 111)
    assert before_and_after(ask(), ask(close="Bridge"), 5)["outcome"].eq("unchanged").all()
    assert (
        before_and_after(ask(), ask(close="Bridge"), tolerance=3)["outcome"].eq("unchanged").all()
    )


def test_origins_are_matched_by_their_index_and_a_filtered_table_sums_up_its_rows(router, closed):
    before = router.nearest_of(HOMES[::-1], CLINIC)
    study = before_and_after(before, closed.nearest_of(HOMES, CLINIC), population=HOMES["people"])
    assert study["before"].tolist() == pytest.approx([40, 0, 30], abs=0.1)
    assert study.drop("west").summary["population"].sum() == 11


def test_places_that_are_new_gone_or_closed_are_named(router):
    def ask(marks, **changes):
        places = pd.DataFrame([TOWN[mark] for mark in marks], list(marks), ["lat", "lon"])
        return router.nearest_of(HOMES, places, **changes)

    assert before_and_after(ask("245"), ask("124", close="South")).changes == [
        "Closed: South.",
        "New places: 1.",
        "Places removed: 5.",
        "Places now on a closed road: 4.",
    ]


def test_best_sites_alone_compare_the_existing_places_with_the_new_ones(router, closed):
    def ask(each, **keywords):
        return each.best_sites(HOMES, HOMES, 1, population="people", minutes=0.6, **keywords)

    sites = ask(router, existing=CLINIC)
    study = before_and_after(sites)
    assert study["outcome"].tolist() == ["gains", "unchanged", "unchanged"]
    assert study.totals.loc["covered"].tolist() == [11, 111, 100]
    assert study.changes == ["New places: west."]
    after_closing = before_and_after(sites, ask(closed, existing=CLINIC))
    assert after_closing["outcome"].tolist() == ["unchanged", "unchanged", "cut off"]
    with pytest.raises(InputError, match="no existing places"):
        before_and_after(ask(router))


@pytest.mark.parametrize("method", ["flows", "assign"])
def test_closed_edges_keep_their_rows_and_lost_trips_are_no_saving(router, closed, method):
    keywords = {"b": 0} if method == "assign" else {}
    before, after = (
        getattr(each, method)(HOMES, CLINIC, [100, 10, 1], **keywords) for each in (router, closed)
    )
    study = before_and_after(before, after)
    assert sorted(study.index) == sorted(before.index)
    expected = after["flow"].reindex(before.index, fill_value=0) - before["flow"]
    assert study["difference"].to_dict() == expected.to_dict()
    assert set(study.loc[study["change"] == "closed", "name"]) == {"Bridge", "Gate"}
    assert study.pairs["outcome"].tolist() == ["loses", "unchanged", "cut off"]
    assert study.summary.loc["cut off", "demand"] == 1
    differences = study.totals["difference"]
    assert differences["vehicle_hours"] == pytest.approx(100 * DETOUR_S / 3600, rel=1e-3)
    assert differences["vehicle_km"] == pytest.approx(100 * 0.4, rel=1e-3)
    assert (differences["unrouted"], differences["demand"]) == (1, 0)


def test_the_pieces_of_a_cut_edge_are_compared_with_the_whole(router):
    closed = router.with_changes(close="Bridge")
    before, after = (
        each.flows([TOWN["1"]], [TOWN["2"]], 7)
        for each in (closed, closed.with_changes(add=link("5", "6")))
    )
    study = before_and_after(before, after)
    assert sorted(study.index) == sorted(after.index)
    used = study[study["before"] + study["after"] > 0].groupby("name")["difference"].agg(sorted)
    assert used[["Down", "Up", "Link", "South"]].tolist() == [[-7, 0], [-7, 0], [7], [-7]]
    assert study.changes == ["New: Link."]

    reverse = before_and_after(after, before)
    assert reverse["difference"].to_dict() == (-study["difference"]).to_dict()
    assert reverse["length_m"].to_dict() == pytest.approx(study["length_m"].to_dict(), abs=0.1)
    assert reverse.changes == ["Removed: Link."]


def test_two_rival_links_that_cut_one_edge_at_different_points(router):
    def with_link_from(share):
        lat, lon = np.array(TOWN["b"]) * (1 - share) + np.array(TOWN["g"]) * share
        line = shapely.LineString([(lon, lat), TOWN["6"][::-1]])
        return router.with_changes(close="Bridge", add=line).flows([TOWN["1"]], [TOWN["2"]])

    study = before_and_after(with_link_from(0.25), with_link_from(0.5))
    down = study[(study["name"] == "Down") & (study.index % 2 == 0)]
    down = down.iloc[np.argsort(-down.bounds["maxy"])]
    assert down["length_m"].tolist() == pytest.approx([50, 50, 100], abs=0.1)
    assert down[["before", "after"]].to_numpy().tolist() == [[1, 1], [0, 1], [0, 0]]
    assert set(study["change"]) == {"", "new", "removed"}
    assert study.index.is_unique


def test_each_pairs_time_at_equilibrium_adds_up_to_the_totals(router):
    def ask(**keywords):
        return router.assign(HOMES, demand=400, gap=1e-9, **keywords)

    before, after = ask(), ask(capacity={"Bridge": 200}, toll={"South": 1}, toll_factor=5)
    study = before_and_after(before, after)
    for side, result in (("before", before), ("after", after)):
        for name in ("vehicle_hours", "vehicle_km", "cost"):
            assert study.totals.loc[name, side] == pytest.approx(result.totals[name])
    assert study.changes == ["Less capacity: Bridge.", "Higher cost: South."]


def test_the_noise_of_an_unfinished_equilibrium_is_no_change():
    router = Router.sample()
    zones = np.random.default_rng(1).uniform((60.166, 24.937), (60.176, 24.951), (15, 2))
    rough, exact = (router.assign(zones, demand=40, gap=gap) for gap in (1e-5, 1e-11))
    study = before_and_after(rough, exact)
    assert study["difference"].abs().max() > 0
    assert set(study["outcome"]) == set(study.pairs["outcome"]) == {"unchanged"}
    assert study.changes == ["No road has changed."]


def test_a_gain_by_a_private_road_that_a_closure_forces_is_called_no_real_one(tmp_path):
    ways = TOWN.ways | {"bc": "name=Bridge access=private"}
    router = Drawing(TOWN.picture, ways).router(tmp_path, STEADY_CAR)
    closed = router.with_changes(close="South")
    for ask in (
        lambda each: each.nearest_of(HOMES, CLINIC),
        lambda each: each.accessibility(HOMES, CLINIC, "doctors", 1),
        lambda each: each.flows(HOMES, CLINIC, 1),
    ):
        assert (
            "whose gain is no real one: 1." in before_and_after(ask(router), ask(closed)).notices[0]
        )


def test_congestion_is_named_as_one_change(router):
    in_traffic = router.assign(HOMES, demand=400).router.nearest_of(HOMES, CLINIC)
    study = before_and_after(router.nearest_of(HOMES, CLINIC), in_traffic)
    assert study.changes == ["Speeds differ with the congestion."]


def test_cutting_an_edge_that_is_slow_in_part_changes_no_speed(router):
    slowed = router.with_changes(slow={around("g"): 5})
    results = (each.flows(HOMES) for each in (slowed, slowed.with_changes(add=link("5", "6"))))
    assert before_and_after(*results).changes == ["New: Link."]


def test_another_vehicle_is_named(router):
    usual = router.nearest_of(HOMES, CLINIC)
    on_foot = router.with_profile("foot").nearest_of(HOMES, CLINIC)
    assert before_and_after(usual, on_foot).changes == [
        "Before: By car. After: On foot · Times for level ground."
    ]


def test_demand_that_differs_is_told_apart_from_routes_that_do(router):
    study = before_and_after(router.flows(HOMES[:2], CLINIC, 5), router.flows(HOMES[1:], CLINIC, 6))
    outcomes = study.pairs.set_index("origin")["outcome"].to_dict()
    assert outcomes == {"west": "only before", "east": "unchanged", "yard": "only after"}
    assert study.totals.loc["demand"].tolist() == [10, 12, 2]


def test_a_demand_that_is_changed_in_place_between_the_two(router):
    demand = np.ones((3, 3))
    before = router.flows(HOMES, demand=demand)
    demand *= 2
    study = before_and_after(before, router.flows(HOMES, demand=demand))
    assert study.totals.loc["demand"].tolist() == [9, 18, 9]


def test_two_tntp_files_without_units_or_coordinates(tmp_path):
    def ask(name, length, capacity):
        links = [(1, 2, capacity, length, 10, 1, 1, 0, 0, 1), (2, 3, 900, 1, 1, 0, 1, 0, 0, 1)]
        router = Router.from_file(write_tntp(tmp_path / f"{name}_net.tntp", 3, links))
        return router.assign([Node(1)], [Node(3)], 100)

    study = before_and_after(ask("narrow", 5, 100), ask("wide", 6, 200))
    assert study["change"].tolist() == ["more capacity", ""]
    assert study.changes == ["More capacity: the link between 1 and 2."]
    assert study.totals.loc["cost"].tolist() == pytest.approx([2100, 1600, -500])
    assert study.pairs[["measure", "outcome"]].to_numpy().tolist() == [["cost", "gains"]]
    with pytest.raises(InputError, match="no coordinates"):
        study.map()


def test_betweenness_with_an_edge_that_is_closed_in_part(router):
    middle = np.mean([TOWN["b"], TOWN["c"]], axis=0)
    roadworks = shapely.Point(middle[::-1]).buffer(0.0001)
    before, after = router.betweenness(), router.betweenness(close=roadworks)
    study = before_and_after(before, after)
    assert set(study.loc[study["name"] == "Bridge", "outcome"]) == {"less"}
    assert set(study.loc[study["name"] == "South", "outcome"]) == {"more"}
    assert study.summary["edges"].sum() == len(before)


def test_it_is_saved_and_pickled_like_other_results(router, closed, tmp_path):
    study = before_and_after(router.flows(HOMES), closed.flows(HOMES))
    study.save(tmp_path / "edges.gpkg")
    study.summary.save(tmp_path / "summary.csv")
    saved = geopandas.read_file(tmp_path / "edges.gpkg")
    assert saved["difference"].tolist() == study["difference"].tolist()
    assert pd.read_csv(tmp_path / "summary.csv")["outcome"].tolist() == list(study.summary.index)
    copy = pickle.loads(pickle.dumps(study))
    assert (copy.findings, copy.notices) == (study.findings, study.notices)


REFUSALS = {
    "before is a result of flows, and after is one of nearest_of": lambda r: (
        r.flows(HOMES),
        r.nearest_of(HOMES, CLINIC),
    ),
    "before is a DataFrame": lambda r: (HOMES, HOMES),
    "no result for after": lambda r: (r.flows(HOMES),),
    "within 1 min.* before, and .*within 2 min": lambda r: (
        r.accessibility(HOMES, CLINIC, "doctors", 1),
        r.accessibility(HOMES, CLINIC, "doctors", 2),
    ),
    "measure different things.*decay": lambda r: [
        r.accessibility(HOMES, CLINIC, "doctors", decay="exponential", half_life_minutes=minutes)
        for minutes in (1, 2)
    ],
    "1 are only in before, such as 'yard'": lambda r: (
        r.nearest_of(HOMES, CLINIC),
        r.nearest_of(HOMES[:2], CLINIC),
    ),
    "'west' is not at the same place": lambda r: (
        r.nearest_of(HOMES, CLINIC),
        r.nearest_of(HOMES[::-1].set_axis(HOMES.index), CLINIC),
    ),
    "after lacks some of its edges": lambda r: (r.flows(HOMES), r.flows(HOMES).query("flow > 0")),
    "pickled": lambda r: (pickle.loads(pickle.dumps(r.flows(HOMES))), r.flows(HOMES)),
    "no road in common": lambda r: (r.flows(HOMES), Router.sample().flows(["Kaivokatu 1"])),
    "compared by flow": lambda r: (r.flows(HOMES), r.flows(HOMES), "cost"),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_what_cannot_be_compared_is_refused_with_the_cause(router, cause):
    with pytest.raises(InputError, match=cause):
        before_and_after(*REFUSALS[cause](router))


def shared_doctors(router, people):
    homes = HOMES.assign(people=people)
    keywords = {"population": "people", "competition": True, "decay": "gaussian", "minutes": 3}
    return router.accessibility(homes, CLINIC, "doctors", **keywords)


@pytest.mark.parametrize(
    ("people", "mean", "unit"),
    [
        (2, "0.5", "doctors per person"),
        (2000, "0.5", "doctors per 1,000 people"),
        (70_000, "1.43", "doctors per 100,000 people"),
    ],
)
def test_shared_supply_is_told_in_a_readable_unit_and_its_mean_is_explained(
    router, tmp_path, people, mean, unit
):
    before = shared_doctors(router, people)
    study = before_and_after(before, shared_doctors(router.with_changes(close="Bridge"), people))
    assert study.totals.loc["mean"].tolist() == [pytest.approx(1 / people)] * 2 + [0]
    assert f"{mean} {unit} before and {mean} after (0). With competition" in study.findings[1]
    before.save(tmp_path / "before.html")
    assert unit in (tmp_path / "before.html").read_text()


def test_totals_that_differ_only_by_summing_have_no_difference():
    totals = totals_table({"same": (0.3, 0.1 + 0.2), "tiny": (1e-15, 3e-15)})
    assert totals["difference"].tolist() == [0, pytest.approx(2e-15, rel=1e-9, abs=0)]


def test_a_workbook_begins_its_notes_with_the_findings(router, closed, tmp_path):
    study = before_and_after(*(each.nearest_of(HOMES, CLINIC) for each in (router, closed)))
    study.save(tmp_path / "study.xlsx")
    notes = pd.read_excel(tmp_path / "study.xlsx", sheet_name=1, header=None)[0].tolist()
    assert notes[:3] == study.findings
    study[["difference", "geometry"]].save(tmp_path / "column.xlsx")
    assert "difference" in pd.read_excel(tmp_path / "column.xlsx")


def test_the_page_tells_what_holds_for_all_figures_before_single_rows(router, closed, tmp_path):
    places = pd.concat([CLINIC, pd.DataFrame([TOWN["3"]], ["new"], ["lat", "lon"])])
    keywords = {"population": "people", "competition": True, "minutes": 0.1}
    homes = HOMES.assign(lat=HOMES["lat"] + [0, 0, 1])  # The last one is off the network.
    sides = (each.accessibility(homes, places, **keywords) for each in (router, closed))
    study = before_and_after(*sides)
    others = [notice for notice in study.notices if notice not in study.assumptions]
    study.save(tmp_path / "study.html")
    page = (tmp_path / "study.html").read_text()
    assert page.index(study.assumptions[-1][:40]) < page.index(others[0][:40])
