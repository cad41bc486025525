"""User equilibrium beside AequilibraE's bi-conjugate Frank-Wolfe, each with all cores.

python -m benchmarks.assignment [FOLDER] [FILE]

FOLDER has TNTP networks with their trips, as Transportation Networks for Research publishes them.
FILE is an OSM extract, which gets 500 zones and the demand of a gravity model. AequilibraE knows no
turns, so both get the extract's graph of junctions, and ours runs with its turns too.

Both begin with the links and the matrix in memory, and end with a table of flows. So our time is
that of a first call, with ordering the network, and AequilibraE's includes preparing its graph. Its
`execute` alone is printed too.
"""

import os
import sys
import tempfile
import time
import tracemalloc
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csgraph, csr_array

from benchmarks.common import seconds, show
from routing import Node, Router
from routing.importers.tntp.reader import read_links, read_trips
from routing.support.threads import core_count

ZONE_COUNT, TRIP_COUNT, DECAY_KM = 500, 150_000, 8
FACTORS = {"ChicagoSketch": {"distance_factor": 0.04, "toll_factor": 0.02}}
LINK_COLUMNS = ["u", "v", "capacity", "length", "free_flow_time", "b", "power"]


class Run(NamedTuple):
    wall_s: float
    cpu_s: float
    iterations: int
    objective: float
    remark: str = ""


def timed(job: Any) -> tuple[Any, float, float]:
    start_s, start_cpu_s = time.perf_counter(), time.process_time()
    result = job()
    return result, time.perf_counter() - start_s, time.process_time() - start_cpu_s


def ours(path: Path, zones: np.ndarray, demand: np.ndarray, gap: float, **factors: float) -> Run:
    with tempfile.TemporaryDirectory() as empty:
        os.environ["ROUTING_CACHE_DIR"] = empty  # No order of the network may be at hand.
        router, nodes = Router.from_file(path), list(map(Node, zones.tolist()))
        result, *times_s = timed(lambda: router.assign(nodes, demand=demand, gap=gap, **factors))
    assert result.converged
    return Run(*times_s, result.iterations, result.totals["objective"])


def theirs(path: Path, zones: np.ndarray, demand: np.ndarray, gap: float, **factors: float) -> Run:
    os.environ["AEQ_SHOW_PROGRESS"] = "FALSE"
    from aequilibrae.matrix import AequilibraeMatrix
    from aequilibrae.paths import Graph, TrafficAssignment, TrafficClass

    table = read_links(path)
    links = pd.DataFrame(table.columns).rename(
        columns={"init_node": "a_node", "term_node": "b_node"}
    )
    links = links.astype({"a_node": int, "b_node": int}).assign(
        link_id=links.index + 1, direction=1
    )
    links["fixed"] = factors.get("distance_factor", 0.0) * links["length"]
    links["fixed"] += factors.get("toll_factor", 0) * links.get("toll", 0)
    # It refuses times of 0 and powers below 1.
    links["free_flow_time"] = links["free_flow_time"].clip(lower=1e-9)
    links.loc[links["b"] == 0, "power"] = 1
    start_s, start_cpu_s = time.perf_counter(), time.process_time()
    graph = Graph()
    graph.network = links.copy()
    graph.prepare_graph(zones)
    graph.set_graph("free_flow_time")
    graph.set_blocked_centroid_flows(table.first_thru_node > 1)
    matrix = AequilibraeMatrix()
    matrix.create_empty(zones=len(zones), matrix_names=["cars"], memory_only=True)
    matrix.index[:], matrix.matrices[:, :, 0] = zones, demand
    matrix.computational_view(["cars"])
    cars, assignment = TrafficClass("cars", graph, matrix), TrafficAssignment()
    if factors:
        cars.set_fixed_cost("fixed")
    assignment.set_classes([cars])
    assignment.set_vdf("BPR")
    assignment.set_vdf_parameters({"alpha": "b", "beta": "power"})
    assignment.set_capacity_field("capacity")
    assignment.set_time_field("free_flow_time")
    assignment.set_algorithm("bfw")
    assignment.set_cores(core_count())
    assignment.max_iter, assignment.rgap_target = 10_000, gap
    _, execute_s, execute_cpu_s = timed(assignment.execute)
    flows = assignment.results()["cars_ab"]
    times_s = time.perf_counter() - start_s, time.process_time() - start_cpu_s

    links["flow"] = flows.reindex(links["link_id"]).fillna(0).to_numpy()
    mean_times = links.eval("free_flow_time * (1 + b / (power + 1) * (flow / capacity) ** power)")
    objective = links["flow"] @ (mean_times + links["fixed"])
    remark = f"; `execute` alone {seconds(execute_s)}, {seconds(execute_cpu_s)} of CPU"
    return Run(*times_s, len(assignment.report()), objective, remark)


def compare(name: str, *problem: Any, **factors: float) -> None:
    our_run, their_run = ours(*problem, **factors), theirs(*problem, **factors)
    show(f"{name}, to a gap of {problem[-1]:g}", our_run.wall_s, "AequilibraE", their_run.wall_s)
    for label, run in (("ours", our_run), ("theirs", their_run)):
        print(
            f"  {label}: {run.iterations} iterations, {seconds(run.cpu_s)} of CPU, "
            f"objective {run.objective:,.2f}{run.remark}"
        )


def compare_published(folder: Path) -> None:
    for path in sorted(folder.glob("*_net.tntp")):
        name = path.name.removesuffix("_net.tntp")
        trips = read_trips(folder / f"{name}_trips.tntp")
        demand = np.zeros((len(trips.zones),) * 2)
        cells = trips.zones.searchsorted(trips.origins), trips.zones.searchsorted(trips.targets)
        np.add.at(demand, cells, trips.amounts)
        for gap in (1e-4, 1e-5):
            compare(name, path, trips.zones, demand, gap, **FACTORS.get(name, {}))


def write_junction_graph(router: Router, folder: Path) -> tuple[Path, pd.DataFrame]:
    """As TNTP files, with the default capacities. Also gives the junctions that all connect."""
    edges = router.assign([router.bounds[:2]], demand=0).query("u != v")
    ids, ends = np.unique(edges[["u", "v"]], return_inverse=True)
    tail, head = ends.reshape(-1, 2).T
    links = edges.assign(u=tail + 1, v=head + 1, length=edges["length_m"], b=0.15, power=4)
    links = links.assign(free_flow_time=edges["cost"], capacity=edges["capacity"].clip(upper=1e6))
    path = folder / "City_net.tntp"
    rows = links[LINK_COLUMNS].to_csv(sep="\t", header=False, index=False, lineterminator="\t;\n")
    path.write_text(f"<FIRST THRU NODE> 1\n<END OF METADATA>\n{rows}")

    junctions = router.network.junctions
    lat, lon = junctions.points_e7[pd.Index(junctions.ids).get_indexer(ids)].T / 1e7
    nodes = pd.DataFrame({"node": np.arange(len(ids)) + 1, "lon": lon, "lat": lat})
    nodes.to_csv(folder / "City_node.tntp", sep="\t", index=False)
    adjacency = csr_array((np.ones(len(tail)), (tail, head)), shape=(len(ids),) * 2)
    component = csgraph.connected_components(adjacency, connection="strong")[1]
    return path, nodes.assign(osm_id=ids)[component == np.bincount(component).argmax()]


def compare_city(source: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path, nodes = write_junction_graph(Router.from_file(source), Path(folder))
        zones = nodes.sample(ZONE_COUNT, random_state=0).sort_values("node")
        km = 111 * zones[["lat", "lon"]].to_numpy() * [1, np.cos(np.radians(zones["lat"].mean()))]
        demand = np.exp(-np.linalg.norm(km[:, None] - km, axis=2) / DECAY_KM)
        np.fill_diagonal(demand, 0)
        demand *= TRIP_COUNT / demand.sum()
        compare(f"{len(nodes):,} junctions", path, zones["node"].to_numpy(), demand, 1e-4)

    run = ours(source, zones["osm_id"].to_numpy(), demand, 1e-4)
    print(
        f"  ours with turns: {seconds(run.wall_s)}, {run.iterations} iterations, "
        f"{seconds(run.cpu_s)} of CPU"
    )
    with tempfile.TemporaryDirectory() as empty:
        os.environ["ROUTING_CACHE_DIR"] = empty
        router, places = Router.from_file(source), list(map(Node, zones["osm_id"].tolist()))
        router.assign(places[:2], geometry=False)
        for count in (2, 5, 20):
            tracemalloc.start()
            gap = router.assign(
                places, demand=demand, gap=1e-15, max_iterations=count, geometry=False
            ).gap
            peak_mb = tracemalloc.get_traced_memory()[1] / 2**20
            tracemalloc.stop()
            print(f"  {count} iterations reach {gap:.1e}, and allocate {peak_mb:.0f} MB at most")


def main(sources: list[Path]) -> None:
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        # The first calls load compiled code.
        path, nodes = write_junction_graph(Router.sample(), Path(folder))
        for solver in (ours, theirs):
            solver(path, nodes["node"].to_numpy()[:9], np.full((9, 9), 90.0), 1e-2)
    print(f"{core_count()} cores")
    for source in sources:
        compare_published(source) if source.is_dir() else compare_city(source)


if __name__ == "__main__":
    main(list(map(Path, sys.argv[1:])))
