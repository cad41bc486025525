import json

import pytest

from routing import InputError, Router
from routing.cli import main
from routing.support.progress import logger

TRIP, TRIP_M = ("Hauptstrasse 1", "Hauptstrasse 9"), 889.6


@pytest.fixture
def run(capsys, monkeypatch):
    monkeypatch.setattr(logger, "handlers", [])

    def run(*words):
        with pytest.raises(SystemExit) as ending:
            main(list(words))
        return ending.value.code, *capsys.readouterr()

    return run


@pytest.mark.parametrize("source", [("--region", "Testland"), ("--place", "Testville")])
def test_a_download_is_routed_on_and_needed_only_once(run, source, go_offline):
    for _ in range(2):
        result = json.loads(run("route", *TRIP, *source, "--json")[1])
        assert result["distance_m"] == pytest.approx(TRIP_M, abs=0.1)
        go_offline()


def test_addresses_leave_the_machine_only_when_asked(nominatim):
    assert Router.from_region("testland").geocode(TRIP[0]).precision == "house"
    assert nominatim.requests == []
    place = Router.from_region("testland", geocoder="nominatim").geocode(TRIP[0])
    assert (place.label, nominatim.count("/search")) == ("Testville, Testland", 1)


@pytest.mark.parametrize("option", ["--region", "--place"])
def test_with_no_network_the_command_points_to_a_file(run, option, go_offline):
    go_offline()
    status, _, errors = run("route", *TRIP, option, "Testland")
    assert (status, "--osm" in errors) == (3, True)


def test_a_bulk_job_is_kept_from_the_public_server(monkeypatch):
    router = Router.from_region("testland", geocoder="nominatim")
    monkeypatch.delenv("ROUTING_NOMINATIM_URL")
    monkeypatch.setattr("routing.io.downloads.nominatim.geocode", pytest.fail)
    with pytest.raises(InputError, match="not for bulk use"):
        router.matrix([f"Hauptstrasse {number}" for number in range(101)])
