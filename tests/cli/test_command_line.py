import json
import re
import signal
import subprocess
import sys

import geopandas
import pytest

from routing import Router
from routing.cli import app
from tests.support.drawings import Drawing

TRIP = ["Unioninkatu 34", "Fredrikinkatu 32"]


def test_a_route_prints_its_figures_and_writes_its_map(run, tmp_path):
    status, out, err = run("route", *TRIP, "--algorithm", "astar", "--map", "route.html")
    route = Router.sample().route(*TRIP, "astar")
    assert status == 0
    assert f"{route.distance_m / 1000:.2f} km" in out
    assert f"{route.stats.settled:,} states settled" in out
    assert "Turn right onto Pohjoisesplanadi" in out
    assert "Using the sample" in err
    assert "Pohjoisesplanadi" in (tmp_path / "route.html").read_text()


def test_a_route_by_hub_labels_counts_hubs_and_no_open_list(run):
    _, out, _ = run("route", *TRIP, "--algorithm", "hub")
    assert f"hub: {Router.sample().route(*TRIP, 'hub').stats.settled} hubs read, " in out
    assert "open" not in out


def test_json_uses_the_attribute_names(run):
    result, route = (
        json.loads(run("route", *TRIP, "--profile", "foot", "--json")[1]),
        Router.sample("foot").route(*TRIP),
    )
    for name in ("distance_m", "duration_s", "cost", "way_ids", "optimal"):
        assert result[name] == getattr(route, name)
    assert result["stats"]["settled"] == route.stats.settled
    assert len(result["coordinates"]) == len(route.coordinates)


def test_southern_coordinates_and_hostile_names(run, tmp_path):
    drawing = Drawing(
        "a-1-b-2-c", {"ab": "", "bc": "name='\u009b31m[red]x'"}, origin=(-23.55, -46.63)
    )
    one, b, two = ("{},{}".format(*drawing[mark]) for mark in "1b2")
    status, out, _ = run("route", one, two, "--via", b, "--osm", drawing.write(tmp_path / "t.osm"))
    assert (status, "200 m" in out, "[red]x" in out, "\u009b" in out) == (0, True, True, False)


@pytest.mark.parametrize(
    ("name", "layer"), [("r.geojson", None), ("r.GPX", "tracks"), ("r.gpkg", None)]
)
def test_export(run, name, layer):
    assert run("route", *TRIP, "--output", name)[0] == 0
    written, route = geopandas.read_file(name, layer=layer), Router.sample().route(*TRIP)
    assert written.get_coordinates()[["y", "x"]].to_numpy() == pytest.approx(route.coordinates)
    assert "OpenStreetMap" in written.iloc[0]["src" if layer else "credit"]


def test_prepare_then_route_on_the_saved_file(run, monkeypatch, tmp_path):
    monkeypatch.setenv("ROUTING_CACHE_DIR", str(tmp_path / "cache"))  # It has no hub labels.
    assert run("prepare", "--profile", "bike", "--output", "bike.routing")[0] == 0
    result = json.loads(run("route", *TRIP, "--osm", "bike.routing", "--json")[1])
    assert (result["algorithm"], result["cost"]) == ("ch", Router.sample("bike").route(*TRIP).cost)


@pytest.mark.slow
@pytest.mark.parametrize(
    "change",
    [("--slow", "Unioninkatu=3"), ("--close", "Lönnrotinkatu"), ("--avoid", "Fredrikinkatu")],
)
def test_a_prepared_file_keeps_the_changed_roads(run, change):
    assert run("prepare", "ch", *change, "--output", "changed.routing")[0] == 0
    saved, changed, usual = (
        json.loads(run("route", *TRIP, *options, "--json")[1])["duration_s"]
        for options in (("--network", "changed.routing"), change, ())
    )
    assert saved == pytest.approx(changed)
    assert saved != pytest.approx(usual)


def test_geocode(run):
    place = json.loads(run("geocode", "unioninkatu", "34", "--json")[1])
    assert (place["label"], place["precision"]) == ("Unioninkatu 34, Helsinki", "house")


def test_an_isochrone_by_distance(run):
    status, out, err = run("isochrone", TRIP[0], "--distance-m", "900,300", "--output", "a.gpkg")
    assert (status, "900 m " in out, "edge of the map data" in err) == (0, True, True)
    assert geopandas.read_file("a.gpkg")["distance_m"].tolist() == [300, 900]
    assert "only one" in run("isochrone", TRIP[0], "--distance-m", 9, "--minutes", 1).refusal


@pytest.mark.parametrize(
    "words",
    [
        ["batch", "stop.csv", "--to", TRIP[1]],
        ["matrix", "stop.csv"],
        ["matrix", "stop.csv", "--max-minutes", 5],
        ["nearest-of", "stop.csv", "stop.csv"],
        ["accessibility", "stop.csv", "stop.csv"],
        ["route", *TRIP],
    ],
    ids=lambda words: words[0],
)
def test_commands_say_once_what_their_figures_assume(run, tmp_path, words):
    (tmp_path / "stop.csv").write_text("lat,lon\n60.1692,24.9507\n")
    status, out, err = run(*words, "--profile", "bike")
    assert (status, (out + err).count("level ground")) == (0, 1)


def test_a_trace_in_a_projected_crs(run, tmp_path):
    route = Router.sample().route(*TRIP)
    fixes = geopandas.points_from_xy(*route.coordinates.T[::-1], crs=4326).to_crs(3067)
    rows = [f"{x},{y}" for x, y in zip(fixes.x, fixes.y, strict=True)]
    (tmp_path / "log.csv").write_text("\n".join(["x,y", *rows]))
    (summary,) = json.loads(run("match", "log.csv", "--crs", "EPSG:3067", "--json").out)["summary"]
    in_degrees = Router.sample().match(route.coordinates).summary
    assert summary["distance_m"] == pytest.approx(in_degrees["distance_m"][0], abs=0.1)
    (tmp_path / "log.csv").write_text("lat,lon\n60.1692,24.9507\n")
    assert "Leave out --crs" in run("match", "log.csv", "--crs", "EPSG:3067").refusal


def test_an_isochrone_can_be_closed_to_traffic(run):
    status, out, _ = run("isochrone", "Kaivokatu 1", "--minutes", "0.2", "--output", "zone.geojson")
    assert (status, "0.2 min" in out) == (0, True)
    way_id = Router.sample().route(*TRIP).way_ids[8]
    result = json.loads(
        run("route", *TRIP, "--close", way_id, "--close", "zone.geojson", "--json")[1]
    )
    assert way_id not in result["way_ids"]
    for reading in ("--close=zone.geojson", "--avoid=zone.geojson", "--slow=zone.geojson=2"):
        status, _, err = run("route", *TRIP, reading, "--output", "zone.geojson")
        assert (status, "replace an input" in err) == (2, True)


@pytest.mark.parametrize(
    ("words", "expected_status", "cause"),
    [
        (["Nowhere Street 1", TRIP[1]], 1, "Nowhere Street 1"),
        (["10,10", TRIP[1]], 1, "from the nearest usable road"),
        (["95,200", TRIP[1]], 2, "95"),
        ([*TRIP, "--osm", "absent.pbf"], 2, "No such file"),
        ([*TRIP, "--osm", "."], 2, "directory"),
        ([*TRIP, "--osm", "a", "--region", "b"], 2, "only one"),
        ([*TRIP, "--profile", "tank"], 2, "car, bike, foot"),
        ([*TRIP, "--metric", "joy"], 2, "time, distance"),
        ([*TRIP, "--algorithm", "magic"], 2, "dijkstra"),
        ([*TRIP, "--output", "r.txt"], 2, ".geojson"),
        ([*TRIP, "--map", "city.osm.pbf"], 2, ".html"),
        ([*TRIP, "--map", "no/folder/r.html"], 2, "folder is missing"),
        ([*TRIP, "--slow", "fast"], 2, "4711=2.5"),
        ([*TRIP, "--max-snap-m", "-5"], 2, "snap limit"),
    ],
)
def test_errors_name_their_cause_and_write_nothing(run, words, expected_status, cause, tmp_path):
    status, out, err = run("route", *words)
    assert (status, out) == (expected_status, "")
    assert cause in err
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "unwanted"),
    [
        (["--help"], {"numpy", "numba"}),
        (["route", *TRIP], {"pandas", "pyarrow", "osmium", "shapely", "folium"}),
    ],
)
def test_a_warm_command_imports_nothing_heavy_and_compiles_nothing(words, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "routing", *words]
    subprocess.run(command, capture_output=True, check=True)
    errors = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert not unwanted & {line.rpartition("|")[2].strip() for line in errors.splitlines()}
    assert "Compiling" not in errors


def test_help_lists_every_command_under_a_heading(run):
    status, out, _ = run("--help")
    groups = dict(re.findall(r"^(\w.*):\n((?:  .*\n)+)", out, re.MULTILINE))
    del groups["Options"]
    listed = re.findall(r"^  (\S+)", "".join(groups.values()), re.MULTILINE)
    assert (status, len(groups), len(listed)) == (0, 5, len(app.registered_commands))
    assert "  nearest-of  " in groups["Analysis"]
    assert "..." not in "".join(groups.values())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_no_draft(run, monkeypatch, tmp_path, number):
    def stop_while_writing(_):
        assert list(tmp_path.glob(".partial-*"))
        signal.raise_signal(number)

    assert run("route", *TRIP).code == 0  # so that the cache needs no more writing
    monkeypatch.setattr("os.fsync", stop_while_writing)
    assert run("route", *TRIP, "--output", "route.geojson").code == 128 + number
    assert not list(tmp_path.iterdir())
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
