"""DIMACS graphs, and their files of coordinates."""

import gzip
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from routing import InputError, Node, NoRouteError, Router
from routing.engine.methods import EXACT_ALGORITHMS
from routing.importers.dimacs import reader
from tests.support.graph_files import matrix_costs, networkx_costs, write_dimacs

ARCS = [(1, 2, 70), (2, 1, 80), (2, 3, 50), (2, 3, 40), (3, 3, 0), (1, 3, 200)]
POSITIONS = [(9_500_000, 47_100_000), (9_500_000, 47_101_000), (9_500_000, 47_103_000)]
GRAPH = "p sp 3 3\na 1 2 7\na 2 3 5\na 3 1 1\n"


@pytest.fixture
def town(tmp_path):
    return write_dimacs(tmp_path / "town.gr", 3, ARCS, POSITIONS)


@st.composite
def graphs(draw):
    """So few nodes make parallel arcs, loops and nodes in one place common."""
    node_count = draw(st.integers(1, 7))
    node = st.integers(1, node_count)
    weight = st.sampled_from([0, 1]) | st.integers(0, 50) | st.integers(2**31, 2**48)
    position = st.tuples(st.integers(9_000_000, 9_000_003), st.integers(47_000_000, 47_002_000))
    positions = st.none() | st.lists(position, min_size=node_count, max_size=node_count)
    return node_count, draw(st.lists(st.tuples(node, node, weight), max_size=25)), draw(positions)


@settings(max_examples=60)
@given(graphs())
def test_costs_equal_those_of_networkx(tmp_path_factory, graph):
    node_count, arcs, _ = graph
    router = Router.from_file(write_dimacs(tmp_path_factory.mktemp("gr") / "random.gr", *graph))
    nodes = range(1, node_count + 1)
    expected = networkx_costs(nodes, arcs)
    assert np.array_equal(matrix_costs(router, nodes), expected)
    assert sorted(router.edges()[["u", "v", "cost"]].itertuples(index=False, name=None)) == sorted(
        arcs
    )
    for algorithm in EXACT_ALGORITHMS:
        for target in nodes:
            try:
                cost = router.route(Node(1), Node(target), algorithm).cost
            except NoRouteError:
                cost = math.inf
            assert cost == expected[0, target - 1], algorithm


def test_weights_have_no_unit_until_the_user_names_one(town, caplog):
    route = Router.from_file(town).route(Node(1), Node(3))
    assert (route.cost, route.nodes) == (110, [1, 2, 3])
    assert math.isnan(route.duration_s)
    assert route.distance_m == pytest.approx(333.6, abs=0.1)
    assert "does not say what its weights measure" in caplog.text

    reach = Router.from_file(town).isochrone(Node(1), distance_m=150)
    assert reach.polygons.total_bounds[3] == pytest.approx(47.1014, abs=0.0006)
    with pytest.raises(InputError, match="give --time-unit"):
        Router.from_file(town).isochrone(Node(1), minutes=5)

    timed = Router.from_file(town, time_unit="0.1 s")
    assert timed.route(Node(1), Node(3)).duration_s == pytest.approx(11)
    assert timed.isochrone(Node(1), minutes=7 / 60).polygons.total_bounds[3] < 47.102
    measured = Router.from_file(town, length_unit="ft").route(Node(1), Node(3))
    assert measured.cost == pytest.approx(110 * 0.3048) == measured.distance_m


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "time"}, "give time_unit"),
        ({"time_unit": "m"}, "Unknown time_unit 'm'"),
        ({"length_unit": "0 m"}, "Unknown length_unit"),
        ({"time_unit": "s", "length_unit": "m"}, "both times and lengths"),
        ({"profile": "bike"}, "no profile applies"),
        ({"node_crs": "EPSG:3067"}, "It is for a TNTP network"),
        ({"colour": "red"}, "no option colour"),
    ],
)
def test_an_option_that_cannot_be_used_is_refused(town, options, message):
    with pytest.raises(InputError, match=message):
        Router.from_file(town, **options)


def test_a_saved_graph_still_says_what_its_figures_mean(town, tmp_path, caplog):
    Router.from_file(town).save(tmp_path / "town.routing")
    caplog.clear()
    assert Router.from_file(tmp_path / "town.routing").route("1", "3").cost == 110
    assert "Distances are straight lines" in caplog.text


def test_the_map_of_a_search_shows_the_cost(town, tmp_path, page):
    Router.from_file(town).route("1", "3", trace=True).map().save(tmp_path / "search.html")
    page.goto((tmp_path / "search.html").as_uri())
    assert "334 m · cost 110" in page.locator(".panel-heading").inner_text()


def test_a_trip_from_the_middle_of_a_street_leaves_either_way(town):
    router = Router.from_file(town)
    assert [router.route((47.1005, 9.5), Node(end)).cost for end in (1, 2)] == pytest.approx(
        [40, 35]
    )


def test_the_challenge_s_files_are_found_and_unpacked(town):
    graph = town.with_name("USA-road-t.NY.gr.gz")
    graph.write_bytes(gzip.compress(town.read_bytes()))
    coordinates = gzip.compress(town.with_suffix(".co").read_bytes())
    town.with_name("USA-road-d.NY.co.gz").write_bytes(coordinates)
    assert Router.from_file(graph).bounds == (47.1, 9.5, 47.103, 9.5)
    graph.write_bytes(graph.read_bytes()[:-12])
    with pytest.raises(InputError, match="Cannot unpack"):
        Router.from_file(graph)


def test_new_coordinates_are_not_hidden_by_the_cache(town):
    assert Router.from_file(town).bounds[1] == 9.5
    write_dimacs(town, 3, ARCS, [(8_000_000, y) for _, y in POSITIONS])
    assert Router.from_file(town).bounds[1] == 8
    moved = town.with_suffix(".co").rename(town.with_name("elsewhere.txt"))
    assert not Router.from_file(town).network.about.has_coordinates
    assert Router.from_file(town, node_file=moved).bounds[1] == 8


@pytest.mark.parametrize("step", [100, 500_000_000])
def test_coordinates_that_are_no_degrees_are_put_on_no_map(tmp_path, step):
    positions = [(0, 0), (0, step), (step, step)]
    route = Router.from_file(write_dimacs(tmp_path / "grid.gr", 3, ARCS, positions)).route("1", "3")
    assert route.cost == 110
    assert math.isnan(route.distance_m)
    with pytest.raises(InputError, match="no coordinates"):
        route.map()


@pytest.mark.parametrize(
    "text",
    [
        GRAPH.replace("\n", "\r\n"),
        "\ufeff" + GRAPH,
        GRAPH.replace(" ", "\t"),
        GRAPH.replace("\n", " \n\n"),
        GRAPH.replace("\n", "\nc 1 2 3\n"),
        GRAPH.replace("5", "5.0").strip(),
    ],
)
def test_a_file_may_be_spaced_in_any_way(tmp_path, text):
    (tmp_path / "ring.GR").write_bytes(text.encode())
    assert sorted(Router.from_file(tmp_path / "ring.GR").edges()["cost"]) == [1, 5, 7]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("p sp 3 3\n", "", "line 1: 'a 1 2 7' is not of the form 'p sp NODES ARCS'"),
        ("sp 3", "sp 0", "line 1: .* declares no nodes"),
        ("sp 3", "sp 4000000000", "line 1: .* over the limit of 100,000,000 nodes"),
        ("a 3 1 1\n", "", "line 1: the file declares 3 arcs, but has 2"),
        ("3 1 1", "3 1", "line 4: 'a 3 1' is not of the form 'a FROM TO WEIGHT'"),
        ("a 3", "e 3", "line 4: .* is not of the form"),
        ("3 1 1", "3 4 1", "line 4: .* names node 4, but the graph's nodes are 1 to 3"),
        ("a 1 2", "a 0 2", "line 2: .* names node 0"),
        ("3 5", "3 -5", "line 3: .* negative weight"),
        ("3 5", "3 nan", "line 3: .* not a number"),
        ("3 5", "3 9007199254740993", "line 3: .* beyond the limit"),
    ],
)
@pytest.mark.parametrize("block_bytes", [1, 1000])
def test_a_malformed_graph_names_its_line(tmp_path, monkeypatch, block_bytes, old, new, message):
    monkeypatch.setattr(reader, "_BLOCK_BYTES", block_bytes)
    (tmp_path / "bad.gr").write_text(GRAPH.replace(old, new))
    with pytest.raises(InputError, match=f"bad.gr, {message}"):
        Router.from_file(tmp_path / "bad.gr")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("v 3", "v 1", "line 4: .* places node 1 again, after line 2"),
        ("v 3", "c 3", "no line for node 3"),
        ("47101000", "north", "line 3: .* is not of the form 'v NODE X Y'"),
    ],
)
def test_malformed_coordinates_name_their_line(town, old, new, message):
    coordinates = town.with_suffix(".co")
    coordinates.write_text(coordinates.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        Router.from_file(town)


def test_weights_whose_sum_would_be_rounded_are_refused(tmp_path):
    with pytest.raises(InputError, match="limit for exact sums"):
        Router.from_file(write_dimacs(tmp_path / "heavy.gr", 2, [(1, 2, 2**53 - 1)] * 9))
