import re

import pytest
import shapely
from shapely.geometry import mapping

from routing.errors import InputError, ServiceError
from routing.importers.osm.reader import open_osm
from routing.io.downloads.overpass import place_file

TIMED_OUT = b'<remark> runtime error: Query timed out in "query" at line 3. </remark></osm>'


def boundary(*boxes):
    outline = shapely.MultiPolygon([shapely.box(*box) for box in boxes])
    return {"display_name": "Somewhere", "geojson": mapping(outline)}


def road_boxes(overpass):
    """South, west, north and east of each box in which roads were asked for."""
    boxes = re.findall(r"way\[highway\]\((.*)\);", overpass.requests[0].fields["data"])
    return sorted(tuple(map(float, box.split(","))) for box in boxes)


def test_fetches_once_and_always_says_what_was_matched(go_offline, caplog):
    file = place_file("Testville")
    with open_osm(file) as osm:
        assert osm.ways(["highway"]).ids.tolist() == [10]
        assert osm.nodes(["addr:housenumber"]).ids.tolist() == [3, 4]
    go_offline()
    assert place_file(" testville") == file
    assert caplog.text.count("is 'Testville, Testland'") == 2


def test_the_query_has_a_margin_and_asks_for_more_than_roads(overpass):
    place_file("Testville")
    # 2 km is 0.01799 degrees of latitude, and here 0.02643 of longitude.
    assert road_boxes(overpass) == [(47.08201, 9.46357, 47.12799, 9.53643)]
    query = overpass.requests[0].fields["data"]
    for wanted in ("[out:xml]", "route=ferry", "restriction", "addr:housenumber", 'node["name"]'):
        assert wanted in query
    for wanted in (
        "addr:interpolation",
        'way["name"]',
        "boundary=administrative",
        ">;",
        "out body",
    ):
        assert wanted in query


def test_the_query_asks_for_all_that_the_importers_read(overpass):
    place_file("Testville")
    query = overpass.requests[0].fields["data"]
    for wanted in (
        "way[route=shuttle_train]", "way[man_made=pier]", "relation[type=route][route=ferry]",
        "relation[type=multipolygon][highway]", "relation[type=street]", "|healthcare|",
        "way[natural=coastline]", "way[railway=rail]", "relation[type=multipolygon][natural=water]",
    ):  # fmt: skip
        assert wanted in query


def test_a_name_is_only_ever_text(overpass, nominatim, downloads):
    name = '../St. John\'s "Old" Town]; {x} & ' + "long" * 100
    file = place_file(name)
    assert nominatim.requests[0].fields["q"] == name
    assert "John" not in overpass.requests[0].fields["data"]
    assert file.parent.parent == downloads / "places"


def test_names_that_differ_only_in_accents_are_different_places():
    assert place_file("Münster") != place_file("Munster")


def test_a_far_island_gets_a_box_of_its_own(overpass, nominatim):
    town, islet, far_island = (10, 53, 10.3, 53.3), (10.31, 53, 10.32, 53.01), (8, 54, 8.01, 54.01)
    nominatim.on("/search", [boundary(town, islet, far_island)])
    place_file("Harbour")
    assert [round(west) for _, west, _, _ in road_boxes(overpass)] == [10, 8]


def test_a_place_across_the_180th_meridian(overpass, nominatim):
    nominatim.on("/search", [boundary((179.9, -17, 180, -16.9), (-180, -17, -179.9, -16.9))])
    place_file("Taveuni")
    (_, west, _, _), (_, _, _, east) = road_boxes(overpass)
    assert (west, east) == (-180, 180)


def test_a_large_area_is_refused(overpass, nominatim):
    nominatim.on("/search", [boundary((9, 47, 10, 48))])
    with pytest.raises(InputError, match=r"'Shire'.* 9,1\d\d km².* 2,500 km².*--region"):
        place_file("Shire")
    assert overpass.requests == []


def test_a_point_is_passed_over_for_a_boundary_and_not_cached_alone(nominatim, town_hit, caplog):
    point = {"display_name": "A bus stop", "geojson": {"type": "Point", "coordinates": [9, 47]}}
    nominatim.on("/search", [], [point], [point, town_hit])
    for _ in range(2):
        with pytest.raises(InputError, match="no place with a boundary called 'Testville'"):
            place_file("Testville")
    place_file("Testville")
    assert "Testville, Testland" in caplog.text


@pytest.mark.parametrize("rings", [[], [[[9, 47]]], "x", [[[0, 0], [0, 95], [1, 95], [0, 0]]]])
def test_a_malformed_boundary_is_explained(nominatim, rings):
    outline = {"type": "Polygon", "coordinates": rings}
    nominatim.on("/search", [{"display_name": "Testville", "geojson": outline}])
    with pytest.raises(ServiceError, match="other than search results"):
        place_file("Testville")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda xml: xml.replace(b"</osm>", TIMED_OUT), "did not finish.*Query timed out"),
        (lambda xml: xml.replace(b"</osm>", b"<remark>Other</remark></osm>"), "did not finish"),
        (lambda xml: xml.replace(b"</osm>", b""), "cut short"),
        (lambda xml: xml.replace(b"</osm>", b"<remark>runtime"), "cut short"),
        (lambda _: b"", "cut short"),
        (lambda _: b"<html><body>Please log in</body></html>", "not OSM data"),
        (lambda _: b'{"elements": []}', "not OSM data"),
        (lambda _: b'<osm version="0.6"></osm>', "no roads"),
    ],
)
def test_a_bad_reply_is_never_kept(overpass, town_xml, downloads, spoil, cause):
    overpass.on("/interpreter", overpass.reply(spoil(town_xml), declare_length=False), town_xml)
    with pytest.raises(ServiceError, match=f"place 'Testville'.*{cause}.*--region") as caught:
        place_file("Testville")
    assert ".partial" not in str(caught.value)
    assert not list(downloads.rglob("*.osm"))
    assert place_file("Testville").read_bytes() == town_xml


def test_the_endpoint_may_end_in_interpreter(overpass, town_xml, monkeypatch):
    monkeypatch.setenv("ROUTING_OVERPASS_URL", f"{overpass.url}/interpreter")
    assert place_file("Testville").read_bytes() == town_xml


def error_page(cause):
    dispatcher = "open64: 0 Success /osm3s_osm_base Dispatcher_Client::request_read_and_idx"
    return (
        '<?xml version="1.0"?><html><body><p><strong style="color:#FF0000">Error</strong>: '
        f"runtime error: {dispatcher}::{cause}\n </p></body></html>"
    ).encode()


@pytest.mark.parametrize(
    ("status", "cause", "waits_s"),
    [
        (429, "rate_limited. Check the quota of your IP address.", [30, 30]),
        (200, "rate_limited. Check the quota of your IP address.", [30, 30]),
        (504, "timeout. The server is probably too busy to handle your request.", [2, 10]),
        (200, "timeout. The server is probably too busy to handle your request.", [2, 10]),
        (200, "duplicate_query", []),
        (400, "protocol_error", []),
    ],
)
def test_its_own_error_text_is_quoted_in_full(overpass, waits, status, cause, waits_s):
    overpass.on("/interpreter", overpass.reply(error_page(cause), status))
    with pytest.raises(ServiceError, match=f"'runtime error: open64.*{re.escape(cause)}'"):
        place_file("Testville")
    assert waits.retry_s == waits_s
