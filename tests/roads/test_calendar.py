"""Holidays, seasons and the sun in conditional tags, and the notices of rules in doubt."""

import pickle
from datetime import date, datetime, timedelta
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely

from routing import CAR, Profile, Router
from routing.profiles.conditions import ConditionalTags
from routing.profiles.evaluators import way_evaluator
from routing.profiles.opening_hours import active_periods
from routing.profiles.public_holidays import HolidayRegion, regions_at
from tests.support.drawings import STEADY_CAR, Drawing, write_osm

MUNICH = HolidayRegion("DE", "BY", 48.14, 11.58)
HAMBURG = HolidayRegion("DE", "HH", 53.55, 9.99)
TROMSO = HolidayRegion("NO", None, 69.65, 18.96)
HOBART = HolidayRegion("AU", "TAS", -42.88, 147.33)
QUITO = HolidayRegion("EC", None, -0.2, -78.5)
HAIFA = HolidayRegion("IL", None, 32.8, 35.0)
PICTURE = "e-1-a-x-b-2-f\n    |   |\n    |   |\n    d---c"


def verdict(tags, moment, region):
    rule = ConditionalTags(CAR, {"highway": "residential", **tags})
    start = datetime.fromisoformat(f"2027-{moment}")
    active = [
        time
        for time in rule.times
        for since, until in active_periods(time, region, start, start + timedelta(days=7))
        if since <= start < until
    ]
    return rule.evaluate(way_evaluator(CAR), active)[0]


def short_cut(way_tags="", node_tags="", **options):
    """A road from 1 to 2 of 400 m by the High Road, and of 700 m round it."""
    ways = {"ea": "", "bf": "", "adcb": "", "axb": f"name='High Road' {way_tags}"}
    return Drawing(PICTURE, ways, {"x": node_tags}, **options)


# In 2027, 6 January is a Wednesday and 4 July a Sunday. In Munich on 21 June, the sun rises at
# 05:13 and sets at 21:17.
@pytest.mark.parametrize(
    ("condition", "region", "banned", "allowed"),
    [
        ("PH", MUNICH, "01-06T12:00", "01-07T12:00"),
        ("PH", HAMBURG, "01-01T12:00", "01-06T12:00"),
        ("Su PH 22:00-06:00", MUNICH, "01-07T05:00", "01-06T05:00"),
        ("Mo-Fr; PH off", MUNICH, "01-13T12:00", "01-06T12:00"),
        ("PH -1 day", MUNICH, "01-05T12:00", "01-06T12:00"),
        ("Nov-Mar PH", MUNICH, "01-06T12:00", "05-01T12:00"),
        ("(sunset+01:00)-(sunrise-01:00)", MUNICH, "06-21T22:30", "06-21T22:00"),
        ("((sunset-01:00)-(sunrise+01:00))", MUNICH, "06-21T06:00", "06-21T20:00"),
        ("sunset-00:30-sunrise+00:30", MUNICH, "06-21T21:00", "06-21T06:00"),
        ("(sunset + 30 min)-sunrise", MUNICH, "06-21T22:00", "06-21T21:30"),
        ("(sunset-06:00)", MUNICH, "06-21T05:45", "06-21T21:00"),
        ("sunset-sunrise", TROMSO, "12-21T12:00", "06-21T00:30"),
        ("week 45-10", MUNICH, "01-20T12:00", "07-04T07:00"),
        ("Oct 15-Apr", MUNICH, "04-30T12:00", "10-14T12:00"),
        ("Nov-Apr 15", MUNICH, "11-01T12:00", "04-16T12:00"),
        ("2026 Nov-Mar", MUNICH, "03-31T12:00", "11-15T12:00"),
        ("2026 Nov-2027 Mar 08:00-16:00", MUNICH, "03-31T12:00", "03-31T17:00"),
        ("1.11.-31.3.", MUNICH, "01-20T12:00", "07-04T12:00"),
        ("November 1st to March 31st", MUNICH, "01-20T12:00", "07-04T12:00"),
        ("Fr 22:00-Mo 05:00", MUNICH, "07-04T12:00", "07-05T05:30"),
        ("winter", MUNICH, "01-20T12:00", "07-04T12:00"),
        ("winter", HOBART, "07-04T12:00", "01-20T12:00"),
        ("Winter 22:00-06:00", MUNICH, "01-20T23:00", "01-20T12:00"),
        ("summer AND Su", MUNICH, "07-04T12:00", "01-03T12:00"),
        ("snow;ice", MUNICH, "04-01T12:00", "07-04T12:00"),
        ("school days", MUNICH, "01-13T12:00", "07-04T12:00"),
        ("school days", HAIFA, "01-10T12:00", "01-09T12:00"),
        ("07:30-08:30 on school days", MUNICH, "01-13T08:00", "01-06T08:00"),
        ("Mo-Sa 07:30-08:30 school days", MUNICH, "01-09T08:00", "01-10T08:00"),
    ],
)
def test_when_a_ban_holds(condition, region, banned, allowed):
    tags = {"access:conditional": f"no @ {condition}"}
    assert not verdict(tags, banned, region).kph
    assert verdict(tags, allowed, region).kph


@pytest.mark.parametrize(
    ("condition", "region"),
    [("market", MUNICH), ("decision", MUNICH), ("winter; Su", MUNICH), ("snow", QUITO)],
)
def test_a_ban_that_no_date_settles_holds_in_july_too(condition, region):
    assert not verdict({"access:conditional": f"no @ ({condition})"}, "07-04T12:00", region).kph


def test_a_permission_holds_only_where_the_season_is_sure():
    tags = {"access": "no", "access:conditional": "yes @ summer"}
    is_open = [verdict(tags, f"{month}-10", MUNICH).kph > 0 for month in ("01", "05", "07")]
    assert is_open == [False, False, True]


def test_a_speed_limit_for_rain_does_not_slow_every_trip():
    limits = "10 @ wet; 30 @ (Mo-Fr 07:00-17:00; SH off)"
    tags = {"maxspeed": "50", "maxspeed:conditional": limits}
    assert [verdict(tags, f"01-13T{hour}:00", MUNICH).kph for hour in (12, 20)] == [24, 40]


@pytest.mark.parametrize(
    ("point", "holiday"),
    [
        ((48.14, 11.58), date(2027, 1, 6)),  # Epiphany in Bavaria
        ((41.39, 2.17), date(2027, 9, 11)),  # the national day of Catalonia
        ((48.58, 7.75), date(2027, 12, 26)),  # St Stephen's Day in Alsace
        ((55.95, -3.19), date(2027, 11, 30)),  # St Andrew's Day in Scotland
        ((-23.55, -46.63), date(2027, 7, 9)),  # the revolution of 1932 in São Paulo
        ((13.75, 100.5), date(2027, 4, 13)),  # Songkran in Thailand
        ((-18.14, 178.44), date(2027, 10, 10)),  # Fiji Day
    ],
)
def test_a_place_has_its_own_holidays(point, holiday):
    (region,) = regions_at((np.array([point]) * 1e7).astype(np.int32))
    assert holiday in region.calendar


def test_each_road_of_one_map_keeps_the_holidays_of_its_state(tmp_path):
    ban, elements = "access:conditional='no @ PH'", []
    munich, hamburg = (short_cut(ban, origin=region[2:]) for region in (MUNICH, HAMBURG))
    for offset, drawing in ((0, munich), (1000, hamburg)):
        nodes, ways, _ = drawing.elements()
        for element in (part for each in nodes + ways for part in each.iter()):
            for key in {"id", "ref"} & set(element.attrib):
                element.set(key, str(int(element.get(key)) + offset))
        elements += nodes + ways
    router = Router.from_file(write_osm(tmp_path / "two.osm", elements))
    for drawing, length_m in ((munich, 700), (hamburg, 400)):
        route = router.route(drawing["1"], drawing["2"], depart_at="2027-01-06 12:00")
        assert route.distance_m == pytest.approx(length_m, abs=1)


@pytest.mark.parametrize(
    ("way_tags", "node_tags", "moment", "words"),
    [
        (
            "access:conditional='no @ (flood)'",
            "",
            None,
            "High Road, where access depends on 'flood'",
        ),
        ("access:conditional='no @ market'", "", "07-04 12:00", "'market'"),
        ("access:conditional='no @ snow'", "", "01-20 12:00", "'snow'"),
        ("access:conditional='no @ winter'", "", None, "'winter'"),
        ("access:conditional='no @ (school days 08:00-09:00)'", "", "01-20 07:59:55", "school"),
        ("access=no access:conditional='yes @ dry'", "", None, "'dry'"),
        ("", "barrier=gate access:conditional='no @ wet'", None, "a barrier on High Road"),
    ],
)
def test_a_diverted_trip_names_the_road_and_the_condition(
    way_tags, node_tags, moment, words, tmp_path
):
    drawing = short_cut(way_tags, node_tags)
    router, when = drawing.router(tmp_path, STEADY_CAR), {"depart_at": moment and f"2027-{moment}"}
    route = router.route(drawing["1"], drawing["2"], **when)
    assert route.distance_m == pytest.approx(700, abs=1)
    (notice,) = pickle.loads(pickle.dumps(route)).notices
    assert words in notice
    assert router.alternatives(drawing["1"], drawing["2"], **when).notices == [notice]
    trips = router.route_many(drawing["1"], [drawing[mark] for mark in "e2c"], **when)
    assert trips["reason"].tolist()[:2] == ["", notice]


def test_a_turn_in_doubt_is_named_too(tmp_path):
    ways = {"sx": "", "xe": "", "efg": "", "gx": "name=Mill"}
    turns = ["restriction:conditional=no_right_turn@flashing sx x gx"]
    drawing = Drawing("e-----f\nx-2---g\n1\ns", ways, turns=turns)
    (notice,) = drawing.router(tmp_path).route(drawing["1"], drawing["2"]).notices
    assert "a turn into Mill, where access depends on 'flashing'" in notice


@pytest.mark.parametrize(
    ("tags", "options", "length_m"),
    [
        ("access:conditional='no @ winter'", {"depart_at": "2027-07-04 12:00"}, 400),
        ("access:conditional='no @ wet; no @ Su'", {"depart_at": "2027-07-04 12:00"}, 700),
        ("access:conditional='no @ wet; no @ Su'", {}, 700),
        ("access:conditional='no @ wet'", {"close": "High Road"}, 700),
        ("access:conditional='no @ wet' maxspeed=5", {}, 700),
    ],
)
def test_a_rule_in_doubt_that_changes_nothing_is_not_mentioned(tags, options, length_m, tmp_path):
    drawing = short_cut(tags)
    route = drawing.router(tmp_path).route(drawing["1"], drawing["2"], **options)
    assert (route.distance_m, route.notices) == (pytest.approx(length_m, abs=1), [])


def test_saved_settings_may_have_numbers_for_flags(tmp_path, monkeypatch):
    settings = CAR.settings() | {"is_vehicle": 1, "can_be_pushed": 0.0}
    settings["barriers_passed"]["gate"] = 1
    drawing = short_cut("access:conditional='no @ Su'")
    with monkeypatch.context() as patch:
        patch.setattr(Profile, "settings", lambda _: settings)
        drawing.router(tmp_path).save(tmp_path / "earlier.routing")
    router, trip = Router.from_file(tmp_path / "earlier.routing"), (drawing["1"], drawing["2"])
    assert router.route(*trip, depart_at="2027-07-05").distance_m == pytest.approx(400, abs=1)
    link = shapely.LineString([drawing[mark][::-1] for mark in "ef"])
    assert len(router.with_changes(add=[link]).edges()) > len(router.edges())


@pytest.mark.parametrize(("has_border", "length_m"), [(False, 700), (True, 400)])
def test_a_border_parts_a_road_from_the_holidays_of_the_nearest_town(
    has_border, length_m, tmp_path
):
    # The road is nearest to Kehl, which keeps Epiphany. A border to its east puts it in France.
    drawing = short_cut("access:conditional='no @ PH'", origin=(48.573, 7.803))
    nodes, ways, _ = drawing.elements()
    border = ElementTree.fromstring(
        '<osm><node id="901" lat="48.3" lon="7.811"/><node id="902" lat="48.9" lon="7.811"/>'
        '<way id="900"><nd ref="901"/><nd ref="902"/></way>'
        '<relation id="1"><member type="way" ref="900" role="outer"/>'
        '<member type="way" ref="899" role="outer"/><tag k="type" v="boundary"/>'
        '<tag k="boundary" v="administrative"/><tag k="admin_level" v="2"/></relation></osm>'
    )
    file = write_osm(tmp_path / "rhine.osm", [*nodes, *ways, *(border if has_border else ())])
    Router.from_file(file).save(tmp_path / "rhine.routing")
    router = Router.from_file(tmp_path / "rhine.routing")
    route = router.route(drawing["1"], drawing["2"], depart_at="2027-01-06 12:00")
    assert route.distance_m == pytest.approx(length_m, abs=1)
