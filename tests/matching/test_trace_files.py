"""The forms that traces come in, the command, and the map."""

import json
import operator
import struct
import zipfile
from functools import reduce

import fitdecode.utils
import geopandas
import pandas as pd
import pytest
import shapely

from routing import InputError, NoRouteError, Router
from routing.io.gpx import read_gpx
from tests.support.drawings import Drawing
from tests.support.gps_traces import drive_through, junctions_passed

TOWN = Drawing("a 1 b   c 2 d\n\ne   f   g   h", dict.fromkeys(["abcd", "efgh", "bf", "cg"], ""))
TRACE = drive_through(TOWN, "1bfgc2")
TIMES = pd.Timestamp("2027-03-01 23:59:30") + pd.to_timedelta(TRACE["time"].round(), "s")
SHAPES = geopandas.GeoDataFrame(
    {"seen": TIMES}, geometry=geopandas.points_from_xy(TRACE["lon"], TRACE["lat"]), crs=4326
).to_crs(2056)
LINE = shapely.LineString(TRACE[["lon", "lat"]])
MARKUP = "</script><img src=x onerror=alert(1)>{{ 7 * 7 }}"


@pytest.fixture
def osm(tmp_path):
    return TOWN.write(tmp_path / "town.osm")


@pytest.fixture
def router(osm):
    return Router.from_file(osm)


def gpx(body, version="1.1"):
    namespace = f"http://www.topografix.com/GPX/{version.replace('.', '/')}"
    return f'<?xml version="1.0"?><gpx version="{version}" xmlns="{namespace}">{body}</gpx>'


def gpx_points(tag, rows=slice(None)):
    return "".join(
        f'<{tag} lat="{fix.lat}" lon="{fix.lon}"><time>{fix.time.isoformat()}Z</time></{tag}>'
        for fix in TRACE.assign(time=TIMES)[rows].itertuples()
    )


FIXES = list(TRACE.assign(time=TIMES).itertuples())


def fit():
    """A definition of the message `record` with its time and position, and then the records."""
    body = struct.pack("<BBBHB9B", 0x40, 0, 0, 20, 3, 253, 4, 0x86, 0, 4, 0x85, 1, 4, 0x85)
    for fix in FIXES:
        time_s = (fix.time - pd.Timestamp("1989-12-31")).total_seconds()
        semicircles = (round(degrees * 2**31 / 180) for degrees in (fix.lat, fix.lon))
        body += struct.pack("<BIii", 0, round(time_s), *semicircles)
    content = struct.pack("<BBHI4s", 12, 16, 2100, len(body), b".FIT") + body
    return content + struct.pack("<H", fitdecode.utils.compute_crc(content))


def tcx():
    points = "".join(
        f"<Trackpoint><Time>{fix.time.isoformat()}Z</Time><Position><LatitudeDegrees>{fix.lat}"
        f"</LatitudeDegrees><LongitudeDegrees>{fix.lon}</LongitudeDegrees></Position></Trackpoint>"
        for fix in FIXES
    )
    return (
        '  <?xml version="1.0"?><TrainingCenterDatabase xmlns="urn:tcx"><Activities><Activity><Lap>'
        f"<Track><Trackpoint/>{points}</Track></Lap></Activity></Activities></TrainingCenterDatabase>"
    )


def nmea(form):
    lines = ["$GPGSV,1,1,00*79", "$GPRMC,,V,,,,,,,,,,N*53", "$GPRMC,2359"]
    for fix in FIXES:
        lat, lon = (100 * (degrees // 1) + 60 * (degrees % 1) for degrees in (fix.lat, fix.lon))
        body = fix.time.strftime(form).format(f"{lat:010.5f},N,{lon:011.5f},E")
        lines.append(f"${body}*{reduce(operator.xor, body.encode()):02X}")
    return "\r\n".join(lines)


def write_kmz(path, placemark):
    namespaces = (
        'xmlns="http://www.opengis.net/kml/2.2" xmlns:gx="http://www.google.com/kml/ext/2.2"'
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(
            "doc.kml",
            f"<kml {namespaces}><Document><Placemark>{placemark}</Placemark></Document></kml>",
        )


def kml_track():
    times = "".join(f"<when>{fix.time.isoformat()}Z</when>" for fix in FIXES)
    places = "".join(f"<gx:coord>{fix.lon} {fix.lat} 0</gx:coord>" for fix in FIXES)
    return f"<gx:Track>{times}{places}</gx:Track>"


@pytest.mark.parametrize(
    "trace",
    [
        TRACE[["lat", "lon", "time"]].to_numpy(),
        list(zip(TRACE["lat"], TRACE["lon"], TIMES, strict=True)),
        TRACE.assign(time=1.8e12 + 1000 * TRACE["time"]),
        TRACE.assign(time=TIMES.dt.strftime("%Y-%m-%dT%H:%M:%S+02:00")),
        TRACE.assign(time=TIMES.dt.strftime("%d.%m.%Y %H:%M:%S")),
        TRACE.assign(time=TIMES.dt.strftime("%m/%d/%Y %H:%M:%S")),
        TRACE.assign(time=TIMES.where(TRACE.index != 3)),
        TRACE.set_axis(["GPS Time", "Latitude", "Longitude"], axis=1),
        TRACE[["lat", "lon"]].set_index(TIMES),
        SHAPES,
    ],
)
def test_tables_with_times(router, trace):
    match = router.match(trace)
    assert [junctions_passed(route) for route in match.routes] == ["bfgc"]
    assert match.summary["elapsed_s"].tolist() == pytest.approx([60], abs=0.1)
    assert match.edges["elapsed_s"].sum() == pytest.approx(60, abs=0.1)


def test_each_line_is_a_trace(router, tmp_path):
    lines = geopandas.GeoDataFrame(
        {"way": ["out", "in"]}, geometry=[LINE, LINE.reverse()], crs=4326
    )
    lines.to_file(tmp_path / "lines.geojson")
    lines.to_parquet(tmp_path / "lines.parquet")
    for trace in (lines.to_crs(2056), tmp_path / "lines.geojson", tmp_path / "lines.parquet"):
        match = router.match(trace, by="way")
        assert [junctions_passed(route) for route in match.routes] == ["bfgc", "cgfb"]
        assert match.summary["way"].tolist() == ["out", "in"]
    assert junctions_passed(router.match(LINE).routes[0]) == "bfgc"


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("t.csv", lambda path: TRACE.to_csv(path, index=False)),
        ("t.csv", lambda path: TRACE.to_csv(path, index=False, sep=";", decimal=",")),
        ("t.xlsx", lambda path: TRACE.assign(time=TIMES).to_excel(path, index=False)),
        ("t.parquet", lambda path: TRACE.assign(time=TIMES).to_parquet(path)),
        ("t.parquet", SHAPES.to_parquet),
        ("t.gpkg", SHAPES.rename(columns={"seen": "time"}).to_file),
        ("t.gpx", lambda path: path.write_text(gpx(f"<rte>{gpx_points('rtept')}</rte>"))),
        ("t.fit", lambda path: path.write_bytes(fit())),
        ("t.tcx", lambda path: path.write_text(tcx())),
        ("t.kmz", lambda path: write_kmz(path, kml_track())),
        ("t.nmea", lambda path: path.write_text(nmea("GNRMC,%H%M%S.00,A,{},19,0,%d%m%y,,,A"))),
        ("t.txt", lambda path: path.write_text(nmea("GPGGA,%H%M%S,{},1,08,0.9,5,M,4,M,,"))),
    ],
)
def test_files(router, tmp_path, name, write):
    write(tmp_path / name)
    match = router.match(tmp_path / name)
    assert [junctions_passed(route) for route in match.routes] == ["bfgc"]
    assert match.summary["elapsed_s"].tolist() == pytest.approx([60], abs=0.1)


def test_a_line_in_a_kmz_file(router, tmp_path):
    places = " ".join(f"{fix.lon},{fix.lat}" for fix in FIXES)
    write_kmz(tmp_path / "t.kmz", f"<LineString><coordinates>{places}</coordinates></LineString>")
    assert junctions_passed(router.match(tmp_path / "t.kmz").routes[0]) == "bfgc"


def test_a_refusal_names_the_format(router, tmp_path):
    (tmp_path / "cut.fit").write_bytes(fit()[:50])
    with pytest.raises(InputError, match="damaged FIT"):
        router.match(tmp_path / "cut.fit")
    with pytest.raises(InputError, match="is TCX, and not GPX"):
        read_gpx(tcx().encode())


def test_the_command_takes_a_column_of_accuracies_and_writes_several_tracks(run, osm, tmp_path):
    trips = [TRACE.assign(van=van, error=[5] * 12 + [900]) for van in "ab"]
    pd.concat(trips).to_csv("t.csv", index=False)
    options = "--by van --accuracy-m error --output r.gpx --json"
    points = json.loads(run("match", "t.csv", "--osm", osm, *options.split()).out)["points"]
    assert [point["status"] for point in points] == (["ok"] * 12 + ["inaccurate"]) * 2
    assert (tmp_path / "r.gpx").read_text().count("<trk>") == 2


@pytest.mark.parametrize("version", ["1.0", "1.1"])
def test_gpx_tracks_and_segments_stay_apart(router, tmp_path, version):
    early, late = (
        f"<trkseg>{gpx_points('trkpt', rows)}</trkseg>" for rows in (slice(6), slice(6, None))
    )
    body = f"{gpx_points('wpt', slice(2))}<trk>{early}{late}</trk><trk>{early}</trk>"
    (tmp_path / "t.gpx").write_text(gpx(body, version))
    summary = router.match(str(tmp_path / "t.gpx")).summary
    assert summary[["track", "segment", "fix_count"]].to_numpy().tolist() == [
        [0, 0, 6],
        [0, 1, len(TRACE) - 6],
        [1, 0, 6],
    ]


def test_a_key_may_have_one_of_our_names(router):
    match = router.match(TRACE.assign(route="7A", error=5), "error", by="route")
    for table in (match.points, match.edges, match.to_geodataframe().reset_index()):
        assert table[["trace_route", "route"]].iloc[0].tolist() == ["7A", 0]


@pytest.mark.parametrize(
    ("trace", "options", "message"),
    [
        (7, {}, "Give a file"),
        ([(1, 2, 3, 4)], {}, "Give a file"),
        (TOWN["a"], {}, "Give a file"),
        (TRACE[["time"]], {}, "lat and lon"),
        ("absent.gpx", {}, "Cannot read"),
        (TRACE, {"by": "trip"}, "by is 'trip'"),
        (TRACE, {"time": "when"}, "time is 'when'"),
        (TRACE.assign(time="soon"), {}, "'soon', which is no time"),
        (TRACE.assign(time=46000 + TRACE["time"] / 86400), {}, "spreadsheet's days"),
        (TRACE, {"accuracy_m": -1}, "0 to 200"),
        (TRACE, {"accuracy_m": [1, 2]}, "one for each fix"),
        (TRACE, {"max_gap_s": "long"}, "seconds"),
    ],
)
def test_bad_input_is_named(router, trace, options, message):
    with pytest.raises(InputError, match=message):
        router.match(trace, **options)


def test_the_command_writes_what_python_gives(run, osm, router, tmp_path):
    pd.concat([TRACE.assign(van="007"), TRACE.assign(van="=1+1")]).to_csv("t.csv", index=False)
    outputs = "--output r.gpkg --points p.geojson --edges e.xlsx --speeds-kph s.csv --map m.html"
    outcome = run("match", "t.csv", "--osm", osm, "--by", "van", "--json", *outputs.split())
    match = router.match("t.csv", by="van")
    assert [route["way_ids"] for route in json.loads(outcome.out)["routes"]] == [
        [1, 3, 2, 4, 1]
    ] * 2
    assert geopandas.read_file("r.gpkg")["van"].tolist() == ["007", "=1+1"]
    assert len(geopandas.read_file("p.geojson")) == 2 * len(TRACE)
    assert pd.read_excel("e.xlsx", engine="openpyxl")["edge"].tolist() == match.edges.index.tolist()

    ends = [f"{lat},{lon}" for lat, lon in (TOWN["1"], TOWN["2"])]
    printed = json.loads(run("route", *ends, "--osm", osm, "--speeds", "s.csv", "--json").out)
    rush = router.with_changes(speed_kph=match.speeds_kph())
    assert printed["duration_s"] == pytest.approx(rush.route(*ends).duration_s)
    assert "van 007" in run("match", "t.csv", "--osm", osm, "--by", "van").out


def test_the_command_refuses_and_writes_nothing(run, osm, tmp_path):
    TRACE[["lat", "lon"]].to_csv("t.csv", index=False)
    (tmp_path / "cut.gpx").write_text(gpx(f"<trk><trkseg>{gpx_points('trkpt')}")[:-40])
    (tmp_path / "far.csv").write_text("lat,lon\n1,1\n1,1.001\n")
    before = set(tmp_path.iterdir())
    for words, message in [
        ("t.csv --points t.csv", "would replace an input"),
        ("t.csv --points p.txt", ".csv"),
        ("t.csv --points p.csv --edges p.csv", "Two outputs"),
        ("t.csv --output r.gpx --speeds-kph s.csv", "no trace with times"),
        ("cut.gpx", "cut.gpx"),
    ]:
        assert message in run("match", "--osm", osm, *words.split()).refusal
    assert run("match", "far.csv", "--osm", osm, "--map", "m.html").code == 1
    assert set(tmp_path.iterdir()) == before


def test_the_map_shows_fixes_and_keeps_text_as_text(router, page, tmp_path):
    trace = pd.concat([TRACE.assign(van=MARKUP), TRACE[:4].assign(van="other")], ignore_index=True)
    stray = trace.loc[6, "lat"] + 0.0005, trace.loc[6, "lon"] + 0.02
    trace.loc[6, ["lat", "lon"]] = stray
    drawn = router.match(trace, by="van").map()
    drawn.save(tmp_path / "map.html")
    page.goto((tmp_path / "map.html").as_uri())
    assert "2 matched routes" in page.inner_text("body")
    x, y = page.evaluate(
        f"""place => {{
            const map = {drawn.get_name()};
            map.setView(place, 17, {{ animate: false }});
            const box = map.getContainer().getBoundingClientRect();
            return [box.x + box.width / 2, box.y + box.height / 2];
        }}""",
        stray,
    )
    page.mouse.move(x, y)
    tooltip = page.inner_text(".leaflet-tooltip")
    assert MARKUP in tooltip
    assert "No usable road" in tooltip
    assert page.outside_requests == []
    with pytest.raises(NoRouteError, match="Nothing was matched"):
        router.match([(0, 0)]).map()
