"""Saved results credit OpenStreetMap exactly when the roads are its data."""

import pickle
import zipfile

import networkx as nx
import pandas as pd
import pytest

from routing import Router
from routing.cli import main
from tests.support.street_lines import at, block

STOPS = [at(10, 0), at(300, 150), at(0, 100)]


def has_credit(path):
    content = path.read_bytes()
    if path.suffix == ".xlsx":
        with zipfile.ZipFile(path) as workbook:
            content = workbook.read("docProps/core.xml")
    return b"OpenStreetMap contributors" in content


@pytest.mark.parametrize("is_osm", [False, True])
def test_the_files_of_every_result(tmp_path, is_osm):
    router = Router.from_lines(block(**{"osm_id" if is_osm else "id": [7, 8, 9, 10]}))
    route = router.route(*STOPS[:2])
    results = {
        "route.gpx": route,
        "route.geojson": pickle.loads(pickle.dumps(route)),
        "matrix.xlsx": router.matrix(STOPS),
        "trips.parquet": router.route_many(STOPS, STOPS[::-1]).sort_values("cost"),
        "area.gpkg": router.isochrone(STOPS[0], minutes=1),
    }
    for name, result in results.items():
        result.save(tmp_path / name)
    assert {name: has_credit(tmp_path / name) for name in results} == dict.fromkeys(results, is_osm)


@pytest.mark.parametrize("ids", [{}, {"osmid": 4711}])
def test_a_graph_is_osms_if_it_has_its_ids(tmp_path, ids):
    graph = nx.MultiDiGraph(crs="epsg:4326")
    graph.add_nodes_from((node, {"y": lat, "x": lon}) for node, (lat, lon) in enumerate(STOPS))
    graph.add_edges_from([(0, 1), (1, 2), (2, 0)], length=300, **ids)
    Router.from_networkx(graph).route(*STOPS[:2]).save(tmp_path / "route.gpx")
    assert has_credit(tmp_path / "route.gpx") == bool(ids)


@pytest.mark.slow
@pytest.mark.parametrize("is_osm", [False, True])
@pytest.mark.parametrize(
    "words",
    [
        "matrix stops.csv --output out.parquet",
        "batch stops.csv --to 60.17,24.94 --output out.gpkg",
        "tour stops.csv --output out.xlsx",
        "isochrone stops.csv --minutes 1 --output out.geojson",
        "accessibility stops.csv stops.csv --minutes 1 --output out.gpkg",
    ],
)
def test_the_files_of_commands(tmp_path, monkeypatch, words, is_osm):
    monkeypatch.chdir(tmp_path)
    block(**{"osm_id" if is_osm else "number": [7, 8, 9, 10]}).to_file("streets.gpkg")
    pd.DataFrame(STOPS, columns=["lat", "lon"]).to_csv("stops.csv", index=False)
    with pytest.raises(SystemExit, match="0"):
        main([*words.split(), "--network", "streets.gpkg"])
    assert has_credit(tmp_path / words.split()[-1]) == is_osm
