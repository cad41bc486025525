"""A map has one time zone, and its results say where that is not the zone of their roads."""

import geopandas
import pytest
import shapely

from routing import Router

# The road runs from Elvas in Portugal to Badajoz in Spain, whose clocks are an hour ahead.
ELVAS, NEAR_ELVAS, BADAJOZ = (38.88, -7.16), (38.88, -7.12), (38.88, -6.95)
MORNING = "2027-03-01 08:00"


@pytest.fixture(scope="module")
def border():
    lons = [-7.16, -7.15, -7.14, -7.13, -7.12, -6.95]
    lines = [shapely.LineString([(lons[i], 38.88), (lons[i + 1], 38.88)]) for i in range(5)]
    return Router.from_lines(geopandas.GeoDataFrame(geometry=lines, crs=4326))


def names_both_zones(result):
    return any("Europe/Lisbon" in text and "Europe/Madrid" in text for text in result.notices)


def test_only_a_route_that_leaves_the_zone_says_so(border):
    assert names_both_zones(border.route(ELVAS, BADAJOZ, depart_at=MORNING))
    assert names_both_zones(border.route(BADAJOZ, ELVAS, arrive_by=MORNING))
    assert not names_both_zones(border.route(ELVAS, NEAR_ELVAS, depart_at=MORNING))
    assert not names_both_zones(border.route(ELVAS, BADAJOZ))


@pytest.mark.parametrize("query", ["matrix", "route_many", "accessibility", "nearest_of", "flows"])
def test_a_table_at_a_time_says_so(border, query):
    ask, ends = getattr(border, query), ([ELVAS], [BADAJOZ])
    assert names_both_zones(ask(*ends, depart_at=MORNING))
    assert not names_both_zones(ask(*ends))


def test_an_isochrone_and_a_tour_say_so(border):
    assert names_both_zones(border.isochrone(BADAJOZ, 5, depart_at=MORNING))
    assert names_both_zones(border.tour([ELVAS, NEAR_ELVAS, BADAJOZ], depart_at=MORNING))
