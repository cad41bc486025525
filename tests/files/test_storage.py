"""Saved networks and the cache: what they keep, and how they survive damage and mishaps."""

import os
import pickle
import random
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from routing import CAR, InputError, Router
from routing.engine.stored_scenarios import scenario_artifacts
from routing.storage import container
from routing.storage.artifacts import Artifact
from routing.support import digests
from tests.support.drawings import EXACT_ALGORITHMS, Drawing

TOWN = Drawing(
    "a-1-b-2-c\np   |   q\nd---e---f",
    {"abc": "name='High Street'", "be": "oneway=yes", "def": "name='Low Road'"},
    {
        "p": "addr:street='High Street' addr:housenumber=1",
        "q": "addr:street='Low Road' addr:housenumber=9",
    },
)
TRIP, TRIP_M = ("High Street 1", "Low Road 9"), 500


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ROUTING_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def source(tmp_path):
    return TOWN.write(tmp_path / "town.osm")


def assert_whole(router):
    """Check that a router of TOWN finds addresses, and routes with every exact algorithm."""
    for algorithm in EXACT_ALGORITHMS:
        assert router.route(*TRIP, algorithm).distance_m == pytest.approx(TRIP_M, abs=0.5)


def start_python(code, **options):
    return subprocess.Popen(
        [sys.executable, "-c", code], stderr=subprocess.PIPE, text=True, **options
    )


def test_a_saved_network_opens_whole_without_its_source(source, tmp_path):
    router = Router.from_file(source, "bike", "distance")
    costs = {"ch": router.prepare("ch"), "alt": router.prepare("alt", landmarks=3)}
    router.save(tmp_path / "saved")
    source.unlink()
    opened = Router.from_file(tmp_path / "saved")
    assert (opened.profile, opened.metric, opened.prepared) == ("bike", "distance", costs)
    assert_whole(opened)
    opened.save(tmp_path / "saved")  # This replaces the very file that it was opened from.
    assert_whole(opened)
    with pytest.raises(InputError, match="saved with the profile bike, not car"):
        Router.from_file(tmp_path / "saved", "car")


@pytest.mark.parametrize("is_changed", [False, True])
def test_what_a_saved_file_leaves_out_comes_back_the_same(is_changed, tmp_path, monkeypatch):
    router = Router.sample()
    if is_changed:
        router = router.with_changes(
            speed_kph=router.edges().speed_kph / 2, avoid="Mannerheimintie"
        )
    router.prepare("ch")
    router.save(saved := tmp_path / "saved")
    assert container.read(saved).artifacts["ch"].arrays == {}
    monkeypatch.setattr("routing.engine.engine.dissection_order", None)  # The order was saved.
    opened = Router.from_file(saved)
    before, after = (
        {**variant._engine.artifacts(), **scenario_artifacts(variant._scenario)}
        for variant in (router, opened)
    )
    for artifact in ("network", "weights", "order", "ch"):
        for name, array in before[artifact].arrays.items():
            np.testing.assert_array_equal(after[artifact].arrays[name], array, name, strict=True)


def test_a_saved_network_refuses_a_profile_that_differs_in_any_setting(source, tmp_path):
    slow = CAR.replace(speeds_kph={"residential": 5})
    Router.from_file(source, slow).save(saved := tmp_path / "saved")
    assert_whole(Router.from_file(saved, slow))
    with pytest.raises(InputError, match="saved with other speeds_kph"):
        Router.from_file(saved, CAR)
    with pytest.raises(InputError, match="does not record the settings"):
        Router.from_file(Path(__file__).with_name("version-1-car.routing"), slow)


@pytest.mark.parametrize("has_cache", [True, False])
def test_copying_over_an_open_saved_network_does_it_no_harm(
    has_cache, source, tmp_path, monkeypatch
):
    Router.from_file(source).save(saved := tmp_path / "saved")
    if not has_cache:
        monkeypatch.setenv("ROUTING_CACHE_DIR", str(source / "below-a-file"))
    router = Router.from_file(saved)
    shutil.copyfile(source, saved)
    assert_whole(router)


def test_artifacts_are_held_to_their_versions_and_fields(source, tmp_path):
    router = Router.from_file(source)
    router.prepare("ch")
    router.save(saved := tmp_path / "saved")
    artifacts = container.read(saved).artifacts
    container.write(saved, artifacts | {"ch": artifacts["ch"]._replace(version=0, arrays={})})
    assert Router.from_file(saved).prepared == {}
    assert_whole(Router.from_file(saved))  # What is derived is built again.

    network = artifacts["network"]
    narrow = network.arrays | {"edges.head": network.arrays["edges.head"].astype(np.int16)}
    for changed, cause in (({"version": 99}, "later release"), ({"arrays": narrow}, "edges.head")):
        container.write(saved, artifacts | {"network": network._replace(**changed)})
        with pytest.raises(InputError, match=cause):
            Router.from_file(saved)


def test_a_later_format_version_is_refused(source, tmp_path, monkeypatch):
    router = Router.from_file(source)
    with monkeypatch.context() as patch:
        patch.setattr(container, "FORMAT_VERSION", 99)
        router.save(tmp_path / "saved")
    with pytest.raises(InputError, match="format version 99"):
        Router.from_file(tmp_path / "saved")


def test_a_second_load_is_mapped_and_keeps_its_preprocessing(source, monkeypatch):
    first = Router.from_file(source)
    built = first.prepare("alt", landmarks=5)
    first.geocode(TRIP[0])
    monkeypatch.setattr("routing.importers.osm.reader.OsmFile", None)
    second = Router.from_file(source)
    assert not second.network.turns.arc_head.flags.owndata
    assert second.prepared == {"alt": built}
    assert_whole(second)


def test_coordinates_do_not_wait_for_the_address_index(source, cache):
    Router.from_file(source).route("47.0,9.5", TOWN["2"])
    assert not list(cache.glob("parts/*-addresses"))


def test_any_damage_to_a_saved_file_is_an_error(source, tmp_path):
    Router.from_file(source).save(saved := tmp_path / "saved.routing")
    whole, rng = saved.read_bytes(), random.Random(0)
    for trial in range(300):
        damaged, at = bytearray(whole), rng.randrange(len(whole)) if trial > 40 else trial
        damaged[at] ^= 1 << rng.randrange(8)
        saved.write_bytes(damaged if trial % 3 else whole[:at])
        with pytest.raises(InputError, match=r"damaged|empty|not a kind of file"):
            Router.from_file(saved)


def test_a_large_file_is_checked_again_once_it_changes(tmp_path):
    file = tmp_path / "large"
    file.write_bytes(bytes(5_000_000))
    before, status = digests.file_digest(file), file.stat()
    with file.open("r+b") as stream:
        stream.write(b"x")
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert digests.file_digest(file) != before


def test_a_damaged_cache_rebuilds_itself(source, cache):
    assert_whole(Router.from_file(source))
    for damage in (lambda data: data[:100], lambda data: b"", lambda data: data[::-1]):
        files = list(cache.glob("parts/*/part.routing"))
        assert len(files) == 9
        for file in files:
            data = file.read_bytes()
            file.unlink()
            file.write_bytes(damage(data))
        assert_whole(Router.from_file(source))


def test_a_changed_source_is_read_again_and_never_mixed_with_the_old(source):
    stale, status = Router.from_file(source), source.stat()
    source.write_text(source.read_text().replace('v="yes"', 'v="no" '))
    os.utime(source, ns=(status.st_atime_ns, status.st_mtime_ns))
    with pytest.raises(InputError, match="changed since"):
        stale.geocode(TRIP[0])
    assert Router.from_file(source).route(*TRIP[::-1]).distance_m == pytest.approx(TRIP_M, abs=0.5)


def test_a_cache_that_cannot_be_written_costs_only_a_notice(source, monkeypatch, caplog):
    monkeypatch.setenv("ROUTING_CACHE_DIR", str(source / "below-a-file"))
    assert_whole(Router.from_file(source))
    assert "Not cached" in caplog.text


def test_saving_never_replaces_the_source(source):
    before = source.read_bytes()
    with pytest.raises(InputError, match="replace an input"):
        Router.from_file(source).save(source)
    assert source.read_bytes() == before


@pytest.mark.slow
@pytest.mark.parametrize("mishap", ["full disk", "kill"])
def test_a_failed_save_keeps_the_earlier_file(mishap, source, tmp_path):
    Router.from_file(source).save(saved := tmp_path / "saved.routing")
    before = saved.read_bytes()
    trouble = {
        "full disk": f"resource.setrlimit({resource.RLIMIT_FSIZE}, (2000, 2000))",
        "kill": "os.fsync = lambda _: os.kill(os.getpid(), 9)",
    }[mishap]
    load = (
        f"import os, resource, routing; router = routing.Router.from_file({str(source)!r}, 'foot')"
    )
    child = start_python(f"{load}; {trouble}; router.save({str(saved)!r})")
    errors = child.communicate()[1]
    assert (
        child.returncode == -signal.SIGKILL
        if mishap == "kill"
        else "StorageError: Cannot write" in errors
    )
    assert saved.read_bytes() == before


def test_a_later_write_removes_old_drafts_but_not_those_under_way(source, tmp_path):
    for name in ("abandon", "current"):
        (tmp_path / f".partial-{name}0").mkdir()
        (tmp_path / f".partial-{name}0/saved").touch()
    for path in (".partial-abandon0", ".partial-abandon0/saved", ".partial-current0"):
        os.utime(tmp_path / path, (0, 0))
    Router.from_file(source).save(tmp_path / "saved")
    assert [draft.name for draft in tmp_path.glob(".partial-*")] == [".partial-current0"]


@pytest.mark.slow
def test_two_processes_build_once_between_them():
    children = [
        start_python("import routing; routing.Router.sample().prepare('ch')") for _ in range(2)
    ]
    errors = "".join(child.communicate()[1] for child in children)
    assert [child.returncode for child in children] == [0, 0]
    assert errors.count("Skipped in") == 1


def test_an_interrupted_contraction_leaves_nothing_behind(source, cache, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    router = Router.from_file(source)
    with monkeypatch.context() as patch:
        patch.setattr("routing.search.hierarchy.customizable.in_parallel", interrupt)
        with pytest.raises(KeyboardInterrupt):
            router.prepare("ch")
    assert router.prepared == {}
    assert not list(cache.glob("parts/*-ch/part.routing"))
    assert_whole(router)


def test_arrays_of_records_and_empty_arrays_survive(tmp_path):
    arrays = {"records": np.ones(3, [("a", "i8"), ("b", "u4")]), "none": np.zeros((0, 2))}
    container.write(tmp_path / "file", {"test": Artifact(1, arrays, {"note": 1})})
    artifact = container.read(tmp_path / "file").artifacts["test"]
    assert artifact.info == {"note": 1}
    for name, array in arrays.items():
        np.testing.assert_array_equal(artifact.arrays[name], array, strict=True)


def test_saving_replaces_no_other_kind_of_file(source, tmp_path):
    other = TOWN.write(tmp_path / "other.osm")
    with pytest.raises(InputError, match="not a saved network"):
        Router.from_file(source).save(other)


def test_a_pickled_router_is_whole(source):
    assert_whole(pickle.loads(pickle.dumps(Router.from_file(source))))


def test_a_full_temporary_folder_is_an_error_that_the_program_survives():
    child = start_python(
        "import gc, resource, routing.importers.osm.road_network\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))\n"
        "try: routing.Router.sample()\n"
        "except routing.StorageError as error: assert 'TMPDIR' in str(error)\n"
        "else: assert False\n"
        "gc.collect()"
    )
    assert (child.communicate()[1], child.returncode) == ("", 0)
