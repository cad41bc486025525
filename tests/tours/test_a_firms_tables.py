"""Tables as a firm keeps them: without a row for the depot, and with its own German headers."""

import re
import unicodedata
from pathlib import Path

import pandas as pd
import pytest

from routing import InputError, Router

DEPOT, MONDAY = "Unioninkatu 34", "2027-03-01 07:00"
STOPS = pd.DataFrame(
    {
        "Kunde": ["Blumen", "Hotel", "Bücher", "Kiosk"],
        "Adresse": ["Annankatu 20", "Bulevardi 12", "Fabianinkattu 15", "Nirgendweg 1"],
        "Lieferzeit bis": ["09:00", None, None, None],
        "Abladezeit (Min.)": [90, 60, 5, 5],
        "Gewicht (kg)": [1.5, 2, 900, 1],
        "Kühlung": ["nein", "ja", None, None],
    }
)
VANS = pd.DataFrame(
    {
        "Fahrzeug": ["Klein", "Groß"],
        "Fahrer": ["Anna", "Beat"],
        "Max. Gewicht (kg)": [10, 500],
        "Kühlung": [None, "x"],
    }
)


@pytest.fixture(scope="module")
def router():
    return Router.sample()


@pytest.fixture(scope="module")
def tour(router):
    return router.tour(STOPS, vehicles=VANS, depot=DEPOT, depart_at=MONDAY)


def test_headers_and_ticked_skills_are_understood(router, tour):
    hotel = tour.to_frame().loc[1]
    assert hotel.vehicle_name == "Groß"
    assert hotel.departure_s - hotel.arrival_s == pytest.approx(3600)
    assert "the capacity is 500 kg" in tour.unserved[0].reason
    assert any(notice.startswith("Kiosk is left out.") for notice in tour.notices)
    plain = router.tour(STOPS[:2], depot=DEPOT, skills="Kühlung", depart_at=MONDAY)
    assert plain.order == [0]
    assert "needs: 'kühlung'" in plain.unserved[0].reason


def test_a_customer_that_is_taken_for_the_depot_is_named(router):
    stops = STOPS[:2].assign(Kühlung=None)
    first = router.tour(stops, vehicles=2, depart_at=MONDAY).notices
    assert any(
        "Blumen, Annankatu 20" in each and "back by 2027-03-01 09:00" in each for each in first
    )
    assert not any("needs only" in notice for notice in first)
    assert sorted(router.tour(stops, vehicles=2, depot=DEPOT, depart_at=MONDAY).order) == [0, 1]
    with pytest.raises(InputError, match="no vehicle would start from it"):
        router.tour(stops, vehicles=VANS.assign(Start=DEPOT), depot=DEPOT, depart_at=MONDAY)


def test_an_edited_order_keeps_the_real_reasons_and_names_rows_that_disagree(router, tour):
    frame = tour.to_frame()
    frame.loc[1, "vehicle_name"] = "Klein"
    edited = router.tour(STOPS, vehicles=VANS, depot=DEPOT, depart_at=MONDAY, order=frame)
    assert edited.unserved == tour.unserved
    row = list(frame.index).index(1) + 1
    assert any(notice.endswith(f"which counts: {row}.") for notice in edited.notices)


@pytest.mark.slow
def test_german_sheets_have_the_driver_and_german_reasons_and_notices(router, tmp_path):
    vans = VANS.assign(**{"Max. Gewicht (kg)": [10, 1000]})
    stops = STOPS.assign(Priorität=1, **{"Lieferzeit bis": ["09:00", "07:01", None, None]})
    tour = router.tour(stops, vehicles=vans, depot=DEPOT, depart_at=MONDAY, close="Kaivokatu")
    tour.save_sheets(tmp_path, language="de")
    summary, sheet = (
        " ".join(re.sub("<[^>]*>", " ", Path(path).read_text("utf-8").split("<body>")[1]).split())
        for path in (tmp_path / "summary.html", tmp_path / "vehicle-2.html")
    )
    assert "Groß Beat" in summary
    assert "Er muss bis 07:01 bedient werden" in summary
    assert "Die Adresse wurde nicht gefunden." in summary
    assert "Nicht verwendete Spalten" in summary
    for expected in ("Fahrer: Beat", "Kaivokatu", "wurde korrigiert"):
        assert expected in sheet
    assert not re.search(r"\b(the|is|are|not|to)\b", summary + sheet)


@pytest.mark.parametrize("row", [["Summe", None, 510, None], ["Stand: März", None, None, None]])
def test_a_sum_or_a_remark_is_no_vehicle(router, row):
    vans = pd.concat([VANS, pd.DataFrame([row], columns=VANS.columns)], ignore_index=True)
    with pytest.raises(InputError, match=r"Row 2 of the vehicles.*a sum or a remark"):
        router.tour(STOPS, vehicles=vans, depot=DEPOT, depart_at=MONDAY)


def test_an_order_may_come_back_with_decimals_and_decomposed_accents(router, tmp_path):
    path = tmp_path / "order.csv"
    text = "Kunde,vehicle,position\nBücher,1.0,2.0\nBlumen,1.0,0.0\n"
    path.write_text(unicodedata.normalize("NFD", text), "utf-8")
    assert router.tour(STOPS, depot=DEPOT, depart_at=MONDAY, order=path).order == [2, 0]
