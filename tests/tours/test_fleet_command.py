"""`routing tour` with a table of vehicles, and with an order that has been edited."""

import csv
from datetime import time
from pathlib import Path

import openpyxl
import pytest

STOPS = """\
Kunde;Adresse;Zeitfenster;Servicezeit (min);Pakete;Gewicht (kg);Fähigkeiten
Blumen;Annankatu 20;08:00-09:00, 14:00-15:00;10;2;1,5;
Hotel;Bulevardi 12;11:30-12:00;45;1;20;Kühlung
Bücher;Fabianinkatu 15;;5;3;2;
"""
VANS = """\
Fahrzeug;Start;Schichtbeginn;Schichtende;Kapazität Pakete;Kapazität (kg);Fähigkeiten;\
Pause (min);Pause von;Pause bis
Klein;Unioninkatu 34;07:00;10:00;5;10,5;;;;
Groß;Unioninkatu 34;11:00;13:30;1;500;kühlung;30;12:00;13:00
"""
COMMAND = "tour", "stops.csv", "--vehicles", "vans.csv", "--depart-at", "01.03.2027"


@pytest.fixture
def plan(run):
    Path("stops.csv").write_text(STOPS, "cp1252")
    Path("vans.csv").write_text(VANS, "cp1252")
    assert "3 served, 0 left out" in run(*COMMAND, "--output", "plan.csv").err
    with Path("plan.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def save(rows):
    with Path("plan.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def test_a_german_fleet_is_planned_edited_and_read_back(run, plan):
    second = [(row["kind"], row["Kunde"]) for row in plan if row["vehicle_name"] == "Groß"]
    assert second == [("start", ""), ("stop", "Hotel"), ("break", ""), ("end", "")]
    assert float(plan[0]["load_kg"]) == 3.5

    save([row | {"vehicle": "1"} if row["Kunde"] == "Hotel" else row for row in plan])
    done = run(*COMMAND, "--order", "plan.csv", "--map", "plan.html", "--gpx", "plan.gpx")
    for words in ("needs 'kühlung'", "The load is 23.5 kg", "must end by 2027-03-01 10:00"):
        assert words in done.err
    assert done.out.count('"violation"') == 2


@pytest.mark.slow
def test_an_order_for_other_stops_is_refused(run, plan):
    header, *rows = STOPS.splitlines()
    Path("stops.csv").write_text("\n".join([header, *reversed(rows)]), "utf-8")
    assert "the stop at that position has" in run(*COMMAND, "--order", "plan.csv").refusal
    assert "plan.csv" in run(*COMMAND, "--order", "plan.csv", "--output", "plan.csv").refusal


def test_capacities_and_demands_have_names(run):
    Path("stops.csv").write_text("address,boxes,w\nUnioninkatu 34,,\nAnnankatu 20,1,9\n")
    capacities = "--capacity", "boxes=5", "--capacity", "kg=8"
    done = run("tour", "stops.csv", "--demand", "boxes", "--demand", "kg=w", *capacities)
    assert "1 kg more capacity" in done.err


@pytest.mark.slow
def test_a_workbook_of_vehicles_may_have_a_title_gaps_and_cells_of_times(run, plan):
    book = openpyxl.Workbook()
    header = VANS.splitlines()[0].split(";")
    depot, break_cells = "Unioninkatu 34", (30, time(12), time(13))
    for row in [
        ["Fuhrpark im März"],
        [],
        header,
        ["Klein", depot, time(7), time(10), 5, 10.5],
        [],
        ["Groß", depot, time(11), time(13, 30), 1, 500, "Kühlung", *break_cells],
    ]:
        book.active.append(row)
    book.save("vans.xlsx")
    assert run(*COMMAND, "--vehicles", "vans.xlsx").out == run(*COMMAND).out
