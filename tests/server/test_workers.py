"""The port, the worker processes, and how they end."""

import contextlib
import http.client
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import psutil
import pytest

from routing.errors import InputError
from routing.server.processes import launch, ports
from routing.support import threads
from tests.support.server_process import is_running, running_server, wait_for
from tests.support.toll_town import ROUTE, fetch_route

pytestmark = pytest.mark.slow

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


def connection_counts(server, count=40):
    """How many of so many connections each worker gets."""
    with contextlib.ExitStack() as stack:
        for _ in range(count):
            connection = http.client.HTTPConnection(server.url.removeprefix("http://"))
            stack.callback(connection.close)
            connection.request("GET", "/health")
            connection.getresponse().read()
        return [
            sum(link.status == "ESTABLISHED" for link in worker.net_connections("tcp"))
            for worker in server.workers()
        ]


def test_the_default_port_gives_way_unless_it_was_asked_for(monkeypatch, caplog):
    with ports.reserve("127.0.0.1", 0) as loading:  # This server does not listen yet.
        taken = loading.getsockname()[1]
        monkeypatch.setattr(ports, "DEFAULT_PORT", taken)
        with ports.reserve("127.0.0.1", None) as other:
            assert f"{taken} is taken, so the server uses {other.getsockname()[1]}." in caplog.text
        with pytest.raises(InputError, match=f"port {taken}"):
            ports.reserve("127.0.0.1", taken)
    caplog.clear()
    with ports.reserve("127.0.0.1", None) as bound:
        assert (bound.getsockname()[1], caplog.text) == (taken, "")


def test_a_port_is_free_again_while_old_connections_linger():
    with ports.share(ports.reserve("127.0.0.1", 0), 1).listen() as listener:
        address = listener.getsockname()
        with socket.create_connection(address):
            listener.accept()[0].close()
    with ports.reserve(*address), pytest.raises(InputError):
        ports.reserve(*address)


@pytest.mark.parametrize(
    ("cores", "free_gb", "states", "is_sample", "expected"),
    [
        (64, 256, 150_000, False, 64),
        (64, 256, 5000, True, 2),
        (64, 4, 150_000, False, 6),
        (8, 8, 10_000_000, False, 1),
        (1, 0.1, 5000, True, 1),
    ],
)
def test_every_core_is_used_if_memory_allows(
    monkeypatch, cores, free_gb, states, is_sample, expected
):
    monkeypatch.setattr(launch, "core_count", lambda: cores)
    monkeypatch.setattr(launch, "usable_bytes", lambda: free_gb * 1e9)
    assert launch.default_worker_count(states, is_sample) == expected


@pytest.mark.parametrize(("quota", "cores"), [("max", 64), ("250000", 3), ("10000", 1)])
def test_a_container_limits_the_cores(monkeypatch, tmp_path, quota, cores):
    (tmp_path / "cpu.max").write_text(f"{quota} 100000\n")
    monkeypatch.setattr(threads, "_CONTAINER_QUOTA", tmp_path / "cpu.max")
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    assert threads.core_count() == cores


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux deals connections out")
def test_a_killed_worker_is_replaced_on_the_same_roads(toll_town, tmp_path):
    source = tmp_path / "town.osm"
    source.write_text(toll_town.read_text())
    with running_server("--osm", source, "--workers", 2) as server:
        assert all(connection_counts(server))
        before, killed = fetch_route(server), server.workers()
        source.write_text(toll_town.read_text().replace("Pike", "Another town"))
        for worker in killed:
            worker.kill()
        wait_for(lambda: server.log().count("replaces it") == 2)
        for worker in killed:
            assert f"Worker {worker.pid} was ended by signal 9." in server.log()
        assert wait_for(lambda: fetch_route(server)) == before
        wait_for(lambda: all(connection_counts(server)))
    assert server.process.returncode == 0


@posix
def test_a_frozen_worker_is_replaced(toll_town):
    code = (
        "import routing.server.processes.supervisor as supervisor, routing.cli;"
        "supervisor._FROZEN_AFTER_S = 10; routing.cli.main()"
    )
    options = ["serve", "--osm", toll_town, "--port", "0", "--workers", "1"]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([sys.executable, "-c", code, *options], **output) as server:
        try:
            url = next(match[0] for line in server.stdout if (match := re.search(r"http\S+", line)))
            children = psutil.Process(server.pid).children()
            (frozen,) = (child for child in children if "--multiprocessing-fork" in child.cmdline())
            frozen.suspend()
            # The connection waits, and the new worker answers it.
            assert httpx.get(url + ROUTE, trust_env=False, timeout=120).json()["code"] == "Ok"
            assert f"Worker {frozen.pid} was ended by signal 9." in server.stdout.readline()
        finally:
            server.terminate()
    assert server.returncode == 0


@posix
def test_a_request_that_is_under_way_is_finished_after_the_signal_to_stop(toll_town):
    body = b'{"coordinates": [[0, 0], [0.01, 0]]}'
    head = b"POST /route/v1/car HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\n"
    with running_server("--osm", toll_town) as server:
        address = "127.0.0.1", httpx.URL(server.url).port
        with (
            socket.create_connection(address, 120) as idle,
            socket.create_connection(address, 120) as busy,
        ):
            busy.sendall(head + b"Content-Length: %d\r\n\r\n" % len(body))
            assert busy.recv(1000).startswith(b"HTTP/1.1 100")
            server.process.terminate()
            assert idle.recv(1) == b""  # The worker has begun to stop.
            busy.sendall(body)
            assert busy.recv(1000).startswith(b"HTTP/1.1 200")
        assert server.process.wait(120) == 0


@posix
def test_it_stops_if_a_worker_cannot_be_replaced(toll_town, tmp_path, monkeypatch):
    source = tmp_path / "town.osm"
    source.write_text(toll_town.read_text())
    monkeypatch.setenv("ROUTING_CACHE_DIR", str(tmp_path / "cache"))
    with running_server("--osm", source) as server:
        for file in (source, *tmp_path.glob("cache/parts/*/part.routing")):
            file.unlink()
        server.workers()[0].kill()
        assert server.process.wait(120) == 3
        assert "cannot load the network" in server.log()


@posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGKILL"])
def test_nothing_is_left_behind(toll_town, tmp_path, monkeypatch, name):
    speeds, temporary = tmp_path / "speeds.csv", Path(tmp_path, "temporary")
    speeds.write_text("way_id,speed_kph\n1,50\n")
    temporary.mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    with running_server("--osm", toll_town, "--speeds", speeds, "--workers", 2) as server:
        workers = server.workers()
        assert (len(workers), len(list(temporary.glob("routing-*")))) == (2, 1)
        server.process.send_signal(getattr(signal, name))
        assert server.process.wait(120) == (-9 if name == "SIGKILL" else 0)
        wait_for(lambda: not any(map(is_running, workers)))
        assert not list(temporary.glob("routing-*"))
    assert "Traceback" not in server.output
