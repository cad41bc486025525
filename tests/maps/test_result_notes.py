"""Every page, figure and file of a result says what it is for, and carries its notices."""

import html
import json
import pickle
import re
from xml.etree import ElementTree

import openpyxl
import pyarrow.parquet
import pyogrio
import pytest
import shapely
from matplotlib.text import Text

import routing
from routing.services.result_table import MappedTable, ResultTable
from tests.support.drawings import Drawing

TIME = "2027-03-01 08:00"
VEHICLE = "By bike (height 2.25 m)"
DEPARTURE = "Departure: Monday, March 1, 2027, 08:00"
CHANGES = "Closed: Row 2 Street"
UNKNOWN_WAY = 999_999

# Each kind of result, from a router and three locations.
QUERIES = {
    "Route": lambda router, stops: router.route(*stops[:2], depart_at=TIME),
    "Alternatives": lambda router, stops: router.alternatives(*stops[:2], depart_at=TIME),
    "Departures": lambda router, stops: router.departures(*stops[:2], TIME[:10], every_minutes=720),
    "Trips": lambda router, stops: router.route_many(stops, stops[0], depart_at=TIME),
    "TripLines": lambda router, stops: router.route_many(
        stops, stops[0], geometry=True, depart_at=TIME
    ),
    "Matrix": lambda router, stops: router.matrix(stops, depart_at=TIME),
    "SparseMatrix": lambda router, stops: router.matrix(stops, max_minutes=9, depart_at=TIME),
    "JunctionCosts": lambda router, stops: router.costs_from(stops[0], depart_at=TIME),
    "Tour": lambda router, stops: router.tour(stops, depart_at=TIME),
    "NearestPlaces": lambda router, stops: router.nearest_of(stops, stops[:2], depart_at=TIME),
    "Accessibility": lambda router, stops: router.accessibility(stops, stops, depart_at=TIME),
    "BestSites": lambda router, stops: router.best_sites(stops, stops, 1, depart_at=TIME),
    "Flows": lambda router, stops: router.flows(stops, stops[::-1], 5, depart_at=TIME),
    "Assignment": lambda router, stops: router.assign(stops, demand=9, capacity=50, depart_at=TIME),
    "Betweenness": lambda router, _: router.betweenness(depart_at=TIME),
    "Isochrone": lambda router, stops: router.isochrone(stops[0], 2, depart_at=TIME),
    "Match": lambda router, stops: router.match(router.route(*stops[:2]).coordinates),
    "Comparison": lambda router, stops: router.compare(
        *stops[:2], algorithms=["dijkstra", "astar"], depart_at=TIME
    ),
    "BeforeAndAfter": lambda router, stops: routing.before_and_after(
        *(router.nearest_of(stops, stops[:count], depart_at=TIME) for count in (1, 2))
    ),
    "NearestRoads": lambda router, stops: router.nearest(stops),
}
WITHOUT_ONE_TIME = {"Departures", "Match", "NearestRoads"}


def page_text(path):
    text = path.read_text(encoding="utf-8")
    content = re.search(r'<script type="application/json" id="\w+">(.*?)</script>', text)
    if not content:  # It is a report, which has no map.
        return html.unescape(text)
    fields = json.loads(content[1])
    return "\n".join([fields["caption"], *fields["notices"]])


def workbook_text(path):
    notes_sheet = openpyxl.load_workbook(path).worksheets[1]
    return "\n".join(cell for (cell,) in notes_sheet.values)


def figure_text(figure):
    return " ".join(text.get_text() for text in figure.findobj(Text))


READERS = {
    ".html": page_text,
    ".geojson": lambda path: json.loads(path.read_text(encoding="utf-8"))["description"],
    ".gpkg": lambda path: pyogrio.read_info(path)["layer_metadata"]["DESCRIPTION"],
    ".gpx": lambda path: ElementTree.parse(path).findtext("{*}metadata/{*}desc"),
    ".xlsx": workbook_text,
    ".parquet": lambda path: pyarrow.parquet.read_schema(path).metadata[b"notes"].decode(),
}


def outputs_of(result, folder):
    """The text beside the data of each file, page and figure that a result can give."""
    texts = {}
    for suffix, read in READERS.items():
        path = folder / f"result{suffix}"
        try:
            result.save(path)
        except routing.InputError:  # This kind of result has no such file.
            continue
        texts[suffix] = read(path)
    if isinstance(result, MappedTable) or (
        hasattr(result, "map") and not isinstance(result, ResultTable)
    ):
        result.map().save(folder / "map.html")
        texts["map"] = page_text(folder / "map.html")
    if isinstance(result, routing.Route):
        texts["plot"] = figure_text(result.plot())
    if hasattr(result, "chart"):
        texts["chart"] = figure_text(result.chart())
    return texts


def without_spaces(text):
    """Figures break their lines anywhere."""
    return "".join(text.split())


@pytest.fixture(scope="module")
def changed_router(town):
    router = town.router.with_profile(routing.BIKE.replace(height_m=2.25))
    return router.with_changes(close=[3, UNKNOWN_WAY])


@pytest.mark.slow
@pytest.mark.parametrize("kind", QUERIES)
def test_every_output_of_every_result_has_its_notes(kind, town, changed_router, tmp_path):
    stops = [town.at(0, 0.5), town.at(6, 5.5), town.at(4, 1.5)]
    result = QUERIES[kind](changed_router, stops)
    assert type(result).__name__ == kind
    assert any(str(UNKNOWN_WAY) in notice for notice in result.notices)
    phrases = [VEHICLE, CHANGES, *([] if kind in WITHOUT_ONE_TIME else [DEPARTURE])]
    texts = outputs_of(result, tmp_path)
    assert len(texts) >= 2
    for output, text in texts.items():
        for expected in (*phrases, *result.notices):
            assert without_spaces(expected) in without_spaces(text), output


@pytest.mark.slow
@pytest.mark.parametrize("name", ["batch", "matrix"])
def test_a_table_that_a_command_streams_has_its_notes(name, town, run, tmp_path):
    places, output = tmp_path / "places.csv", tmp_path / "answers.xlsx"
    places.write_text("lat,lon\n0,10.0005\n0.006,10.0055\n", encoding="utf-8")
    options = ["--to", "0.004,10.0015"] if name == "batch" else []
    options += ["--profile", "bike", "--close", f"3,{UNKNOWN_WAY}", "--depart-at", TIME]
    outcome = run(name, places, "--network", town.path, *options, "--output", output)
    assert outcome.code == 0, outcome.err
    caption, *notices = workbook_text(output).splitlines()
    assert caption == f"By bike · {DEPARTURE} · {CHANGES}"
    assert len(notices) == 2  # One is about level ground, and one about the unknown way.
    assert [outcome.err.count(notice) for notice in notices] == [1, 1]


def test_no_kind_of_result_is_missing_from_that_test():
    classes = (getattr(routing, name) for name in routing.__all__)
    with_notices = {kind.__name__ for kind in classes if {"notices", "save"} <= set(dir(kind))}
    assert with_notices == set(QUERIES)


def test_only_an_exact_route_claims_that_a_private_road_is_the_only_way(tmp_path):
    picture = """
        a-b-----c-d-e
          |     |
          f-----g
    """
    private = "highway=residential access=private"
    drawing = Drawing(
        picture,
        {"ab": "", "bc": private, "cde": "", "bf": "", "fg": "name=South", "gc": "name=East"},
    )
    router, ends = drawing.router(tmp_path), (drawing["a"], drawing["e"])
    assert not router.route(*ends).restricted
    hasty = router.route(*ends, "greedy")
    assert hasty.restricted
    assert ["there may be a way round" in notice for notice in hasty.notices] == [True]
    forced = router.route(*ends, close=drawing.way_id("fg"))
    assert ["because no other leads there" in notice for notice in forced.notices] == [True]


def test_a_route_says_which_vehicle_times_and_changes_it_is_for(town):
    truck = town.router.with_profile(routing.TRUCK.replace(height_m=3.85, width_m=None))
    ends = town.at(0, 0.5), town.at(6, 5.5)
    route = truck.route(*ends, arrive_by=TIME, close="Row 2 Street", slow={"Row 4 Street": 2})
    assert route.circumstances.phrases() == [
        "By truck (height 3.85 m, length 12 m, weight 26 t, axle load 10 t, top speed 85 km/h)",
        f"Departure: Monday, March 1, 2027, {route.departure:%H:%M}",
        "Arrival: 08:00",
        "Closed: Row 2 Street",
        "Slowed: Row 4 Street",
    ]
    assert pickle.loads(pickle.dumps(route)).circumstances == route.circumstances
    assert str(town.router.route(*ends).circumstances) == "By car"


def test_a_road_is_closed_in_part_even_if_its_open_stretches_lie_apart():
    trip = "Unioninkatu 34", "Fredrikinkatu 32"
    route = routing.Router.sample().route(*trip, close=24336395)
    assert "Pohjoisesplanadi" in [step.name for step in route.steps]
    assert str(route.circumstances) == "By car · Closed: Pohjoisesplanadi (in part)"


def test_a_road_that_goes_on_beyond_a_closure_is_closed_in_part(town, tmp_path):
    edges = town.router.edges()
    street = edges[edges["name"] == "Row 2 Street"]
    in_part = town.router.with_changes(close=street.iloc[:1])
    in_part.save(tmp_path / "changed.routing")
    routers = {
        "Row 2 Street (in part)": [
            in_part,
            routing.Router.from_file(tmp_path / "changed.routing"),
            town.router.with_changes(close=shapely.Point(town.at(2, 2.5)[::-1]).buffer(1e-4)),
        ],
        "Row 2 Street": [
            town.router.with_changes(close=street),
            in_part.with_changes(close="Row 2 Street"),
        ],
    }
    for roads, each_router in routers.items():
        for router in each_router:
            route = router.route(town.at(0, 0.5), town.at(6, 5.5))
            assert str(route.circumstances) == f"By car · Closed: {roads}"


def test_stacked_changes_and_their_notices_survive_saving(town, tmp_path):
    link = shapely.LineString([town.at(0, 0)[::-1], town.at(1, 1)[::-1]])
    router = town.router.with_changes(close=[3, UNKNOWN_WAY], speed_kph={"Row 4 Street": 20})
    router = router.with_changes(close=[102, 103, 104, 105], add=link)
    router.save(tmp_path / "changed.routing")
    for each in router, routing.Router.from_file(tmp_path / "changed.routing"):
        route = each.route(town.at(0, 0.5), town.at(6, 5.5))
        assert str(route.circumstances) == (
            "By car · With changed speeds · Closed: Row 2 Street, Column 1 Lane, Column 2 Lane, "
            "Column 3 Lane and other roads · With added roads"
        )
        assert [str(UNKNOWN_WAY) in notice for notice in route.notices] == [True]


def test_the_notice_of_one_query_does_not_stick_to_the_next(town):
    ends = town.at(0, 0.5), town.at(6, 5.5)
    counts = [
        len(town.router.route(*ends, close=ways).notices) for ways in ([3], [3, UNKNOWN_WAY], [3])
    ]
    assert counts == [0, 1, 0]
