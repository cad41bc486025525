"""The parameters `language` and `units`."""

import pytest

from tests.support.sample_trip import ORIGIN, TARGET, TRIP


def instructions(route):
    return [step["instruction"] for step in route["steps"]]


def test_replies_and_files_have_the_sentences_of_python(http, sample_router):
    expected = sample_router.route(ORIGIN, TARGET).directions("ko", "imperial")
    query = TRIP | {"language": "ko", "units": "imperial"}
    assert instructions(http.get("/api/trace", params=query).json()["route"]) == expected
    best = http.get("/api/alternatives", params=query).json()["routes"][0]
    assert instructions(best["route"]) == expected
    gpx = http.get("/api/route.gpx", params=query)
    assert all(text in gpx.text for text in [*expected, *expected.distances])
    match = http.post("/api/match", params={"language": "ko"}, content=gpx.content).json()
    assert instructions(match["routes"][0])[0] == expected[0]
    assert http.get("/api/info").json()["languages"]["ko"] == "한국어"


@pytest.mark.parametrize("wrong", [{"language": "sw"}, {"units": "furlongs"}])
def test_other_values_are_refused(http, wrong):
    reply = http.get("/api/trace", params=TRIP | wrong)
    assert (reply.status_code, reply.json()["code"]) == (400, "bad_input")
