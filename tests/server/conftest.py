from importlib.util import find_spec

import pytest

from routing import Router
from tests.support.requirements import skip_outside_ci

# A toll road from 1 to 3, a slow way round by 2, and a separate road to the east from 4 to 5.
_TOWN = """<osm version="0.6">
<node id="1" lat="0" lon="0"/><node id="2" lat="0.005" lon="0.005"/>
<node id="3" lat="0" lon="0.01"/><node id="4" lat="0" lon="0.1"/><node id="5" lat="0" lon="0.101"/>
<way id="1"><nd ref="1"/><nd ref="3"/><tag k="highway" v="primary"/><tag k="toll" v="yes"/>
  <tag k="name" v="Pike"/><tag k="ref" v="A1"/></way>
<way id="2"><nd ref="1"/><nd ref="2"/><nd ref="3"/><tag k="highway" v="residential"/>
  <tag k="name" v="Lane"/></way>
<way id="3"><nd ref="4"/><nd ref="5"/><tag k="highway" v="residential"/>
  <tag k="name" v="Isle"/></way>
</osm>"""


def pytest_pycollect_makemodule():
    if not all(map(find_spec, ("fastapi", "httpx", "orjson", "uvicorn"))):
        skip_outside_ci("needs the server extra and httpx")


def _client(server):
    import httpx

    return httpx.Client(base_url=server.url, trust_env=False, timeout=300)


@pytest.fixture
def http(serve):
    """A client of a server on the sample."""
    with _client(serve()) as client:
        yield client


@pytest.fixture(scope="session")
def sample_router():
    router = Router.sample()
    router.prepare("ch")
    return router


@pytest.fixture(scope="session")
def toll_town(tmp_path_factory):
    path = tmp_path_factory.mktemp("server") / "town.osm"
    path.write_text(_TOWN)
    return path


@pytest.fixture
def town(serve, toll_town):
    """A client of a server on `toll_town`."""
    with _client(serve("--osm", toll_town)) as client:
        yield client
