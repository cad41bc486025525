"""A real scheduler and two worker processes on loopback, started as docs/batch.md says."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from distributed import Client

import routing
from routing.cli import main
from routing.cli.table_jobs import common
from routing.engine import cluster as cluster_module
from routing.trips import pairs
from routing.trips.many_to_many import bucket_search
from tests.support.searchers import force_searchers

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]

# Each worker notes the networks that arrive. While a fuse is set, blocks draw numbered tickets as
# they begin, and the worker that draws the third is killed with that block unfinished.
WITNESS = """
import itertools, os, pathlib, signal
from distributed import WorkerPlugin

FOLDER = pathlib.Path.cwd().parent

class Witness(WorkerPlugin):
    def transition(self, key, start, finish, **_):
        if finish == "executing" and (FOLDER / "fuse").exists():
            for ticket in itertools.count(1):
                try:
                    (FOLDER / "fuse" / str(ticket)).mkdir()
                    break
                except FileExistsError:
                    pass
            if ticket == 3:
                os.kill(os.getpid(), signal.SIGKILL)

async def dask_setup(worker):
    from routing.engine.engine import Engine

    def noted(self, *arguments, original=Engine.__init__, **keywords):
        with (FOLDER / "networks").open("a") as log:
            print(os.getpid(), file=log)
        original(self, *arguments, **keywords)

    Engine.__init__ = noted
    await worker.plugin_add(Witness(), name="witness")
"""


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Processes:
    def __init__(self, folder):
        self.folder, self.started = folder, []
        (folder / "witness.py").write_text(WITNESS)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if hasattr(self, "client"):
            self.client.close()
        for process in self.started:
            process.kill()
            process.wait()

    def start(self, *words, path=ROOT):
        home = self.folder / f"home-{len(self.started)}"
        (home / "cache").mkdir(parents=True)
        paths = os.pathsep.join([str(path), os.environ.get("PYTHONPATH", "")])
        environment = {"PYTHONPATH": paths, "ROUTING_CACHE_DIR": str(home / "cache")}
        with (home / "log").open("w") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *map(str, words), *LOOPBACK],
                cwd=home,
                env=os.environ | environment | {"DASK_TEMPORARY_DIRECTORY": str(home)},
                stdout=log,
                stderr=log,
            )
        self.started.append(process)
        return process

    def start_scheduler(self):
        file = self.folder / "scheduler.json"
        self.start("scheduler", "--port", 0, "--scheduler-file", file)
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.client = Client(self.address, set_as_default=False)

    def start_worker(self, *words, **keywords):
        # Without a nanny, the process is the worker itself, and stays dead.
        return self.start("worker", self.address, "--nthreads", 1, "--no-nanny", *words, **keywords)

    def fill_up(self):
        for _ in range(2 - len(self.workers)):
            self.start_worker("--preload", self.folder / "witness.py")
        wait_until(lambda: len(self.client.nthreads()) == 2)
        (self.folder / "networks").write_text("")

    @property
    def workers(self):
        return [process for process in self.started[1:] if process.poll() is None]

    @property
    def networks_received(self):
        return sorted(map(int, (self.folder / "networks").read_text().split()))

    @property
    def held(self):
        names = self.client.run(lambda dask_worker: list(dask_worker.plugins)).values()
        return [
            name for of_worker in names for name in of_worker if name.startswith("osm-routing/")
        ]

    def losing_a_worker(self, job):
        before = self.workers
        (self.folder / "fuse").mkdir()
        try:
            result = job()
        finally:
            shutil.rmtree(self.folder / "fuse")
        wait_until(lambda: len(self.workers) == 1)
        assert {process.returncode for process in before} == {None, -signal.SIGKILL}
        return result


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with Processes(tmp_path_factory.mktemp("cluster")) as processes:
        processes.start_scheduler()
        yield processes


@pytest.fixture
def cluster(running, monkeypatch):
    monkeypatch.setattr(pairs, "MAX_TRIPS_PER_BATCH", 50)
    monkeypatch.setattr(bucket_search, "_UPWARD_SEARCHES_PER_BLOCK", 5)
    running.fill_up()
    return running


@pytest.fixture
def client(cluster):
    with Client(cluster.address, set_as_default=False) as client:
        yield client
    wait_until(lambda: not cluster.held)  # a client that leaves takes its networks along


@pytest.fixture
def router(tmp_path):
    """Its source is gone, so the workers cannot be reading it."""
    source = Path(shutil.copy(ROOT / "data" / "Helsinki.osm.pbf", tmp_path))
    router = routing.Router.from_file(source)
    router.prepare()
    source.unlink()
    return router


def points(count, seed):
    rows = np.random.default_rng(seed).uniform((60.165, 24.936), (60.178, 24.953), (count, 2))
    rows[7] = 0, 0
    return rows.round(6)


def assert_same_matrix(found, expected):
    assert np.isfinite(expected.cost).mean() > 0.5
    for measure in ("cost", "distance_m", "duration_s"):
        np.testing.assert_array_equal(getattr(found, measure), getattr(expected, measure))


def error_of(capsys, status, *words):
    with pytest.raises(SystemExit) as stop:
        main(["batch", str(ROOT / "data" / "trips.csv"), *words])
    assert stop.value.code == status
    return capsys.readouterr().err


def test_every_listener_is_on_loopback(cluster):
    live = [cluster.started[0], *cluster.workers]
    sockets = [s for process in live for s in psutil.Process(process.pid).net_connections()]
    assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


def test_network_goes_once_to_each_worker_and_touches_no_disk(cluster, client, router):
    origins, targets = points(300, 1), points(300, 2)
    slow = {int(way): 3 for way in router.route(origins[0], targets[0]).way_ids}
    router.prepare("alt")
    for options in ({}, {"geometry": True}, {"slow": slow}):
        expected = router.route_many(origins, targets, **options)
        assert router.route_many(origins, targets, client=client, **options).equals(expected)
    for options in ({}, {"slow": slow}):
        expected = router.matrix(origins[:40], targets, **options)
        assert_same_matrix(router.matrix(origins[:40], targets, client=client, **options), expected)

    assert cluster.networks_received == sorted(process.pid for process in cluster.workers)
    # Each holds the network and two sets of weights. The matrices' targets have been freed.
    assert len(cluster.held) == 2 * 3
    assert not list(cluster.folder.glob("home-*/cache/*"))


@pytest.mark.parametrize("by_matrix", [False, True])
def test_the_analysts_questions_have_the_same_answers(client, router, monkeypatch, by_matrix):
    force_searchers(monkeypatch, "hierarchy" if by_matrix else "special")
    origins, places = points(90, 1), points(60, 2)
    demand = np.random.default_rng(3).integers(0, 9, (90, 60))
    questions = (
        lambda **options: router.nearest_of(origins, places, 3, **options),
        lambda **options: router.accessibility(origins, places, demand[0], [1, 3], **options),
        lambda **options: router.matrix(origins, places, max_minutes=2, **options),
        lambda **options: router.flows(origins, places, demand, **options),
        lambda **options: router.flows(origins, places, demand, **options).unrouted,
        lambda **options: router.flows(points(300, 4), points(300, 5), np.arange(300), **options),
        lambda **options: (
            router.isochrone(origins[:20], 1, direction="to", each=True, **options).polygons
        ),
    )
    for options in ({}, {"close": "Kaivokatu"}, {"depart_at": "2027-03-01 06:59"}):
        for ask in questions:
            pd.testing.assert_frame_equal(ask(client=client, **options), ask(**options))


@pytest.mark.parametrize(
    "words",
    [
        "nearest-of stops.csv amenity=pharmacy",
        "accessibility stops.csv amenity=pharmacy --minutes 2",
        "flows stops.csv",
        "matrix stops.csv --max-minutes 3",
        "isochrone stops.csv --each --minutes 1",
    ],
)
def test_the_analysts_commands_take_a_scheduler(cluster, run, words):
    shutil.copy(ROOT / "data" / "stops.csv", ".")
    found = run(*words.split(), "--scheduler", cluster.address)
    assert (found.code, found.out) == (0, run(*words.split()).out)
    wait_until(lambda: not cluster.held)


def test_route_many_survives_a_killed_worker(cluster, client, router):
    origins, targets = points(600, 3), points(600, 4)
    expected = router.route_many(origins, targets)
    found = cluster.losing_a_worker(lambda: router.route_many(origins, targets, client=client))
    assert set(expected["status"]) >= {"ok", "off_network"}
    pd.testing.assert_frame_equal(found, expected, check_exact=True)


def test_matrix_survives_a_killed_worker_and_a_new_one_gets_the_network(cluster, client, router):
    places = points(60, 5)
    expected = router.matrix(places)
    assert_same_matrix(
        cluster.losing_a_worker(lambda: router.matrix(places, client=client)), expected
    )

    survivor = cluster.workers[0]
    cluster.fill_up()
    survivor.kill()
    survivor.wait()
    wait_until(lambda: len(client.nthreads()) == 1)
    assert_same_matrix(router.matrix(places, client=client), expected)


@pytest.mark.parametrize(("command", "count"), [("batch", 600), ("matrix", 60)])
def test_commands_survive_a_killed_worker(cluster, tmp_path, command, count):
    table = tmp_path / "places.csv"
    pd.DataFrame(points(count, 6), columns=["lat", "lon"]).to_csv(table, index_label="id")
    fixed = ["--from", "Unioninkatu 34"] if command == "batch" else []

    def written(name, *words):
        with pytest.raises(SystemExit) as stop:
            main([command, str(table), "--output", str(tmp_path / name), *fixed, *words])
        assert stop.value.code == 0
        return (tmp_path / name).read_text()

    routing.Router.sample().prepare()
    expected, pids = written("local.csv"), sorted(process.pid for process in cluster.workers)
    found = cluster.losing_a_worker(lambda: written("far.csv", "--scheduler", cluster.address))
    assert found == expected
    assert expected.count('"ok"') > 300
    assert cluster.networks_received == pids
    wait_until(lambda: not cluster.held)


def test_a_job_ends_when_no_worker_is_left(cluster, client, router, monkeypatch):
    monkeypatch.setattr(cluster_module, "WAIT_FOR_WORKERS_S", 0.5)
    blocks = router.matrix_blocks(points(60, 7), client=client)
    next(blocks)
    for process in cluster.workers:
        process.kill()
        process.wait()
    with pytest.raises(routing.ServiceError, match="has had no workers"):
        list(blocks)


def test_a_cluster_without_workers_or_without_the_package_is_refused(tmp_path, capsys):
    (tmp_path / "routing.py").write_text("raise ModuleNotFoundError('routing')")
    with Processes(tmp_path) as bare:
        bare.start_scheduler()
        assert "has no workers" in error_of(capsys, 3, "--scheduler", bare.address)
        bare.start_worker(path=tmp_path)
        wait_until(bare.client.nthreads)
        assert "has no osm-routing" in error_of(capsys, 2, "--scheduler", bare.address)


def test_an_unreachable_scheduler_is_named(capsys, monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_WITHIN_S", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        for text, status in ((address, 3), ("nonsense://127.0.0.1", 2), ("127.0.0.1:port", 2)):
            assert "Cannot reach a Dask scheduler" in error_of(capsys, status, "--scheduler", text)


def test_a_missing_extra_is_named(capsys, monkeypatch):
    monkeypatch.setattr(common, "find_spec", lambda name: None)
    assert "osm-routing[cluster]" in error_of(capsys, 2, "--scheduler", "tcp://127.0.0.1:1")


def test_something_else_is_not_a_client(router):
    with pytest.raises(routing.InputError, match="is not a dask"):
        router.matrix(points(9, 8), client="tcp://127.0.0.1:1")
