"""The figures of a comparison, its files and its command."""

import json
import math
import pickle
import weakref

import networkx as nx
import pandas as pd
import pytest

from routing import InputError, Node, NoRouteError, Router, StorageError
from routing.cli import main
from routing.compare.display import recommendations, terminal_lines
from routing.compare.result import Comparison
from routing.compare.summary import cheapest_by_queries, speedup_by_rank, summarise
from routing.compare.trips import TripSampler
from routing.compare.variants import Variant
from routing.engine.preprocessing import Preparation
from routing.engine.scenario import Scenario

TRIP = ("Unioninkatu 34", "Fredrikinkatu 32")
EXACT = ["dijkstra", "bidirectional", "astar", "alt", "ch"]


@pytest.fixture(scope="module")
def router():
    return Router.sample()


@pytest.fixture(scope="module")
def table(router):
    return router.compare(trips=20, algorithms=[*EXACT, "greedy", "beam"], beam_width=2)


def test_there_is_a_row_for_each_algorithm_and_variant(table):
    variants = [f"alt-{n}-{how}" for how in ("avoid", "farthest", "random") for n in (4, 8, 16)]
    assert isinstance(table, pd.DataFrame)
    assert list(table.index) == [*EXACT[:3], *variants, "ch", "greedy", "beam"]
    assert list(table["optimal"]) == [True] * 13 + [False] * 2
    assert table.loc[EXACT[:3], "preprocessing_bytes"].sum() == 0
    assert table.loc[variants[:3], "preprocessing_bytes"].is_monotonic_increasing
    assert table.loc[["ch", "alt-16-avoid", "astar", "dijkstra"], "settled"].is_monotonic_increasing


def test_the_new_rungs_and_directions_have_the_figures_of_their_routes(router):
    table = router.compare(*TRIP, landmarks=16, strategies="avoid")
    searches = {
        "astar-2way": ("astar", True),
        "alt-16-avoid": ("alt", True),
        "alt-16-avoid-1way": ("alt", False),
        "astar-ch": ("astar-ch", None),
        "hub": ("hub", None),
    }
    for name, (algorithm, both_ways) in searches.items():
        route = router.route(*TRIP, algorithm, both_ways=both_ways)
        assert table.loc[name, "settled"] == route.stats.settled
    assert table["optimal"].all()
    costs = table[["preprocessing_s", "preprocessing_bytes"]]
    assert costs.loc["astar-ch"].equals(costs.loc["ch"])
    assert (costs.loc["hub"] > costs.loc["ch"]).all()
    assert (table.loc[["hub", "astar-ch"], "break_even_queries"] > 0).all()

    table.loc[["astar", "alt-16-avoid-1way", "alt-16-avoid"], "speedup"] = 2, 8, 12
    text = " ".join(terminal_lines(table, ""))
    assert "landmarks give a factor of 4.0, and searching from both ends one of 1.5" in text


def test_hub_labels_that_do_not_fit_are_left_out_unless_they_were_asked_for(monkeypatch):
    monkeypatch.setattr("routing.engine.preprocessing.usable_bytes", lambda: 0)
    router = Router.from_networkx(nx.grid_2d_graph(5, 5))
    table = router.compare(trips=2, landmarks=2, strategies="avoid")
    assert "hub" not in table.index
    assert table.notices[0].startswith("hub is left out.")
    with pytest.raises(StorageError, match="Hub labels would take"):
        router.compare(trips=2, algorithms="hub")


def test_a_dry_beam_is_a_counted_failure(table):
    assert list(table.index[table["failures"] > 0]) == ["beam"]
    assert table.loc["beam", "failures"] == table.by_trip.loc["beam", "cost"].isna().sum()
    assert "beam ran dry on" in "\n".join(terminal_lines(table, ""))


def test_one_trip_has_the_figures_of_its_routes(router):
    table = router.compare(*TRIP, algorithms=["dfs", "weighted"], bound_weight=9)
    least = router.route(*TRIP, "dijkstra").duration_s
    assert list(table.index) == ["dijkstra", "dfs", "weighted"]
    for name, row in table.iterrows():
        route = router.route(*TRIP, name, bound_weight=9 if name == "weighted" else None)
        assert row["settled"] == route.stats.settled
        assert row["max_excess_percent"] == pytest.approx(100 * (route.duration_s / least - 1))
    assert table.loc["dfs", "max_excess_percent"] > 0


def test_figures_follow_from_the_timings():
    def timings(query_ms, cost):
        return pd.DataFrame(
            {"query_ms": query_ms, "search_ms": 1, "settled": 1, "cost": cost}
        ).assign(measure=cost, is_restricted=0, is_exact=1)

    timed = pd.concat(
        {
            "dijkstra": timings([4, 8, 30], [0, 10, 20]),
            "ch": timings([1, 2, 3], [0, 10, 20]),
            "alt": timings([9, 9, 90], [0, 10, 21]),
            "beam": timings([1, 2, math.nan], [0, 15, math.nan]),
        },
        names=["name", "trip"],
    )
    spent_s = {"dijkstra": 0, "ch": 1.2, "alt": 1, "beam": 0}
    table = summarise(
        [Variant(name, name) for name in spent_s],
        timed,
        {name: Preparation(name, time_s, 0, time_s / 4) for name, time_s in spent_s.items()},
    )
    assert list(table["speedup"]) == [1, 4, 8 / 9, 4]
    assert list(table["break_even_queries"]) == [0, 100, math.inf, 0]
    assert list(table["optimal"]) == [True, True, False, False]
    assert list(table.loc["beam", "optimal_trips":"failures"]) == [1, 25, 50, 0, 3, 1]
    assert cheapest_by_queries(table, "update_s") == {"dijkstra": 1, "ch": 26}
    assert "dijkstra for fewer than 101 queries, then ch from 101" in recommendations(table)[0]
    assert [Comparison(table).cheapest(count) for count in (24, 26)] == ["dijkstra", "ch"]
    assert table.loc["ch", "p95_ms"] == pytest.approx(2.9)
    assert speedup_by_rank(timed, {1: 16, 2: 32})["ch"].to_dict() == {16: 4, 32: 10}


def test_the_seed_fixes_the_trips(router):
    def costs(seed):
        return list(router.compare(trips=5, seed=seed, algorithms="dijkstra").by_trip["cost"])

    assert costs(1) == costs(1) != costs(2)


def test_rank_queries_have_their_rank(router):
    trips = TripSampler(router._context, 0).rank_trips()
    assert {trip.rank for trip in trips} == {16, 32, 64, 128, 256, 512, 1024}
    for trip in trips:
        settled = router.route(*trip.stops, "dijkstra").stats.settled
        assert trip.rank - 2 <= settled <= trip.rank + 40


def test_cached_preprocessing_reports_what_it_cost(router):
    built = router.prepare("ch")
    row = Router.sample().compare(trips=1, algorithms="ch").loc["ch"]
    assert (row["preprocessing_s"], row["preprocessing_bytes"]) == (built.time_s, built.size_bytes)


def test_both_forms_of_alt_share_their_landmarks_which_an_iterator_may_name(router):
    table = router.compare(trips=2, landmarks=iter([2]), strategies=iter(["random"]))
    both_ways, one_way = table[table["algorithm"] == "alt"].itertuples()
    assert one_way.Index == f"{both_ways.Index}-1way"
    assert one_way.preprocessing_s == both_ways.preprocessing_s
    assert one_way.settled != both_ways.settled


def test_one_set_of_landmarks_is_held_at_a_time(monkeypatch):
    select, earlier = Scenario.prepare_temporarily, []

    def watched(*arguments):
        assert not any(reference() is not None for reference in earlier)
        method, artifact = select(*arguments)
        earlier.append(weakref.ref(artifact.arrays["rows"]))
        return method, artifact

    monkeypatch.setattr(Scenario, "prepare_temporarily", watched)
    router = Router.from_networkx(nx.grid_2d_graph(6, 6))
    router.compare(trips=3, algorithms="alt")
    assert (len(earlier), router.prepared) == (9, {})


@pytest.mark.sampled(every=4)
@pytest.mark.parametrize(
    "graph",
    [
        nx.grid_2d_graph(9, 9),
        nx.gn_graph(60, seed=0),
        nx.disjoint_union_all([nx.path_graph(3)] * 9),
        nx.DiGraph([("a", "b", {"weight": 0})]),
    ],
    ids=["grid", "acyclic", "islands", "one free edge"],
)
def test_random_trips_have_routes_on_any_graph(graph, tmp_path):
    table = Router.from_networkx(graph).compare(trips=15, landmarks=2, strategies="avoid")
    assert list(table["optimal_trips"]) == [15] * 10
    table.save(tmp_path / "report.html")


def test_no_route_is_an_error():
    with pytest.raises(NoRouteError, match="No two junctions"):
        Router.from_networkx(nx.DiGraph([(1, 1), (2, 2)])).compare()
    router = Router.from_networkx(nx.DiGraph([(1, 2)]))
    with pytest.raises(NoRouteError):
        router.compare(Node(2), Node(1))
    assert router.prepared == {}


def test_csv_and_json_hold_the_table(table, tmp_path):
    table.save(tmp_path / "table.csv")
    table.save(tmp_path / "table.JSON")
    rows = json.loads((tmp_path / "table.JSON").read_text())
    for read in (pd.read_csv(tmp_path / "table.csv"), pd.DataFrame(rows)):
        assert list(read.columns) == ["name", *table.columns]
        assert list(read["median_ms"]) == pytest.approx(list(table["median_ms"]), nan_ok=True)
    with pytest.raises(InputError, match=r"\.csv, \.json, \.html"):
        table.save(tmp_path / "table.docx")
    assert len(list(tmp_path.iterdir())) == 2


def test_a_comparison_gives_a_frame_and_a_dict_with_its_notices(table):
    assert type(table.to_frame()) is pd.DataFrame
    described = json.loads(json.dumps(table.to_dict(), allow_nan=False))
    assert [row["name"] for row in described["rows"]] == list(table.index)
    assert described["notices"] == table.notices
    assert "beam ran dry on" in table.notices[0]
    assert table.loc[["dijkstra"]].notices == []
    assert table.to_dict("list")["algorithm"] == list(table["algorithm"])
    assert table[["trips"]].to_dict() == {"trips": dict.fromkeys(table.index, 20)}
    assert pickle.loads(pickle.dumps(table)).to_dict() == table.to_dict()


def test_a_sorted_or_filtered_comparison_keeps_its_map_and_report(router, tmp_path):
    table = router.compare(*TRIP, algorithms=["astar", "greedy"])
    inexact = table.sort_values("settled").query("not optimal")
    assert "Dijkstra" in table.map().get_root().render()
    assert "Greedy" in inexact.map().get_root().render()
    inexact.save(tmp_path / "report.html")
    assert "None of these algorithms is exact" in (tmp_path / "report.html").read_text()
    table[["settled"]].save(tmp_path / "table.parquet")
    assert list(pd.read_parquet(tmp_path / "table.parquet").columns) == ["name", "settled"]
    assert table[["trips"]].map(str)["trips"].tolist() == ["1"] * 3

    with pytest.raises(InputError, match="None of these rows is exact"):
        inexact.cheapest(10)
    with pytest.raises(InputError, match="lacks the columns"):
        table[["settled"]].save(tmp_path / "report.html")
    with pytest.raises(InputError, match="Keep the index"):
        table.reset_index().map()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"origin": TRIP[0]}, "both ends"),
        ({"trips": 0}, "from 1 to 100,000"),
        ({"trips": 2.5}, "from 1 to 100,000"),
        ({"trips": True}, "trips is True"),
        ({"seed": -1}, "seed"),
        ({"seed": True}, "seed is True"),
        ({"origin": TRIP[0], "target": TRIP[1], "trips": 5}, "trips applies to random trips"),
        ({"origin": TRIP[0], "target": TRIP[1], "seed": 1}, "seed applies to random trips"),
        ({"landmarks": True}, "landmarks is True"),
        ({"bound": 3}, "Give a function"),
        ({"algorithms": ["auto"]}, "Unknown algorithm"),
        ({"algorithms": []}, "empty"),
        ({"landmarks": [4, 0]}, "landmarks is 0"),
        ({"landmarks": range(1, 10**9)}, "more than 30 variants"),
        ({"strategies": "near"}, "Unknown landmark strategy"),
        ({"beam_width": 5}, "setting of 'beam'"),
        ({"algorithms": "weighted", "bound_weight": 0}, "bound_weight is 0"),
    ],
)
def test_bad_input_names_its_cause(router, options, message):
    with pytest.raises(InputError, match=message):
        router.compare(**options)


def run_compare(*words):
    with pytest.raises(SystemExit) as stop:
        main(["compare", *map(str, words)])
    return stop.value.code


def test_the_command_fits_80_columns(capsys):
    assert run_compare(*TRIP, "--algorithm", "alt,ch,dfs", "--landmarks", "128") == 0
    lines = capsys.readouterr().out.splitlines()
    assert max(map(len, lines)) <= 80
    assert sum(" exact " in line for line in lines) == 5


def test_the_command_prints_what_it_writes(tmp_path, capsys):
    options = ["--algorithm", "alt", "--landmarks", "2", "--landmarks", "3", "--strategy", "avoid"]
    assert run_compare("--trips", 4, *options, "--json", "--output", tmp_path / "out.json") == 0
    rows = json.loads(capsys.readouterr().out)
    assert rows == json.loads((tmp_path / "out.json").read_text())
    assert [(row["landmarks"], row["trips"]) for row in rows] == [(None, 4), (2, 4), (3, 4)]


@pytest.mark.parametrize(
    "words",
    [
        ["--map", "map.html"],
        ["--output", "out.docx"],
        ["--chart", "rank"],
        ["--chart", "pie", "--output", "out.pdf"],
        ["--landmarks", "many"],
        [TRIP[0]],
    ],
)
def test_the_command_refuses_bad_input(words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run_compare(*words) == 2
