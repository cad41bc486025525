"""Tours with zones, across a change of the clocks, and with speeds by the hour."""

import pickle
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pandas as pd
import pytest

from routing import InputError, Router, Vehicle
from tests.support.delivery_days import SIX, plan_day, random_day
from tests.support.plan_checker import faults

DEPOT, SHOP = "Unioninkatu 34", "Annankatu 20"
HELSINKI, HOUR_S = ZoneInfo("Europe/Helsinki"), 3600


@pytest.fixture(scope="module")
def router():
    return Router.sample()


@pytest.mark.parametrize(
    ("depart_at", "opens", "hours"),
    [
        ("2027-03-28", "09:00", 8),
        ("2027-10-31", "09:00", 10),
        ("2027-03-27 22:00", "2027-03-28 09:00", 10),
        ("2027-10-30 22:00", "05:00", 8),
        ("2027-10-30 22:00", "2027-10-31 03:30+02:00", 6.5),
        ("2027-03-01T06:00Z", "09:00", 1),
        ("2027-03-01 08:00", "2027-03-01T09:00:00-01:00", 4),
        ("2027-03-28", timedelta(hours=8), 8),
    ],
)
def test_windows_go_by_the_local_clock_and_durations_by_real_time(router, depart_at, opens, hours):
    tour = router.tour([SHOP], depot=DEPOT, earliest=opens, depart_at=depart_at)
    assert tour.rounds[0].visits[1].arrival_s == pytest.approx(hours * HOUR_S)
    start = tour.depart_at.replace(tzinfo=HELSINKI).timestamp()
    expected = datetime.fromtimestamp(start + hours * HOUR_S, HELSINKI)
    if "Z" not in depart_at:
        expected = expected.replace(tzinfo=None)
    assert tour.to_frame().arrival.iloc[1].isoformat() == expected.isoformat()


def test_a_night_shift_is_an_hour_shorter_when_the_clocks_go_forward(router):
    van = Vehicle(DEPOT, shift=("22:00", "06:00"))
    short, usual = (
        router.tour([SHOP], vehicles=[van], service_minutes=450, depart_at=day)
        for day in ("2027-03-27", "2027-03-26")
    )
    assert usual.order == [0]
    assert "must end by 2027-03-28 06:00" in short.unserved[0].reason
    assert "would end at 2027-03-28 06:3" in pickle.loads(pickle.dumps(short.unserved[0].reason))
    tour = router.tour([SHOP], vehicles=[van], service_minutes=400, depart_at="2027-03-27")
    assert any("The clocks change" in notice for notice in tour.notices)


@pytest.mark.parametrize("day", ["2027-03-28", "2027-10-31"])
def test_a_time_that_the_clocks_skip_or_show_twice_is_refused(router, day):
    with pytest.raises(InputError, match=r"at position 1.*the clocks change"):
        router.tour([DEPOT, SHOP], latest=[None, "03:30"], depart_at=day)


@pytest.mark.slow
def test_files_and_sheets_show_the_local_clock(router, run, tmp_path):
    pd.DataFrame({"address": [SHOP], "earliest": "09:00"}).to_csv("stops.csv", index=False)
    words = "--depot", DEPOT, "--depart-at", "2027-03-27T22:00Z", "--sheets", "out"
    assert "2027-03-28 09:00:00+03:00" in run("tour", "stops.csv", *words).out
    assert "<b>09:00</b>" in (tmp_path / "out" / "vehicle-1.html").read_text("utf-8")
    tour = router.tour("stops.csv", depot=DEPOT, depart_at="2027-03-27T22:00Z")
    for name in ("plan.csv", "plan.xlsx", "plan.parquet"):
        tour.save(name)
        assert router.tour("stops.csv", depot=DEPOT, depart_at="2027-03-28", order=name).order == [
            0
        ]
    assert "09:00" in str(pd.read_excel("plan.xlsx").arrival[1])


@pytest.mark.slow
def test_a_plan_follows_speeds_by_the_hour(router):
    hours = router.with_changes(slow=pd.DataFrame({"hour": ["7-9", "11-13"], "factor": [3, 2]}))
    stops, vehicles = random_day(router, 24, 0)
    tour, usual = (plan_day(each, stops, vehicles) for each in (hours, router))
    assert faults(hours, tour, stops, vehicles, SIX) == []
    assert len(tour.order) == len(usual.order)
    assert tour.duration_s > 1.2 * usual.duration_s


def test_a_rush_at_the_start_of_the_shift_keeps_no_later_stop_out(router):
    """At the speeds of 07:00 the shop would be out of reach, but the rush ends at 07:30."""
    way_s = router.route(DEPOT, SHOP).duration_s
    rush = pd.DataFrame({"from": ["07:00"], "until": "07:30", "factor": 4 * HOUR_S / way_s})
    tour = router.with_changes(slow=rush).tour(
        [SHOP],
        vehicles=[Vehicle(DEPOT, shift=("07:00", "12:00"))],
        earliest="10:00",
        latest="10:30",
        depart_at="2027-03-01",
    )
    assert tour.order == [0]
    assert tour.rounds[0].route.legs[0].duration_s == pytest.approx(way_s, rel=0.05)
