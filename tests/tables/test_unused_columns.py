"""A column that plainly concerns a job is named if the job does not use it."""

from pathlib import Path

import pandas as pd
import pytest

NAMED = "Columns that are not used: 'depart_at', 'Profile', 'via', 'heading'."
SETTINGS = "depart_at,Profile,via,heading,note", "2027-03-01 08:00,bike,Annankatu 20,90,x"


@pytest.mark.parametrize(
    "words",
    [
        ("batch", "trips.csv"),
        ("matrix", "stops.csv"),
        ("nearest-of", "stops.csv", "stops.csv"),
        ("accessibility", "stops.csv", "stops.csv"),
        ("flows", "trips.csv"),
    ],
)
def test_the_commands(run, words):
    header, cells = SETTINGS
    Path("trips.csv").write_text(f"from,to,{header}\nUnioninkatu 34,Bulevardi 12,{cells}")
    Path("stops.csv").write_text(f"address,{header}\nUnioninkatu 34,{cells}")
    assert run(*words).err.count(NAMED) == 1


def test_python(router):
    header, cells = (text.split(",") for text in SETTINGS)
    stops = pd.DataFrame([["Unioninkatu 34", *cells]], columns=["address", *header])
    assert router.matrix(stops).notices[0].startswith(NAMED)


def test_an_italian_street_is_no_via_point(router):
    stops = pd.DataFrame({"via": ["Unioninkatu"], "civico": [34], "citta": ["Helsinki"]})
    assert not router.matrix(stops).notices


def test_a_study_names_the_amounts_that_it_does_not_count(run):
    Path("trips.csv").write_text("from,to,demand\nUnioninkatu 34,Bulevardi 12,40")
    assert "not used: 'demand'" in run("flows", "trips.csv").err
    assert "not used" not in run("flows", "trips.csv", "--demand", "demand").err


def test_the_other_results_of_python(router):
    stops = pd.DataFrame({"address": ["Unioninkatu 34"], "heading": 90, "demand": 40})
    for query in (router.route_many, router.nearest_of, router.accessibility, router.flows):
        assert "not used: 'heading'" in query(stops, ["Bulevardi 12"]).notices[0]
    for result in (router.accessibility(["Bulevardi 12"], stops), router.flows(stops)):
        assert "not used: 'demand'" in result.notices[1]
