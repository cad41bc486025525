"""Files of changes that are rewritten while the server runs."""

import hashlib
import json
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import httpx
import pytest

from routing import Router
from routing.cli.options import NetworkOptions
from routing.server.osrm import warm_up
from routing.server.processes.editions import Editions
from routing.server.processes.reloading import ChangeFiles, Reloader
from routing.server.routers import Routers, RouterSource
from routing.server.thread_pools import ThreadPools
from routing.support import digests
from tests.support.asgi import run_async
from tests.support.server_process import running_server, wait_for
from tests.support.toll_town import ROUTE, fetch_route

TRIP = (0, 0), (0, 0.01)


def speeds_table(pike_kph, lane_kph=10):
    return f"way_id,speed_kph\n1,{pike_kph}\n2,{lane_kph}\n"


class ReloadingServer:
    """A supervisor's side and a worker's, in one process."""

    def __init__(self, data):
        self.data, self.editions, base = data, Editions(), data.load_unchanged()
        files = ChangeFiles(data.change_files, data.read_changes)
        self.reloader = Reloader(files, base, self.editions)
        self.reloader.publish(files.read())
        source = RouterSource(data.load_unchanged, ("car", "foot"), editions=self.editions)
        self.routers = Routers(source, ThreadPools().loading, warm_up)

    def write(self, text):
        """Rewrite the file, and poll twice, since a file is read once it has stayed the same."""
        self.data.change_files[0].write_text(text)
        self.reloader.poll()
        self.reloader.poll()

    def duration_s(self, profile=None, avoid=()):
        return run_async(self.routers.get(profile, avoid)).route(*TRIP).duration_s


@pytest.fixture
def reloading(toll_town, tmp_path):
    (tmp_path / "speeds.csv").write_text(speeds_table(50))
    reloading = ReloadingServer(NetworkOptions(toll_town, speeds=[tmp_path / "speeds.csv"]))
    yield reloading
    reloading.editions.remove()


@pytest.mark.slow
def test_new_speeds_hold_with_exclusions_too_and_not_on_foot(reloading):
    on_foot_s = reloading.duration_s("foot")
    for pike_kph, lane_kph in ((50, 10), (100, 20), (30, 5)):
        reloading.write(speeds_table(pike_kph, lane_kph))
        fresh = reloading.data.load()
        assert reloading.duration_s() == fresh.route(*TRIP).duration_s
        assert reloading.duration_s() == pytest.approx(1112 * 3.6 / pike_kph, rel=0.01)
        assert reloading.duration_s(avoid=["tolls"]) == fresh.route(*TRIP, avoid="tolls").duration_s
        assert reloading.duration_s("foot") == on_foot_s
    assert reloading.routers.changes["edition"] == 3  # The first table was nothing new.


@pytest.mark.slow
def test_an_edition_that_was_swept_away_is_written_again_for_new_workers(reloading):
    before_s = reloading.duration_s()
    reloading.editions.remove()
    reloading.reloader.poll()
    reloading.routers.reopen_changes()
    assert (reloading.duration_s(), reloading.routers.changes["edition"]) == (before_s, 1)


@pytest.mark.slow
def test_old_editions_leave_nothing_in_the_cache(reloading, monkeypatch, tmp_path):
    monkeypatch.setenv("ROUTING_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(digests, "_REMEMBER_ABOVE_BYTES", 0)
    for pike_kph in (60, 70, 80):
        reloading.write(speeds_table(pike_kph))
    assert len(list((tmp_path / "cache/digests").iterdir())) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("way_id,speed_kph\n", "no rows"),
        ("way_id,speed_kph\n1,fast\n", "'fast' in row 1"),
        ("way_id,speed_kph\n777,50\n", "777"),
        (speeds_table(80, 25)[:-2], "half written"),
    ],
)
def test_a_bad_file_keeps_the_old_speeds(reloading, caplog, text, cause):
    before_s = reloading.duration_s()
    reloading.write(text)
    reloading.reloader.poll()
    assert reloading.duration_s() == before_s
    assert caplog.text.count("Edition 1 of the changes stays in use.") == 1
    assert cause in caplog.text
    reloading.write(speeds_table(100))
    assert reloading.duration_s() == pytest.approx(before_s / 2, rel=0.01)


def test_a_file_is_not_read_while_it_grows(reloading):
    for rows in range(1, 4):
        reloading.data.speeds[0].write_text(speeds_table(100) + "3,20\n" * rows)
        reloading.reloader.poll()
        assert reloading.editions.latest == 1
    reloading.reloader.poll()
    assert reloading.editions.latest == 2


@pytest.mark.slow
def test_old_editions_are_let_go(reloading):
    weights = []
    for kph in range(60, 66):
        reloading.write(speeds_table(kph))
        for avoid in ((), ["tolls"]):
            router = run_async(reloading.routers.get(None, avoid))
            weights.append(weakref.ref(router.route(*TRIP, slow={2: 2}).weights.edge))
    assert not any(reference() is not None for reference in weights[:-4])
    assert sys.platform == "win32" or len(list(reloading.editions._folder.iterdir())) == 1


@pytest.mark.slow
def test_new_roads_are_read_again(toll_town, tmp_path):
    def bridge(kph):
        line = {"type": "LineString", "coordinates": [[0.01, 0], [0.1, 0]]}
        return json.dumps({"type": "Feature", "properties": {"speed_kph": kph}, "geometry": line})

    (tmp_path / "bridge.geojson").write_text(bridge(30))
    reloading, trip = (
        ReloadingServer(NetworkOptions(toll_town, add=[tmp_path / "bridge.geojson"])),
        ((0, 0), (0, 0.101)),
    )
    before_s = reloading.routers.default.route(*trip).duration_s
    reloading.write(bridge(90))
    after_s = reloading.routers.default.route(*trip).duration_s
    reloading.editions.remove()
    assert after_s == reloading.data.load().route(*trip).duration_s < before_s / 2
    # Otherwise each worker would order the whole network again, for its first closure.
    assert reloading.routers.default._engine.has_cch_topology


@pytest.mark.slow
def test_every_worker_moves_on_at_once_and_no_request_fails(toll_town, tmp_path):
    speeds, is_over, router = tmp_path / "speeds.csv", Event(), Router.from_file(toll_town)
    speeds.write_text(speeds_table(50))
    old_s, new_s = (
        round(router.with_changes(speed_kph={1: kph}).route(*TRIP).duration_s, 1)
        for kph in (50, 100)
    )
    with (
        running_server("--osm", toll_town, "--speeds", speeds, "--workers", 2) as server,
        httpx.Client(
            base_url=server.url, headers={"Connection": "close"}, trust_env=False, timeout=300
        ) as http,
    ):

        def duration_s():
            return http.get(ROUTE).json()["routes"][0]["duration"]

        def keep_asking():
            while not is_over.is_set():
                seen.append(duration_s())

        seen = []
        assert duration_s() == old_s
        with ThreadPoolExecutor(1) as thread:
            asking = thread.submit(keep_asking)
            try:
                wait_for(lambda: seen or asking.done())
                speeds.write_text(speeds_table(100))
                wait_for(lambda: "Loaded edition 2" in server.log())
            finally:
                is_over.set()
        asking.result()
        seen += [duration_s() for _ in range(20)]
        assert seen == sorted(seen, reverse=True)
        assert (set(seen), seen[-20]) == ({old_s, new_s}, new_s)

        speeds_then = speeds.read_bytes()
        speeds.write_text("nonsense\n")
        wait_for(lambda: "stays in use" in server.log())
        for worker in server.workers():
            worker.kill()
        wait_for(lambda: server.log().count("replaces it") == 2)
        wait_for(lambda: fetch_route(server))
        assert duration_s() == new_s
        changes = http.get("/api/info").json()["changes"]
        assert changes["edition"] == 2
        assert changes["sha256"] == [hashlib.sha256(speeds_then).hexdigest()]
