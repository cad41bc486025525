"""The columns that a tour finds by itself, and the days on which their times lie."""

import json
from datetime import datetime, time, timedelta
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from routing import InputError, NoRouteError, Router
from routing.services.tours.options import TourOptions, read_problem

DEPOT, FLORIST, BAKER = "Unioninkatu 34", "Annankatu 20", "Bulevardi 12"
EIGHT = "2027-03-01 08:00"


@pytest.fixture(scope="module")
def router():
    return Router.sample()


def write_sheet(header, cells):
    """A file of the depot, and of one stop that has these cells."""
    Path("stops.csv").write_text(f"address;{header}\n{DEPOT}\n{FLORIST};{cells}\n", "utf-8")
    return "stops.csv"


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Time window start;Time window end;Service time (min)", "9 AM;24:00;5"),
        ("Time window (from);Time window (to);service_time_s", "9.00;n/a;300"),
        ("Zeitfenster von;Zeitfenster bis;Servicezeit", "01.03.2027 09:00;-;5 min"),
        ("Créneau horaire;Temps de service (min)", "9h-12h;5"),
        ("Delivery window;Stop duration", "09:00-12:00;0:05:00"),
    ],
)
def test_python_and_the_command_find_the_same_columns(run, router, header, cells):
    path = write_sheet(header, cells)
    printed = json.loads(run("tour", path, "--depart-at", EIGHT, "--json").out)
    assert printed["rounds"][0]["visits"][1]["departure_s"] == pytest.approx(3900)
    for stops in (path, pd.read_csv(path, sep=";", dtype=str)):
        tour = router.tour(stops, depart_at=EIGHT)
        assert tour.rounds[0].visits[1].departure_s == pytest.approx(3900)
        assert tour.notices == printed["notices"]
    (notice,) = tour.notices
    assert all(repr(name) in notice for name in header.split(";"))


def test_a_service_time_needs_its_unit(run, router):
    path = write_sheet("Service time", "5")
    assert "'Service time (min)'" in run("tour", path).refusal
    with pytest.raises(InputError, match=r"'Service time' is 5.* in row") as raised:
        router.tour(path)
    assert raised.value.stops == (1,)
    for argument, time_s in {"Service time": 300, "": 0}.items():
        tour = router.tour(path, service_minutes=argument)
        assert tour.rounds[0].total_s == pytest.approx(tour.duration_s + time_s)


def test_columns_that_are_not_used_are_named(run, router):
    path = write_sheet("Shop;Weight (kg);Priority;Wanneer;phone", "Roses;3;1;09:00-12:00;12")
    assert "not used: 'Weight (kg)', 'Priority', 'Wanneer'." in router.tour(path).notices[0]
    options = "--earliest", "Wanneer", "--latest", "Wanneer", "--name", "Shop", "--json"
    printed = run("tour", path, "--depart-at", EIGHT, *options)
    assert "not used: 'Weight (kg)', 'Priority'." in printed.err
    assert json.loads(printed.out)["rounds"][0]["visits"][1]["departure_s"] == pytest.approx(3600)
    assert f"Roses, {FLORIST}" in printed.out


def test_python_names_the_stops(router):
    stops = pd.DataFrame({"Customer": ["Depot", "Roses"], "lat": 60.17, "lon": [24.94, 24.945]})
    assert router.tour(stops).to_frame()["label"].tolist() == ["Depot", "Roses", "Depot"]


def test_a_time_with_a_point_stays_a_time_in_any_column(run, router):
    tour = router.tour(write_sheet("x1", "9.30"), earliest="x1", depart_at=EIGHT)
    assert tour.rounds[0].visits[1].departure_s == pytest.approx(5400)


def test_the_times_of_a_workbook(router, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["address", "earliest", "latest", "Service time"])
    book.active.append([DEPOT])
    book.active.append([FLORIST, 0.375, timedelta(hours=24), time(0, 5)])
    book.save(tmp_path / "stops.xlsx")
    tour = router.tour(tmp_path / "stops.xlsx", depart_at=EIGHT)
    assert tour.rounds[0].visits[1].departure_s == pytest.approx(3900)


@pytest.mark.parametrize(
    ("departure", "earliest", "latest", "hours"),
    [
        ("22:00", "00:30", "01:30", (2.5, 3.5)),
        ("22:00", "23:00", "02:00", (1, 4)),
        ("22:00", None, "06:00", (0, 8)),
        ("16:00", None, "05:00", (0, 13)),
        ("22:00", "00:30", None, (2.5, None)),
        ("22:00", "21:00", None, (0, None)),
        ("22:00", "20:00", "21:00", (0, -1)),
        ("22:00", "04:00", "20:00", (6, 22)),
        ("00:30", "22:00", "06:00", (0, 5.5)),
        ("00:30", "22:00", None, (0, None)),
        ("00:30", "23:00", "23:30", (0, -1)),
        ("00:30", None, "23:59", (0, 23 + 29 / 60)),
        ("00:00", "19:00", "21:00", (19, 21)),
        ("08:00", "22:00", "06:00", (14, 22)),
        ("08:00", None, "07:00", (0, -1)),
        ("08:00", None, "00:00", (0, 16)),
        ("14:00", "05:00", "09:00", (0, -5)),
        ("08:00", "2027-03-03 09:00", "12:00", (49, 52)),
        ("08:00", "09:00", "2027-03-03 12:00", (49, 52)),
    ],
)
def test_the_day_of_a_time_by_the_clock(departure, earliest, latest, hours):
    options = TourOptions(
        "first", "start", None, earliest, latest, None, None, None, None, 0,
        f"2027-03-01 {departure}",
    )  # fmt: skip
    problem = read_problem([DEPOT, FLORIST], 2, options)
    assert problem.earliest_s[1] / 3600 == pytest.approx(hours[0])
    assert problem.latest_s[1] / 3600 == pytest.approx(hours[1] or float("inf"))


def test_a_night_shift(router):
    tour = router.tour(
        [DEPOT, FLORIST, BAKER],
        depart_at="01.03.2027 10 PM",
        earliest=[None, "00:30", "23:00"],
        latest=["06:00", "01:30", "23:30"],
    )
    assert tour.order == [0, 2, 1]
    assert tour.to_frame()["departure"][1] == datetime(2027, 3, 2, 0, 30)
    assert "after midnight, on 2027-03-02: 2." in tour.notices[0]


def test_errors_carry_their_stops(router):
    for keywords in ({"demand": [0, "1", "x"]}, {"demand": [0, 1, -1]}, {"latest": ["", "", "x"]}):
        with pytest.raises(InputError) as raised:
            router.tour([DEPOT, FLORIST, BAKER], **keywords)
        assert raised.value.stops == (2,)
    with pytest.raises(InputError, match="cannot start at its first stop") as raised:
        router.tour(["", FLORIST])
    assert raised.value.stops == (0,)
    with pytest.raises(NoRouteError) as raised:
        router.tour([(0, 0), (1, 1)], start="any", end="any")
    assert raised.value.stops == (0, 1)
