"""Who is let in, what is logged, and that long work holds up nothing else."""

import asyncio
import threading

import pytest

from routing import Router
from routing.errors import InputError
from routing.server import limits
from tests.support.asgi import client_of, run_async
from tests.support.toll_town import LARGE_TABLE

ROUTE = "/route/v1/car/0,0;0.01,0"


@pytest.fixture
def router(toll_town):
    return Router.from_file(toll_town)


def get(router, url, headers=None, **options):
    return run_async(client_of(lambda: router, **options).get(url, headers=headers))


@pytest.mark.parametrize("url", ["/", "/health", ROUTE])
def test_a_foreign_host_is_refused_on_loopback(router, url):
    for host in ("localhost", "127.0.0.1:80", "[::1]:5000"):
        assert get(router, url, {"Host": host}).status_code == 200
    for host in ("site.example", "localhost.example", "site.example@localhost", "[", ""):
        assert get(router, url, {"Host": host}).json()["code"] == "foreign_host"
    assert get(router, url, {"Host": "site.example"}, is_local=False).status_code == 200


@pytest.mark.parametrize("host", ["0.0.0.0", "0.0.0.0:5000", "[::]:5000"])
def test_the_wildcard_address_serves_programs_such_as_vroom_but_no_browser(router, host):
    client = client_of(lambda: router, origins=["http://friend.example"])

    def status(**headers):
        return run_async(client.get(ROUTE, headers={"Host": host, **headers})).status_code

    assert status() == 200
    assert status(**{"User-Agent": "Mozilla/5.0"}) == 403  # An image may have no other sign.
    assert status(Origin="http://site.example") == status(Origin=f"http://{host}") == 403
    assert status(Referer="http://site.example/") == 403
    assert status(**{"Sec-Fetch-Site": "cross-site"}) == 403
    assert status(Origin="http://friend.example") == 200


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("/api/trace?from=0,0&to=0,0.01&profil=foot", ["'profil'", "Did you mean profile?"]),
        ("/api/trace?form=0,0&to=0,0.01", ["'form'", "Did you mean from?"]),
        ("/api/route.gpx?from=0,0&to=0,0.01&Depart=8", ["'Depart'", "Did you mean depart_at?"]),
        ("/api/alternatives?from=0,0&via=0,0&to=0,0.01", ["'via'"]),
        ("/api/suggest?q=Pi&limits=1", ["'limits'", "Did you mean limit?"]),
        ("/api/info?profile=foot", ["'profile'", "It takes none."]),
        ("/api/trace?from=0,0&to=0,0.01&to=0,0.005", ["to is given more than once."]),
    ],
)
def test_a_parameter_that_would_go_unused_is_refused_by_name(router, url, words):
    reply = get(router, url)
    assert (reply.status_code, reply.json()["code"]) == (400, "bad_input")
    assert all(word in reply.json()["message"] for word in words)


@pytest.mark.parametrize(
    ("url", "headers", "status"),
    [
        (ROUTE, {"Origin": "https://site.example"}, 403),
        (ROUTE, {"Origin": "http://localhost:3000"}, 403),
        (ROUTE, {"Origin": "null"}, 403),
        (ROUTE, {"Origin": "http://localhost:5000"}, 200),
        (ROUTE, {"Sec-Fetch-Site": "cross-site"}, 403),
        (ROUTE, {"Sec-Fetch-Site": "same-site"}, 403),
        (ROUTE, {"Sec-Fetch-Site": "none"}, 200),
        ("/", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
        ("/", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"}, 403),
    ],
)
def test_other_sites_are_refused_but_may_link_to_the_page(router, url, headers, status):
    reply = get(router, url, headers, origins=["https://friend.example"])
    assert reply.status_code == status
    assert "access-control-allow-origin" not in reply.headers


@pytest.mark.parametrize("allowed", ["https://Friend.example:443/", "*"])
@pytest.mark.parametrize("url", [ROUTE, "/route/v1/car", "/api/info"])
def test_an_allowed_origin_reads_answers_and_errors(router, allowed, url):
    headers = {"Origin": "https://friend.example", "Sec-Fetch-Site": "cross-site"}
    reply = get(router, url, headers, origins=[allowed])
    assert reply.headers["access-control-allow-origin"] == "https://friend.example"
    assert reply.content == get(router, url).content


@pytest.mark.parametrize(
    "text", ["friend.example", "https://friend.example/map", "http://*.example"]
)
def test_what_is_no_origin_is_refused(router, text):
    with pytest.raises(InputError, match="not an origin"):
        get(router, "/", origins=[text])


def test_a_long_url_is_refused(router):
    assert get(router, f"{ROUTE}?hints={'a' * limits.MAX_URL_BYTES};").status_code == 414


@pytest.mark.parametrize("url", [ROUTE, "/api/trace?from=0,0&to=0,0.01"])
def test_a_failure_is_logged_without_its_values(router, monkeypatch, caplog, url):
    def fail(*locations, **_):
        raise KeyError(f"Secret Street {len(locations)}")

    client = client_of(lambda: router)
    monkeypatch.setattr(router, "route", fail)
    reply = run_async(client.get(url))
    assert (reply.status_code, reply.json()["message"]) == (500, "The server failed. See its log.")
    assert "KeyError" in caplog.text
    assert "Secret Street 2" not in caplog.text


def test_suggestions_stay_here_when_the_geocoder_is_online(monkeypatch):
    monkeypatch.delattr("routing.io.downloads.nominatim.geocode")
    reply = get(Router.sample(geocoder="nominatim"), "/api/suggest?q=Unionink")
    assert reply.json()[0]["label"] == "Unioninkatu, Helsinki"


def delayed_until(function, release):
    """The function, but waiting first until `release` is set."""
    return lambda *arguments, **options: release.wait(60) and function(*arguments, **options)


def test_large_tables_queue_up_to_a_limit_while_small_requests_pass(router, monkeypatch):
    client, release = client_of(lambda: router), threading.Event()
    monkeypatch.setattr(router, "matrix", delayed_until(router.matrix, release))

    async def scenario():
        count = limits.MAX_WAITING_JOBS + 10
        tables = [asyncio.create_task(client.get(LARGE_TABLE)) for _ in range(count)]
        refused, waiting = await asyncio.wait(tables, return_when=asyncio.FIRST_COMPLETED)
        assert {table.result().status_code for table in refused} == {429}
        for url in (ROUTE, f"{ROUTE};0,0;0.01,0", "/api/suggest?q=Pi", "/health"):
            assert (await client.get(url)).status_code == 200
        assert sum(not table.done() for table in waiting) > limits.MAX_WAITING_JOBS
        release.set()
        assert (await tables[0]).json()["durations"][0][0] == 0
        await asyncio.wait(tables)

    run_async(scenario())


def test_another_profile_is_loaded_once_while_requests_pass(router, toll_town, monkeypatch):
    release, loads = threading.Event(), []

    def load(_, profile):
        loads.append(profile)
        return delayed_until(Router.from_file, release)(toll_town, profile)

    monkeypatch.setattr(Router, "with_profile", load)

    async def scenario():
        client = client_of(lambda: router, profiles=("car", "foot"))
        walks = [asyncio.create_task(client.get(ROUTE.replace("car", "foot"))) for _ in range(3)]
        while not loads:
            assert (await client.get(ROUTE)).status_code == 200
            await asyncio.sleep(0)
        assert (await client.get(ROUTE)).status_code == 200
        assert not any(walk.done() for walk in walks)
        release.set()
        assert [walk.status_code for walk in await asyncio.gather(*walks)] == [200] * 3

    run_async(scenario())
    assert loads == ["foot"]


def test_a_replaced_source_serves_no_other_profile_and_gives_away_no_path(
    toll_town, tmp_path, caplog
):
    source = tmp_path / "private.osm"
    source.write_text(text := toll_town.read_text() + "<!-- seen by no cache -->")
    client = client_of(lambda: Router.from_file(source), profiles=("foot",))
    source.write_text(text.replace("Lane", "Another town"))
    reply = run_async(client.get(ROUTE.replace("car", "foot")))
    assert reply.status_code == 400
    assert "foot cannot be loaded" in reply.text
    assert "private" not in reply.text
    assert "private.osm has changed" in caplog.text
