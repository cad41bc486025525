"""The behaviour that all three services share."""

import threading
from types import SimpleNamespace

import pytest

from routing.errors import InputError, ServiceError
from routing.io.downloads.geofabrik import region_file
from routing.io.downloads.nominatim import geocode
from routing.io.downloads.overpass import place_file

SERVICES = {
    "geofabrik": ("/t.osm.pbf", region_file),
    "nominatim": ("/search", geocode),
    "overpass": ("/interpreter", place_file),
}


@pytest.fixture(params=SERVICES)
def service(request):
    path, function = SERVICES[request.param]
    server = request.getfixturevalue(request.param)
    return SimpleNamespace(
        name=request.param.upper(),
        call=lambda name="Testland": function(name),
        good=server.scripts[path][0],
        reply=server.reply,
        script=lambda *replies: server.on(path, *replies),
        requests=lambda: [received for received in server.requests if received.path == path],
    )


@pytest.mark.parametrize(("status", "waits_s"), [(429, [30, 30]), (502, [2, 10]), (504, [2, 10])])
def test_a_busy_server_gets_three_attempts(service, waits, caplog, status, waits_s):
    service.script(service.reply(status=status))
    with pytest.raises(
        ServiceError, match=f"'Testland'.*busy.*{status}.*ROUTING_{service.name}_URL"
    ):
        service.call()
    assert len(service.requests()) == 3
    assert waits.retry_s == waits_s
    assert f"Trying again in {waits_s[0]} s" in caplog.text


@pytest.mark.parametrize(
    ("status", "retry_after", "wait_s"),
    [
        (503, "20", 20),
        (503, "soon", 2),
        (503, "Wed, 21 Oct 2015 07:28:00 GMT", 2),
        (429, "45", 45),
        (429, "1", 30),
    ],
)
def test_retry_after_is_respected(service, waits, status, retry_after, wait_s):
    service.script(service.reply(status=status, headers={"Retry-After": retry_after}), service.good)
    service.call()
    assert waits.retry_s == [wait_s]


def test_a_long_retry_after_is_reported_and_not_waited_for(service, waits):
    service.script(service.reply(status=429, headers={"Retry-After": "3600"}))
    with pytest.raises(ServiceError, match="asks to wait 3600 s"):
        service.call()
    assert (len(service.requests()), waits.retry_s) == (1, [])


@pytest.mark.parametrize("status", [400, 403, 404])
def test_a_refusal_is_not_retried(service, status):
    service.script(service.reply(status=status))
    with pytest.raises(ServiceError, match=f"HTTP status {status}"):
        service.call()
    assert len(service.requests()) == 1


def test_dropped_connections_are_retried(service):
    service.script(service.reply(status=None), service.reply(service.good, cut_at=50), service.good)
    service.call()
    assert len(service.requests()) == 3


def test_a_silent_server_is_given_up_on(service, monkeypatch):
    given_up = threading.Event()
    monkeypatch.setattr("routing.io.downloads.overpass.TIMEOUT_S", 0)
    monkeypatch.setattr("routing.io.downloads.web_service.READ_TIMEOUT_S", 0.3)
    service.script(lambda: (given_up.wait(30), service.reply(status=None))[1])
    with pytest.raises(ServiceError, match="did not answer in time"):
        service.call()
    given_up.set()


@pytest.mark.parametrize("status", [301, 302, 307])
def test_a_redirect_keeps_the_query(service, status):
    location = "?q=Testland" if service.name == "NOMINATIM" else "?"
    service.script(service.reply(status=status, headers={"Location": location}), service.good)
    service.call()
    first, second = service.requests()
    assert second.fields.get("data") == first.fields.get("data")


def test_a_redirect_loop_ends(service):
    service.script(service.reply(status=302, headers={"Location": "?again"}))
    with pytest.raises(ServiceError, match="redirects"):
        service.call()


def test_no_network_is_reported_at_once(service, go_offline, waits):
    go_offline([service.name])
    with pytest.raises(ServiceError, match=r"'Testland': no network.*refused.*--osm"):
        service.call()
    assert waits.retry_s == []


@pytest.mark.parametrize("url", ["127.0.0.1", "ftp://127.0.0.1", "http://", "http://127.0.0.1:x"])
def test_a_bad_endpoint_names_its_variable(service, monkeypatch, url):
    monkeypatch.setenv(f"ROUTING_{service.name}_URL", url)
    with pytest.raises(InputError, match=f"ROUTING_{service.name}_URL is .* not a web address"):
        service.call()


@pytest.mark.parametrize("name", ["", "  ", "?!", None, 7])
def test_an_empty_name_is_not_sent(service, geofabrik, nominatim, name):
    with pytest.raises(InputError, match="Give it as text"):
        service.call(name)
    assert geofabrik.requests == nominatim.requests == []


def test_a_cache_that_cannot_be_written_is_explained(service, downloads):
    downloads.parent.write_text("a file, not a folder")
    with pytest.raises(InputError, match="Set ROUTING_CACHE_DIR"):
        service.call()
