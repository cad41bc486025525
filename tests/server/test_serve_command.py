"""Starting and stopping `routing serve`."""

import socket
import subprocess
import sys

import httpx
import pytest

from routing import Router
from routing.cli import main
from tests.support.server_process import Server


def failure(capsys, *arguments):
    """The message with which `routing serve` refuses these arguments."""
    with pytest.raises(SystemExit) as stopped:
        main(["serve", *map(str, arguments)])
    assert stopped.value.code == 2
    return capsys.readouterr().err


@pytest.fixture(autouse=True)
def _restore_log_handlers(monkeypatch):
    monkeypatch.setattr("routing.support.progress.logger.handlers", [])


def test_a_port_in_use(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        message = failure(capsys, "--port", taken.getsockname()[1])
    assert "already in use. Choose another with --port" in message


def test_a_missing_extra(capsys, monkeypatch):
    monkeypatch.setattr("routing.cli.serve.find_spec", lambda name: name != "fastapi")
    assert "osm-routing[server]" in failure(capsys)


def test_a_uvicorn_without_its_own_extra():
    code = "import sys; sys.modules['httptools'] = None; import routing.__main__"
    result = subprocess.run([sys.executable, "-c", code, "serve"], capture_output=True, text=True)
    assert (result.returncode, "osm-routing[server]" in result.stderr) == (2, True)


@pytest.mark.slow
@pytest.mark.parametrize("workers", [1, 2])
def test_it_logs_no_locations_and_stops_cleanly(toll_town, workers):
    server = Server("--osm", toll_town, "--workers", workers)
    try:
        assert server.url.startswith("http://127.0.0.1:")
        for path, status in (
            ("/route/v1/car/0.00777,0;0,0", 200),
            ("/route/v1/car/7.77,7.77;0,0", 400),
            ("/api/geocode?q=Secret Street 777", 404),
        ):
            assert httpx.get(server.url + path, trust_env=False, timeout=300).status_code == status
    finally:
        output = server.stop()
    assert server.process.returncode == 0
    assert [line for line in output.splitlines() if not line.startswith("Compiling")] == []
    with pytest.raises(httpx.ConnectError):  # So no worker is left behind.
        httpx.get(server.url, trust_env=False)


@pytest.mark.slow
def test_a_saved_network_serves_only_its_own_profile(serve, toll_town, tmp_path):
    Router.from_file(toll_town, "bike").save(tmp_path / "town.routing")
    server = serve("--osm", tmp_path / "town.routing")
    with httpx.Client(base_url=server.url, trust_env=False, timeout=300) as client:
        assert client.get("/api/info").json()["profiles"] == ["bike"]
        assert client.get("/route/v1/cycling/0,0;0.01,0").json()["code"] == "Ok"
        assert client.get("/route/v1/driving/0,0;0.01,0").json() == {
            "code": "InvalidValue",
            "message": "This server has no profile 'car'. It has: bike.",
            "cause": "This server has no profile 'car'.",
            "hint": "It has: bike.",
        }
    server.stop()
