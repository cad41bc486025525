"""A command answers wholly in the language that was asked for."""

import re
from pathlib import Path
from typing import get_args

import pytest

from routing import Router
from routing.cli.output import PRECISIONS
from routing.place import Precision
from tests.support.sample_trip import ORIGIN, TARGET

ENGLISH_WORDS = re.compile(
    r"\b(the|of|on|is|not|left|house|coordinates|states|stops?|served|vehicle|fixes|wrote)\b", re.I
)
READING_LINES = "Using the sample", "Skipped", "Compiling", "Stops: 'address'"


def assert_german(*texts):
    """What is said while files are read is no part of the answer, and stays in English."""
    lines = [line for text in texts for line in text.splitlines()]
    answer = [line for line in lines if not line.startswith(READING_LINES)]
    assert [line for line in answer if ENGLISH_WORDS.search(line)] == []


def test_every_precision_is_listed_for_translation():
    assert set(PRECISIONS) == {*get_args(Precision), "node"}


def test_a_route(run):
    options = "--algorithm", "greedy", "--output", "route.gpx", "--language", "de"
    result = run("route", ORIGIN, "60.1654,24.9356", *options)
    assert "(Haus, " in result.out
    assert_german(result.out, result.err)


@pytest.mark.slow
def test_a_tour_with_a_stop_that_is_left_out(run):
    Path("stops.csv").write_text(f"address,kg\n{ORIGIN},0\n{TARGET},1\nAnnankatu 20,9\n", "utf-8")
    options = "--demand", "kg", "--capacity", "5", "--output", "tour.csv", "--language", "de"
    result = run("tour", "stops.csv", *options)
    assert "Halte: 1 bedient, 1 ausgelassen." in result.err
    assert_german(result.out, result.err)


@pytest.mark.slow
def test_a_matched_trace(run):
    Router.sample().route(ORIGIN, TARGET).save("trace.gpx")
    result = run("match", "trace.gpx", "--language", "de")
    assert result.out.startswith("Zugeordnete Punkte")
    assert_german(result.out, result.err)
