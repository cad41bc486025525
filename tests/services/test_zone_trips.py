"""A TNTP trips file as the demand of flows."""

import numpy as np
import pandas as pd
import pytest

from routing import InputError, Node, Router
from tests.support.graph_files import networkx_costs, write_tntp

TRIPS = """<NUMBER OF ZONES> 3
<TOTAL OD FLOW> 112.5
<END OF METADATA>

Origin 1
  1 : 2.0;  2 : 0.0;
  3 : 100.0;
Origin 2
  3 : 10.5
"""
# The trips from zone 1 would save time by passing through zone 2.
FLOWS = {(1, 4): 100, (4, 2): 0, (2, 5): 10.5, (4, 5): 100, (5, 3): 110.5}


@pytest.fixture
def town(tmp_path):
    links = [(1, 4, 1), (4, 2, 1), (2, 5, 1), (4, 5, 10), (5, 3, 1)]
    return write_tntp(tmp_path / "Town_net.tntp", 5, links, zone_count=3)


@pytest.fixture
def trips(tmp_path):
    (tmp_path / "Town_trips.tntp").write_text(TRIPS)
    return tmp_path / "Town_trips.tntp"


def by_link(flows):
    return flows.set_index(["u", "v"])["flow"].to_dict()


@pytest.mark.parametrize(
    "origins",
    [
        None,
        [Node(3), Node(1), Node(2)],
        ["3", "node 1", "2"],
        pd.DataFrame({"node": [3, 1, 2]}),
        pd.Series(["3", "1", "2"], [3, 1, 2]),
    ],
)
def test_zones_are_the_nodes_of_their_numbers(town, trips, origins):
    assert by_link(Router.from_file(town).flows(origins, demand=trips)) == FLOWS


def test_ids_can_put_the_zones_on_other_nodes(town, trips):
    flows = Router.from_file(town).flows(pd.DataFrame({"node": [4, 2, 5]}, [1, 2, 3]), demand=trips)
    assert by_link(flows) == FLOWS | {(1, 4): 0, (5, 3): 0}


def test_the_file_can_stand_alone(town, trips):
    assert by_link(Router.from_file(town).flows(str(trips))) == FLOWS


@pytest.mark.parametrize(
    "words",
    [
        ["Town_trips.tntp"],
        ["--demand", "Town_trips.tntp"],
        ["zones.csv", "--demand", "Town_trips.tntp"],
    ],
)
def test_the_command(run, town, trips, tmp_path, words):
    (tmp_path / "zones.csv").write_text("node\n3\n1\n2\n")
    rows = run("flows", *words, "--network", town).rows
    assert {(int(row["u"]), int(row["v"])): float(row["flow"]) for row in rows} == FLOWS
    assert rows[0]["capacity"] == "900"


@pytest.mark.parametrize(("name", "zone_count"), [("SiouxFalls", 24), ("Anaheim", 38)])
def test_the_benchmarks_take_as_long_as_networkx_says(shared, name, zone_count):
    network, trips = (shared / "networks" / f"{name}_{kind}.tntp" for kind in ("net", "trips"))
    links = [
        (int(u), int(v), time)
        for u, v, time in np.loadtxt(network, comments=["<", "~"], usecols=(0, 1, 4))
    ]
    costs = networkx_costs(range(1, zone_count + 1), links, 38 if name == "Anaheim" else 0)
    expected = 0
    for block in trips.read_text().split("Origin")[1:]:
        origin, *numbers = block.replace(":", " ").replace(";", " ").split()
        targets, amounts = np.array(numbers, float).reshape(-1, 2).T
        expected += costs[int(origin) - 1, targets.astype(int) - 1] @ amounts
    flows = Router.from_file(network).flows(trips)
    assert flows["flow"] @ flows["free_flow_time"] == pytest.approx(expected, rel=1e-9)


def test_a_total_that_differs_is_reported(town, trips, caplog):
    trips.write_text(TRIPS.partition("Origin 2")[0])
    Router.from_file(town).flows(trips)
    assert "add up to 102.00, but it declares 112.50" in caplog.text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Origin 1\n", "", "line 5: .* is not of the form 'Origin ZONE'"),
        ("Origin 2", "Origin 1", "line 8: .* comes for the second time"),
        ("3 : 100.0", "3 100.0", "line 7: .* is not of the form 'ZONE : DEMAND;'"),
        ("3 : 100.0", "2 : 100.0", "line 7: .* second demand from zone 1 to zone 2"),
        ("3 : 100.0", "3 : -1", "line 7: .* negative"),
        ("3 : 10.5", "4 : 10.5", "line 9: .* names 4"),
    ],
)
def test_a_malformed_file_names_its_line(town, trips, old, new, message):
    trips.write_text(TRIPS.replace(old, new))
    with pytest.raises(InputError, match=f"Town_trips.tntp, {message}"):
        Router.from_file(town).flows(trips)


def test_the_two_files_are_not_mixed_up(town, trips):
    with pytest.raises(InputError, match=r"_net\.tntp"):
        Router.from_file(trips)
    with pytest.raises(InputError, match=r"_trips\.tntp"):
        Router.from_file(town).flows(town)
