"""The limits that a country meets, brought within reach of a small town."""

import json

import networkx as nx
import psutil
import pytest

from routing import InputError, Router, StorageError
from routing.engine import preprocessing
from routing.importers.osm import reader
from routing.profiles import countries
from routing.storage import housekeeping
from routing.support import arrays, memory
from tests.support.drawings import Drawing, write_osm

TOWN = Drawing("a-b-c\n  |\nd-e-f", {"abc": "", "be": "", "def": ""})


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ROUTING_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def source(tmp_path):
    return TOWN.write(tmp_path / "town.osm")


def test_more_than_32_bits_can_count_is_refused(source, monkeypatch):
    monkeypatch.setattr(arrays, "MAX_ITEMS", 9)
    for load in (lambda: Router.from_file(source), lambda: Router.from_networkx(nx.path_graph(9))):
        with pytest.raises(InputError, match="9 is the most"):
            load()


def test_the_usual_number_of_landmarks_shrinks_to_fit(source, monkeypatch):
    router = Router.from_file(source)
    monkeypatch.setattr(
        preprocessing, "_MAX_LANDMARK_BYTES", 3 * 8 * router.network.turns.state_count
    )
    router.route(TOWN["a"], TOWN["f"], "alt")
    assert router.prepared["alt"].name == router.prepare("alt").name == "alt-3-avoid"
    with pytest.raises(InputError, match="from 1 to 3"):
        router.prepare("alt", landmarks=16)


def test_a_build_that_cannot_fit_says_so(source, tmp_path, monkeypatch):
    (tmp_path / "limit").write_text("500\n")
    monkeypatch.setattr(memory, "_ALWAYS_FITS_BYTES", 0)
    monkeypatch.setattr(memory, "_CONTAINER_LIMIT", tmp_path / "limit")
    with pytest.raises(StorageError, match=r"town.osm needs .* GB of memory"):
        Router.from_file(source)

    (tmp_path / "planet.osm.pbf").write_bytes(bytes(1000))  # It is refused before it is read.
    with pytest.raises(StorageError, match=r"planet.osm.pbf needs"):
        Router.from_file(tmp_path / "planet.osm.pbf")

    (tmp_path / "limit").write_text("max\n")
    assert Router.from_file(source).route(TOWN["a"], TOWN["f"]).distance_m > 0


def test_a_build_that_fits_only_just_gets_a_notice(monkeypatch, caplog):
    monkeypatch.setattr(memory, "_free_and_total_bytes", lambda: (10**9, 8 * 10**9))
    memory.require_memory(2e9, "This")
    assert "This needs 2.0 GB of memory or more, and 1.0 GB are free" in caplog.text


def test_a_missing_node_does_not_make_the_reader_list_all_nodes(tmp_path, monkeypatch):
    nodes, ways, _ = TOWN.elements()
    monkeypatch.setattr(reader.OsmFile, "_joined_as_text", None)
    router = Router.from_file(write_osm(tmp_path / "cut.osm", ways + nodes[:-1]))
    assert router.skipped == {"ways cut at missing nodes": 1}


@pytest.mark.parametrize("step", ["osmium.apply", "routing.importers.osm.reader.as_points_e7"])
def test_a_failed_read_leaves_no_file_open(step, source, monkeypatch):
    def fail(*_):
        raise KeyboardInterrupt

    def open_files():
        return {(file.path, file.fd) for file in psutil.Process().open_files()}

    before = open_files()
    monkeypatch.setattr(step, fail)
    with pytest.raises(KeyboardInterrupt) as failure:
        Router.from_file(source)
    assert failure.tb  # The traceback keeps every frame alive.
    assert open_files() <= before


def test_the_cache_drops_the_least_recently_used_to_stay_within_its_limit(source, monkeypatch):
    Router.from_file(source, "car")
    Router.from_file(source, "truck")
    monkeypatch.setenv("ROUTING_CACHE_LIMIT_GB", str(1.2 * housekeeping.usage().built_bytes / 1e9))
    Router.from_file(source, "car")
    Router.from_file(source, "bike")
    assert housekeeping.usage().built_bytes <= housekeeping.usage().limit_bytes
    monkeypatch.setattr(reader, "OsmFile", None)
    assert Router.from_file(source, "car").profile == "car"
    with pytest.raises(TypeError):
        Router.from_file(source, "truck")


def test_a_network_over_the_limit_is_still_built_only_once(source, monkeypatch):
    monkeypatch.setenv("ROUTING_CACHE_LIMIT_GB", "0")
    router = Router.from_file(source)
    built = router.prepare("ch")
    router.save(source.with_name("saved"))  # This reads the addresses and the scenery.
    countries.cached_town_data("any", countries.build_town_positions)
    monkeypatch.setattr(reader, "OsmFile", None)
    again = Router.from_file(source)
    assert again.prepared == {"ch": built}
    again.save(source.with_name("saved"))


def test_what_a_killed_build_left_in_the_cache_makes_way(source, cache, monkeypatch):
    draft = cache / "parts" / f"{'0' * 32}-network" / ".partial-0" / "part.routing"
    draft.parent.mkdir(parents=True)
    draft.write_bytes(bytes(1000))
    monkeypatch.setenv("ROUTING_CACHE_LIMIT_GB", "0")
    Router.from_file(source)
    assert not draft.exists()


@pytest.mark.parametrize("setting", ["5 GB", "-1", "nan"])
def test_a_bad_limit_is_named(setting, source, monkeypatch):
    monkeypatch.setenv("ROUTING_CACHE_LIMIT_GB", setting)
    with pytest.raises(InputError, match="ROUTING_CACHE_LIMIT_GB"):
        Router.from_file(source)


def test_the_command_shows_the_cache_and_clears_only_what_was_asked(run, source, cache):
    router = Router.from_file(source)
    users_files = ["digests/a.txt", "downloads/a.txt", "parts/list/part.routing"]
    for name in ("downloads/regions/land.osm.pbf", *users_files):
        (cache / name).parent.mkdir(parents=True, exist_ok=True)
        (cache / name).write_text("12345")
    assert str(cache) in run("cache").out
    assert json.loads(run("cache", "--json").out)["built_bytes"] > 0
    cleared = json.loads(run("cache", "--clear", "--json").out)
    assert (cleared["built_bytes"], cleared["downloaded_bytes"]) == (0, 5)
    assert "goes with --clear" in run("cache", "--downloads").refusal
    assert run("cache", "--clear", "--downloads").code == 0
    left = {path for path in cache.rglob("*") if path.is_file()}
    assert left == {cache / name for name in users_files}
    assert router.route(TOWN["a"], TOWN["f"], "ch").distance_m > 0
