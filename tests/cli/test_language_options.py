"""--language and --units"""

import json

import pytest

from routing import Router
from tests.support.sample_trip import ORIGIN, TARGET


def test_a_route_is_printed_in_the_language_and_units(run):
    directions = Router.sample().route(ORIGIN, TARGET).directions("de", "imperial")
    output = run("route", ORIGIN, TARGET, "--language", "de", "--units", "imperial").out
    assert output.startswith(f"Von      {ORIGIN}")
    assert "Strecke  0,69 mi" in output
    assert str(directions) in output


@pytest.mark.slow
def test_json_has_the_language_also_for_alternatives(run):
    arguments = "--language", "es", "--alternatives", "1", "--json"
    best = json.loads(run("route", ORIGIN, TARGET, *arguments).out)
    for route in best, best["alternatives"][0]:
        assert route["steps"][0]["instruction"].startswith("Diríjase hacia")
