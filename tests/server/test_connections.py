"""Several requests on one connection, whose replies the server batches into few writes."""

import http.client
import socket
import time

import pytest

ROUTE, TABLE = "/route/v1/car/0,0;0.01,0", "/table/v1/car/0,0;0.01,0"


@pytest.fixture
def connection(town):
    connection = http.client.HTTPConnection(town.base_url.host, town.base_url.port, timeout=300)
    yield connection
    connection.close()


def ask(connection, url, method="GET", body=None, **headers):
    """The status, the names of the headers, and the body of a reply."""
    connection.request(method, url, body, headers)
    reply = connection.getresponse()
    return reply.status, sorted(name for name, _ in reply.getheaders()), reply.read()


@pytest.mark.parametrize(
    "url",
    [ROUTE, f"{ROUTE}?steps=true", f"{ROUTE}?x=1", "/nearest/v1/car/0,0", "/route/v1/car/9,9"],
)
def test_the_reply_is_the_same_with_other_headers_or_an_unread_body(connection, url):
    plain = ask(connection, url)
    assert plain == ask(connection, url, **{"Sec-Fetch-Site": "none"})
    assert plain == ask(connection, url, body=b"unread") == ask(connection, url)
    assert ask(connection, url, "HEAD") == (*plain[:2], b"")


@pytest.mark.parametrize(
    "header",
    [{"Host": "site.example"}, {"Origin": "http://site.example"}, {"Sec-Fetch-Site": "cross-site"}],
)
def test_the_guard_checks_each_request_of_a_connection(connection, header):
    assert ask(connection, ROUTE)[0] == 200
    assert ask(connection, ROUTE, **header)[0] == 403


@pytest.mark.parametrize(("length", "status"), [(61_000, 414), (100_000, 400)])
def test_a_long_url_is_refused(connection, length, status):
    """uvicorn's parser refuses a URL of more than 65,535 bytes before the application sees it."""
    assert ask(connection, f"{ROUTE}?hints={'a' * length};")[0] == status


def test_a_request_outlives_a_worker_that_is_held_up(serve, toll_town, connection):
    """When the event loop runs again, it handles timers before the requests that have come in."""
    assert ask(connection, ROUTE)[0] == 200
    (worker,) = serve("--osm", toll_town).workers()
    worker.suspend()
    try:
        time.sleep(0.2)
        connection.request("GET", ROUTE)
        time.sleep(5.5)  # By default, uvicorn closes a connection that has been idle for 5 s.
    finally:
        worker.resume()
    assert connection.getresponse().status == 200


def test_requests_sent_together_are_answered_in_order(town):
    urls = [ROUTE, TABLE, f"{ROUTE}?steps=true", ROUTE, ROUTE]
    expected = [town.get(url).content for url in urls]
    heads = [f"GET {url} HTTP/1.1\r\nHost: {town.base_url.netloc.decode()}\r\n" for url in urls]
    with socket.create_connection((town.base_url.host, town.base_url.port), 300) as client:
        client.sendall(("\r\n".join(heads) + "Connection: close\r\n\r\n").encode())
        with client.makefile("rb") as stream:
            replies = stream.read().split(b"HTTP/1.1 200 OK")[1:]
    assert [reply.partition(b"\r\n\r\n")[2] for reply in replies] == expected
