"""Stand-ins for Geofabrik, Nominatim and Overpass, on loopback.

Every test in this folder has all three endpoints pointed at them and an empty cache. Out of
the box they know one region, "testland", and one place with a single street, "Testville".
A test scripts other replies with `geofabrik.on(path, reply, ...)`.
"""

import hashlib
import json
import os
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import osmium
import pytest

TOWN_XML = b"""<?xml version="1.0" encoding="UTF-8"?>
<osm version="0.6" generator="Overpass API">
<note>A stand-in.</note>
<meta osm_base="2026-01-01T00:00:00Z"/>
<node id="1" lat="47.100" lon="9.500"/>
<node id="2" lat="47.110" lon="9.500"/>
<node id="3" lat="47.101" lon="9.5001">
  <tag k="addr:street" v="Hauptstrasse"/><tag k="addr:housenumber" v="1"/>
</node>
<node id="4" lat="47.109" lon="9.5001">
  <tag k="addr:street" v="Hauptstrasse"/><tag k="addr:housenumber" v="9"/>
</node>
<way id="10">
  <nd ref="1"/><nd ref="2"/><tag k="highway" v="residential"/><tag k="name" v="Hauptstrasse"/>
</way>
</osm>
"""
TOWN_HIT = {
    "lat": "47.105",
    "lon": "9.5",
    "display_name": "Testville, Testland",
    "category": "boundary",
    "osm_type": "relation",
    "geojson": {
        "type": "Polygon",
        "coordinates": [[[9.49, 47.1], [9.51, 47.1], [9.51, 47.11], [9.49, 47.11], [9.49, 47.1]]],
    },
}


class StandIn(ThreadingHTTPServer):
    """Answers each path with its scripted replies in turn, then repeats the last."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.scripts = {}

    def on(self, path, *replies):
        """A reply is a `reply(...)`, a body for one, or a function that returns either."""
        self.scripts[path] = list(replies)

    @staticmethod
    def reply(body=b"", status=200, headers=(), *, cut_at=None, declare_length=True):
        """`cut_at` drops the connection after that many bytes; a status of None, before any."""
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        headers = dict(headers) | ({"Content-Length": len(body)} if declare_length else {})
        return SimpleNamespace(status=status, headers=headers, body=body[:cut_at])

    def count(self, path):
        return sum(request.path == path for request in self.requests)


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        url = urlsplit(self.path)
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        fields = dict(parse_qsl(url.query or form))
        request = SimpleNamespace(path=url.path, fields=fields, headers=self.headers)
        self.server.requests.append(request)

        script = self.server.scripts.get(url.path, [StandIn.reply(status=404)])
        reply = script.pop(0) if len(script) > 1 else script[0]
        reply = reply() if callable(reply) else reply
        reply = reply if isinstance(reply, SimpleNamespace) else StandIn.reply(reply)
        if reply.status is not None:
            self.send_response(reply.status)
            for name, value in reply.headers.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(reply.body)

    do_GET = do_POST = answer  # noqa: N815

    def log_message(self, *_):
        pass


def _serve(monkeypatch, variable):
    with StandIn() as server:
        monkeypatch.setenv(variable, server.url)
        threading.Thread(target=server.serve_forever, args=(0.002,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def town_xml():
    return TOWN_XML


@pytest.fixture(scope="session")
def town_hit():
    return TOWN_HIT


@pytest.fixture(scope="session")
def town_pbf(tmp_path_factory):
    file = tmp_path_factory.mktemp("town") / "town.osm.pbf"
    with osmium.SimpleWriter(file) as writer:
        osmium.apply(osmium.io.Reader(osmium.io.FileBuffer(TOWN_XML, "osm")), writer)
    return file.read_bytes()


@pytest.fixture(autouse=True)
def geofabrik(monkeypatch, town_pbf):
    for server in _serve(monkeypatch, "ROUTING_GEOFABRIK_URL"):
        region = {"id": "testland", "name": "Testland", "urls": {"pbf": f"{server.url}/t.osm.pbf"}}
        server.on("/index-v1.json", {"features": [{"properties": region}]})
        server.on("/t.osm.pbf", town_pbf)
        server.on("/t.osm.pbf.md5", f"{hashlib.md5(town_pbf).hexdigest()}  t.osm.pbf\n".encode())
        yield server


@pytest.fixture(autouse=True)
def nominatim(monkeypatch):
    for server in _serve(monkeypatch, "ROUTING_NOMINATIM_URL"):
        server.on("/search", [TOWN_HIT])
        yield server


@pytest.fixture(autouse=True)
def overpass(monkeypatch):
    for server in _serve(monkeypatch, "ROUTING_OVERPASS_URL"):
        server.on("/interpreter", TOWN_XML)
        yield server


@pytest.fixture
def go_offline(monkeypatch):
    """A function that points every endpoint at a loopback port that refuses connections."""
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}"

        def point_at_closed_port(services=("GEOFABRIK", "NOMINATIM", "OVERPASS")):
            for service in services:
                monkeypatch.setenv(f"ROUTING_{service}_URL", url)

        yield point_at_closed_port


@pytest.fixture(autouse=True)
def downloads(monkeypatch, tmp_path):
    """The folder of downloads, in a cache that starts empty."""
    monkeypatch.setenv("ROUTING_CACHE_DIR", str(tmp_path / "our-cache"))
    return tmp_path / "our-cache" / "downloads"


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """Records pauses instead of making them: before a retry, and before a search."""
    record = SimpleNamespace(retry_s=[], search_s=[])
    monkeypatch.setattr("routing.io.downloads.web_service.sleep", record.retry_s.append)
    monkeypatch.setattr("routing.io.downloads.nominatim_search.sleep", record.search_s.append)
    return record


@pytest.fixture(autouse=True)
def _loopback_only(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    for name in ("getaddrinfo", "gethostbyname"):
        monkeypatch.setattr(socket, name, _refusing_other_hosts(getattr(socket, name)))


def _refusing_other_hosts(resolve):
    def guarded(host, *args, **kwargs):
        if host != "127.0.0.1":
            pytest.fail(f"a test tried to reach {host}")
        return resolve(host, *args, **kwargs)

    return guarded
