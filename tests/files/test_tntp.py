"""TNTP networks, with their zones and node files."""

import math
import pickle

import geopandas
import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from routing import InputError, Node, NoRouteError, Router
from routing.engine.methods import EXACT_ALGORITHMS
from tests.support.graph_files import PLAIN_HEADER, matrix_costs, networkx_costs, write_tntp

# The way from zone 1 to zone 3 through zone 2 would take 4, and the way round it takes 12.
LINKS = [
    (u, v, time)
    for a, b, time in [(1, 4, 1), (4, 2, 1), (2, 5, 1), (4, 5, 10), (5, 3, 1)]
    for u, v in [(a, b), (b, a)]
]
WITH_UNITS = "Tail\tHead\tCapacity (veh/h)\tLength (miles)\tFree Flow Time (min)\tB\tPower"
DEGREES = [(-96.70, 43.5), (-96.72, 43.51), (-96.74, 43.5), (-96.71, 43.5), (-96.73, 43.5)]


@pytest.fixture
def town(tmp_path):
    return write_tntp(tmp_path / "Town_net.tntp", 5, LINKS, zone_count=3)


def write_nodes(town, positions, header="Node X Y"):
    rows = [f"{node}\t{x}\t{y}\t;" for node, (x, y) in enumerate(positions, 1)]
    town.with_name("Town_node.tntp").write_text("\n".join([f"{header} ;", *rows]))


@settings(max_examples=60)
@given(
    links=st.lists(
        st.tuples(st.integers(1, 7), st.integers(1, 7), st.just(0) | st.floats(0.001, 1000)),
        min_size=1,
        max_size=25,
    ),
    zone_count=st.integers(0, 7),
)
def test_costs_equal_those_of_networkx_without_the_zones(tmp_path_factory, links, zone_count):
    path = write_tntp(tmp_path_factory.mktemp("tntp") / "random_net.tntp", 7, links, zone_count)
    router, nodes = Router.from_file(path), sorted({node for link in links for node in link[:2]})
    expected = networkx_costs(nodes, links, zone_count)
    assert matrix_costs(router, nodes) == pytest.approx(expected)
    for algorithm in EXACT_ALGORITHMS:
        for target, expected_cost in zip(nodes, expected[0], strict=True):
            try:
                cost = router.route(Node(nodes[0]), Node(target), algorithm).cost
            except NoRouteError:
                cost = math.inf
            assert cost == pytest.approx(expected_cost), algorithm
    assert matrix_costs(router, nodes) == pytest.approx(expected)  # This one has a hierarchy.


@pytest.mark.parametrize("name", ["SiouxFalls", "Anaheim", "ChicagoSketch"])
def test_the_benchmark_networks_have_the_costs_of_networkx(shared, name):
    path = shared / "networks" / f"{name}_net.tntp"
    rows = np.loadtxt(path, comments=["<", "~", ";"])
    links = [(int(row[0]), int(row[1]), row[4]) for row in rows]
    expected = networkx_costs(range(1, 25), links, zone_count=38 if name == "Anaheim" else 0)
    assert matrix_costs(Router.from_file(path), range(1, 25)) == pytest.approx(expected, rel=1e-9)


def test_a_trip_may_stop_at_a_zone_but_not_pass_through(town, tmp_path):
    write_nodes(town, DEGREES)
    Router.from_file(town).save(tmp_path / "saved.routing")
    for router in map(Router.from_file, (town, tmp_path / "saved.routing")):
        assert router.route(Node(1), Node(3)).nodes == [1, 4, 5, 3]
        assert router.route(DEGREES[0][::-1], DEGREES[2][::-1]).cost == 12
        assert router.route(Node(1), Node(3), via=[Node(2)]).nodes == [1, 4, 2, 5, 3]


def test_units_come_from_the_user_or_the_header_and_are_never_assumed(town, caplog):
    def figures(**options):
        route = Router.from_file(town, **options).route(Node(1), Node(3))
        return pytest.approx((route.cost, route.duration_s, route.distance_m), nan_ok=True)

    assert figures() == (12, math.nan, math.nan)
    assert "states no unit of time" in caplog.text
    assert figures(metric="distance") == (6, math.nan, math.nan)
    write_tntp(town, 5, LINKS, 3, WITH_UNITS)
    assert figures() == (12, 720, 6 * 1609.344)
    assert figures(metric="time") == (720, 720, 6 * 1609.344)
    assert figures(metric="distance", time_unit="0.01 h", length_unit="km") == (6000, 432, 6000)


def test_the_columns_of_links_stay_exact_in_every_copy(tmp_path):
    there = 1, 2, 25900.20064, 0.86267, 1.090458488, 0.15, 4, 55, 25, 3
    back = 2, 1, 900, 0.86267, 1e-8, 0, 0, 55, 0, 1
    town = write_tntp(tmp_path / "Town_net.tntp", 2, [there, back])
    router = Router.from_file(town)
    router.save(tmp_path / "saved.routing")
    names = ["u", "v", *PLAIN_HEADER.replace("speed", "link_speed").split()[2:]]
    saved = Router.from_file(tmp_path / "saved.routing")
    for copy in (router, saved, pickle.loads(pickle.dumps(router)), router.with_changes(slow=2)):
        assert sorted(copy.edges()[names].itertuples(index=False, name=None)) == [there, back]


def test_changes_keep_the_zones_and_the_unit_of_cost(town):
    write_tntp(town, 5, LINKS, 3, WITH_UNITS)
    write_nodes(town, DEGREES)
    router = Router.from_file(town)
    edges = router.edges()
    faster = router.with_changes(speed_kph=edges.assign(speed_kph=2 * edges["speed_kph"]))
    assert faster.route(Node(1), Node(3)).cost == pytest.approx(6)

    line = shapely.LineString([DEGREES[3], (-96.72, 43.49), DEGREES[4]])
    larger = router.with_changes(
        add=geopandas.GeoDataFrame({"cost": [5]}, geometry=[line], crs=4326)
    )
    assert larger.route(Node(1), Node(3)).cost == 7
    assert larger.edges()["capacity"].isna().sum() == 2


def test_the_pieces_of_a_link_that_is_cut_share_its_time_and_length(town):
    write_tntp(town, 5, LINKS, 3, WITH_UNITS)
    write_nodes(town, DEGREES)
    router, totals = Router.from_file(town), ["free_flow_time", "length", "toll"]
    middle = router.edges().geometry.iloc[0].interpolate(0.3, normalized=True)
    spur = shapely.LineString([middle, (middle.x + 0.001, middle.y + 0.002)])
    larger = router.with_changes(
        add=geopandas.GeoDataFrame({"cost": [500]}, geometry=[spur], crs=4326)
    )
    old, new = router.edges(), larger.edges()
    assert new["capacity"].count() > len(old)
    assert new[totals].sum().tolist() == pytest.approx(old[totals].sum().tolist())


def test_columns_go_by_their_header(tmp_path):
    header = "from to length ftime(s) capacity B power lanes"
    path = write_tntp(tmp_path / "a_net.tntp", 2, [(7001, 7002, 5, 30, 900, 0.15, 4, 2)], 0, header)
    assert Router.from_file(path).route(Node(7001), Node(7002)).duration_s == 30


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_files_from_other_systems(town, newline):
    town.write_text(town.read_text() + "\x1a", "utf-8-sig", newline=newline)
    assert Router.from_file(town).route(Node(1), Node(3)).cost == 12


def test_a_link_of_infinite_time_is_closed(tmp_path):
    path = write_tntp(tmp_path / "a_net.tntp", 2, [(1, 2, math.inf), (2, 1, 3)], 0, WITH_UNITS)
    assert matrix_costs(Router.from_file(path), [1, 2]).tolist() == [[0, math.inf], [3, 0]]


def test_degrees_are_read_in_the_order_of_their_header(town):
    write_nodes(town, DEGREES)
    bounds = Router.from_file(town).bounds
    assert bounds == (43.5, -96.74, 43.51, -96.7)
    write_nodes(town, [point[::-1] for point in DEGREES], "node lat lon")
    assert Router.from_file(town).bounds == bounds


@pytest.mark.parametrize(
    "positions",
    [
        [(0.97 + node / 50, 1.85) for node in range(5)],
        [(20 + 10 * node, 30) for node in range(5)],
        [(690_000 + 900 * node, 1_976_000) for node in range(5)],
        DEGREES[:4],
    ],
)
def test_coordinates_of_an_unknown_system_are_put_on_no_map(town, positions, caplog):
    write_nodes(town, positions)
    route = Router.from_file(town).route(Node(1), Node(3))
    assert route.cost == 12
    assert "so there are no maps" in caplog.text
    with pytest.raises(InputError, match="no coordinates"):
        route.map()


def test_the_user_can_name_the_system(town):
    write_nodes(town, [(385_000 + 100 * node, 6_672_000) for node in range(5)])
    assert Router.from_file(town, node_crs="EPSG:3067").bounds[:2] == pytest.approx(
        (60.17, 24.93), abs=0.01
    )
    with pytest.raises(InputError, match="are not in EPSG:4326"):
        Router.from_file(town, node_crs="EPSG:4326")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("LINKS> 10", "LINKS> 11", "line 4: the file declares 11 links, but has 10"),
        ("LINKS> 10", "LINKS> ten", "line 4: .* does not give a whole number"),
        ("LINKS> 10", "LINKS> 3000000", "line 4: .* over the limit of 2,000,000"),
        ("\t1\t4\t900\t2\t1\t0.15", "\t1\t4", "line 7: .* is not a link"),
        ("4\t5\t900\t2", "4\t5\t900", "line 13: .* has 9 values, and the first link has 10"),
        ("4\t5\t900\t2\t10", "4\t5\t900\t2\t1,5", "line 13: .* no number for free_flow_time"),
        ("4\t5\t900", "4\t5\t-900", "line 13: .* negative capacity"),
        ("4\t5\t900", "4\t5.5\t900", "line 13: .* where the number of a node belongs"),
        ("4\t5\t900", "4\t55\t900", "line 13: .* names 55"),
    ],
)
def test_a_malformed_network_names_its_line(town, old, new, message):
    town.write_text(town.read_text().replace(old, new))
    with pytest.raises(InputError, match=f"Town_net.tntp, {message}"):
        Router.from_file(town)


def test_a_malformed_node_file_names_its_line(town):
    write_nodes(town, [*DEGREES[:2], ("west", 1), *DEGREES[3:]])
    with pytest.raises(InputError, match=r"Town_node.tntp, line 4: .* no number for x"):
        Router.from_file(town)
