"""Water, green, railways and names: from an OSM file to a scene, and from that to the screen."""

import base64
import io
import json
import math
import pickle
from xml.sax.saxutils import quoteattr

import folium
import networkx as nx
import numpy as np
import pytest
import shapely
import shapely.affinity
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from routing import Router
from routing.importers.osm.scenery_tags import ShapeKind
from routing.maps import basemap, scenery
from routing.maps.packing import UNITS_PER_DEG
from routing.storage import container
from tests.support.packed_numbers import unpack

STEP_DEG = 0.001


class Sketch:
    """An OSM file on a grid of x to the east and y to the north, with a road from 0,0 to 2,0."""

    def __init__(self, folder, west_deg=10.0):
        self.path, self.west_deg = folder / "sketch.osm", west_deg
        self._ids, self._tags, self._ways, self._relations = {}, {}, [], []
        self.missing = set()
        """Points whose nodes the file lacks."""
        self.way([(0, 0), (1, 0), (2, 0)], highway="primary", name="High Street")

    def at(self, x, y):
        return round(y * STEP_DEG, 7), round((self.west_deg + x * STEP_DEG + 180) % 360 - 180, 7)

    def node(self, point, **tags):
        self._tags.setdefault(point, {}).update(tags)
        return self._ids.setdefault(point, len(self._ids) + 1)

    def way(self, points, **tags):
        refs = "".join(f'<nd ref="{self.node(point)}"/>' for point in points)
        self._ways.append(f'<way id="{len(self._ways) + 1}">{refs}{_xml(tags)}</way>')
        return len(self._ways)

    def multipolygon(self, outer, inner=(), **tags):
        members = "".join(
            f'<member type="way" ref="{way}" role="{role}"/>'
            for role, ways in (("outer", outer), ("inner", inner))
            for way in ways
        )
        number, tags = len(self._relations) + 1, _xml(tags | {"type": "multipolygon"})
        self._relations.append(f'<relation id="{number}">{members}{tags}</relation>')

    def router(self):
        nodes = [
            '<node id="{}" lat="{:.7f}" lon="{:.7f}">{}</node>'.format(
                number, *self.at(*point), _xml(self._tags[point])
            )
            for point, number in self._ids.items()
            if point not in self.missing
        ]
        elements = ['<osm version="0.6">', *nodes, *self._ways, *self._relations, "</osm>"]
        self.path.write_text("\n".join(elements), encoding="utf-8")
        return Router.from_file(self.path)

    def view(self, router=None, box=(-100, -100, 100, 100)):
        west, south, east, north = np.multiply(box, STEP_DEG)
        network = (router or self.router()).network
        scene = basemap.roads_scene(
            network, south, self.west_deg + west, north, self.west_deg + east
        )
        return View(scene, (self.west_deg, 0), STEP_DEG)

    def map(self, **options):
        return self.router().route(self.at(0, 0), self.at(2, 0)).map(**options)


def _xml(tags):
    return "".join(f'<tag k="{key}" v={quoteattr(value)}/>' for key, value in tags.items())


class View:
    """The scenery of a scene, as a page reads it."""

    def __init__(self, scene, origin_deg=(0, 0), unit_deg=1):
        self.note, self.scene = scene["note"], scene["scenery"]
        if self.scene:
            packed = self.scene["lines"]
            xy_deg = np.column_stack([unpack(packed["lon"]), unpack(packed["lat"])]) / UNITS_PER_DEG
            lines = np.split((xy_deg - origin_deg) / unit_deg, unpack(packed["first"])[1:-1])
            self._lines = list(zip(unpack(self.scene["kind"]), lines, strict=False))
            self.names, self.point_count = self.scene["labels"]["names"], len(xy_deg)

    def lines(self, kind):
        return [line for line_kind, line in self._lines if line_kind == kind]

    def covers(self, *points, kind=ShapeKind.WATER):
        """For each point, whether it is filled, by the winding rule that a canvas uses."""
        rings = [shapely.LinearRing(line) for line in self.lines(kind)]
        return [
            sum(1 if r.is_ccw else -1 for r in rings if shapely.contains_xy(shapely.Polygon(r), *p))
            != 0
            for p in points
        ]


def square(x, y, side):
    """The points of a closed square, anticlockwise from its southwest corner."""
    return [(x, y), (x + side, y), (x + side, y + side), (x, y + side), (x, y)]


def ragged_ring(x, y, radius, count):
    reaches = radius * (1 + 0.02 * np.random.default_rng(0).random(count))
    turns = np.arange(count) * 2 * math.pi / count
    points = list(zip(x + reaches * np.cos(turns), y + reaches * np.sin(turns), strict=True))
    return [*points, points[0]]


@pytest.fixture
def sketch(tmp_path):
    return Sketch(tmp_path)


@pytest.fixture
def lakeside(sketch):
    sketch.way(square(0, 0.2, 2), natural="water", name="Mere")
    sketch.node((1, -0.4), place="village", name="Ambridge")
    return sketch


def test_areas_and_lines_by_their_tags(sketch):
    sketch.way(square(0, 1, 2)[::-1], natural="water", name="Mere")
    sketch.way(square(3, 1, 2), leisure="park", name="Green")
    sketch.way(square(6, 1, 2), landuse="forest")
    sketch.way(square(9, 1, 2), building="yes", name="Hall")
    sketch.way([(0, 5), (5, 5)], railway="rail")
    sketch.way([(5, 5), (9, 5)], railway="rail", bridge="yes")
    sketch.way([(9, 5), (12, 5)], railway="rail", tunnel="yes")
    sketch.way([(0, 6), (5, 6)], railway="abandoned")
    sketch.way([(0, 7), (5, 7)], waterway="river", name="Am")
    view, middles = sketch.view(), [(1, 2), (4, 2), (7, 2), (10, 2)]
    for row, kind in enumerate([ShapeKind.WATER, ShapeKind.PARK, ShapeKind.WOOD]):
        assert view.covers(*middles, kind=kind) == [at == row for at in range(4)]
    (railway,) = view.lines(ShapeKind.RAILWAY)
    assert sorted(railway[:, 0]) == pytest.approx([0, 9], abs=0.01)
    assert view.scene["lines"]["names"] == ["", "Am"]
    assert view.names == ["Mere", "Green"]
    assert not view.note


def test_a_lake_of_several_ways_with_an_island(sketch):
    shore = square(0, 1, 9)
    outer = [sketch.way(shore[:3], natural="water"), sketch.way(shore[2:][::-1])]
    sketch.multipolygon(outer, [sketch.way(square(3, 4, 3))], natural="water")
    assert sketch.view().covers((1, 2), (8, 9), (4, 5), (10, 5)) == [True, True, False, False]


def test_a_river_whose_banks_are_cut_off_is_closed_across(sketch):
    banks = [sketch.way([(0, y), (5, y + 1), (10, y), (15, y)]) for y in (2, 4)]
    sketch.missing = {(15, 2), (15, 4)}
    sketch.multipolygon([*banks, 999], natural="water")
    assert sketch.view().covers((5, 4), (5, 2), (5, 6), (12, 3)) == [True, False, False, False]


def test_a_guessed_shore_floods_no_streets(sketch):
    sketch.multipolygon([sketch.way([(-5, -5), (-5, 5), (5, 5), (5, -5)]), 999], natural="water")
    for x in range(4):
        sketch.node((x, 0), highway="crossing")
    assert sketch.view().covers((1, 1)) == [False]


def test_the_island_of_a_lake_that_is_missing_is_not_water(sketch):
    sketch.multipolygon([999], [sketch.way(square(3, 4, 3))], natural="water")
    assert sketch.view().covers((4, 5)) == [False]


@pytest.mark.parametrize("west_deg", [10, 179.998, -180.002])
@pytest.mark.parametrize("quarter_turns", range(4))
def test_the_sea_lies_to_the_right_of_a_coast_that_is_cut_off(tmp_path, west_deg, quarter_turns):
    def turned(*points):
        return [(z.real, z.imag) for z in (complex(*p) * 1j**quarter_turns for p in points)]

    sketch = Sketch(tmp_path, west_deg)
    sketch.way(turned((-9, -4), (0, -3), (3, -6)), natural="coastline")
    sketch.way(turned((3, -6), (9, -4), (20, 0)), natural="coastline")
    sketch.way(turned(*square(0, -12, 2)), natural="coastline")
    sketch.missing = set(turned((20, 0)))
    view = sketch.view()
    assert all(view.covers(*turned((0, -4), (-8, -9), (8, -9), (0, -30))))
    assert not any(view.covers(*turned((0, 0), (3, -5), (1, -11), (0, 30))))


def test_an_island_lies_in_the_sea_even_with_a_gap_in_its_coast(sketch):
    sketch.way([(1, -5), (5, -5), (5, 5), (-5, 5), (-5, -5), (0, -5)], natural="coastline")
    sketch.way(square(-20, -20, 1), natural="coastline")
    assert sketch.view().covers((0, 0), (-10, -10), (20, 20)) == [False, True, True]


def test_a_coast_that_runs_the_wrong_way_floods_no_town(sketch):
    sketch.way(square(-5, -5, 10)[::-1], natural="coastline")
    for x in range(4):
        sketch.node((x, 0), highway="crossing")
    assert sketch.view().covers((1, 1)) == [False]


def test_the_sea_of_real_extracts(shared):
    monaco = Router.from_file(shared / "data" / "monaco.osm.pbf")
    view = View(basemap.roads_scene(monaco.network, *monaco.bounds))
    harbour, offshore, casino, hills = (
        (7.425, 43.735),
        (7.45, 43.72),
        (7.428, 43.7394),
        (7.4, 43.75),
    )
    assert view.covers(harbour, offshore, casino, hills) == [True, True, False, False]


def test_a_large_view_is_simplified_and_a_close_one_is_not(sketch, monkeypatch):
    sketch.way(ragged_ring(0, 50, 40, 5000), natural="water")
    for x in range(30):
        sketch.way(square(x, -2, 0.1), natural="water")
    router = sketch.router()
    monkeypatch.setattr(scenery, "MAX_POINTS", 2500)
    whole, close = sketch.view(router), sketch.view(router, (0, -3, 1, 11))
    assert whole.point_count <= 2500
    assert "Zoom in" in whole.note
    assert all(whole.covers(*((x, 50 + y) for x in (-25, 0.3, 25) for y in (-25, 0.3, 25))))
    assert close.covers((0.05, -1.95), (0.5, 10.5), (20.05, -1.95)) == [True, True, False]
    assert not close.note


def test_of_too_many_names_the_greater_places_stay(sketch, monkeypatch):
    sketch.node((0, 1), place="hamlet", name="Hamlet")
    sketch.node((0, 2), place="town", name="Small", population="about 900")
    sketch.node((0, 3), place="town", name="Large", population="20000")
    sketch.node((0, 4), place="city", name="City")
    sketch.node((0, 5), place="city", name="An essay " * 20)
    sketch.node((0, 6), place="city")
    router = sketch.router()
    assert sketch.view(router).names == ["City", "Large", "Small", "Hamlet"]
    assert sketch.view(router, (-1, 0, 1, 2.5)).names == ["Small", "Hamlet"]
    monkeypatch.setattr(scenery, "MAX_LABEL_BYTES", 50)
    assert sketch.view(router).names == ["City", "Large"]


def test_the_caps_hold_a_page_to_its_budget(sketch):
    for x in range(200):
        sketch.way(ragged_ring(x % 15 * 10, x // 15 * 10, 4, 500), landuse="forest")
    for x in range(2000):
        sketch.node((x / 20, -1), place="hamlet", name=f"{x}番地の長い長い名前")
    assert 200_000 < len(json.dumps(sketch.view(box=(-9, -9, 200, 200)).scene)) < 600_000


def test_only_a_map_reads_the_scenery_and_only_once(lakeside, tmp_path, monkeypatch):
    monkeypatch.setenv("ROUTING_CACHE_DIR", str(tmp_path / "cache"))
    router = lakeside.router()
    route = router.route(lakeside.at(0, 0), lakeside.at(2, 0))
    copy = pickle.loads(pickle.dumps(router))
    assert not list(tmp_path.glob("cache/parts/*-scenery"))
    assert "Ambridge" in route.map().get_root().render()
    assert lakeside.view(copy).scene is None
    assert pickle.loads(pickle.dumps(router.network)).scenery is None
    assert "Ambridge" not in pickle.loads(pickle.dumps(route)).map().get_root().render()

    other = router.with_profile("foot")
    lakeside.path.unlink()
    assert lakeside.view(other).scene == lakeside.view(router).scene


def test_changed_and_saved_routers_draw_the_same(lakeside, tmp_path):
    router, file = lakeside.router(), tmp_path / "saved.routing"
    expected = lakeside.view(router).scene
    link = shapely.LineString([lakeside.at(*point)[::-1] for point in [(0, 0), (1, -1), (2, 0)]])
    router.with_changes(add=link).save(file)
    lakeside.path.unlink()
    saved = Router.from_file(file)
    for other in (router.with_changes(slow={1: 2}), saved, saved.with_changes(add=link)):
        assert lakeside.view(other).scene == expected


def test_without_scenery_the_roads_are_drawn(lakeside, tmp_path, monkeypatch, caplog):
    file = tmp_path / "saved.routing"
    lakeside.router().save(file)
    parts = container.read(file).artifacts
    later = parts.pop("scenery")._replace(version=99, arrays={})
    for saved_parts in (parts, parts | {"scenery": later}):
        container.write(file, saved_parts)
        assert lakeside.view(Router.from_file(file)).scene is None

    graph = nx.Graph([(1, 2)])
    nx.set_node_attributes(graph, {1: {"x": 10, "y": 0}, 2: {"x": 10.001, "y": 0}})
    assert lakeside.view(Router.from_networkx(graph)).scene is None

    monkeypatch.setenv("ROUTING_CACHE_DIR", str(tmp_path / "cache"))
    router = lakeside.router()
    lakeside.path.unlink()
    assert [lakeside.view(router).scene for _ in range(2)] == [None, None]
    assert caplog.text.count("Maps will show only roads.") == 1


def test_a_figure_gets_the_water(lakeside):
    axes = Figure().add_axes((0, 0, 1, 1), xlim=(9.998, 10.002), ylim=(0, 0.002))
    scenery.draw_scenery(axes, lakeside.router().network, [0, 9.998, 0.002, 10.002])
    canvas = FigureCanvasAgg(axes.figure)
    canvas.draw()
    (land, _, _, water) = np.asarray(canvas.buffer_rgba())[200, 80::160, :3].tolist()
    assert land == [255, 255, 255]
    assert water[2] > water[1] > water[0]


def names_at(screen, zoom=None, centre=None):
    """Each name that is painted, with its outline in the map's pixels."""
    boxes = screen.page.evaluate(
        """([centre, zoom]) => {
          const { map } = viewer;
          map.setView(centre ?? map.getCenter(), zoom ?? map.getZoom(), { animate: false });
          viewer.refresh();
          return viewer.panels[0].baseMap.names;
        }""",
        [centre, zoom],
    )

    def outline(name, centre, width, height, angle):
        level = shapely.box(-width / 2, -height / 2, width / 2, height / 2)
        turned = shapely.affinity.rotate(level, angle, use_radians=True)
        return name, shapely.affinity.translate(turned, centre["x"], centre["y"])

    return [outline(**box) for box in boxes]


@pytest.mark.parametrize("size", [(1280, 800), (375, 667)])
def test_names_touch_neither_each_other_nor_the_route_nor_the_edge(screen, size):
    screen.page.set_viewport_size({"width": size[0], "height": size[1]})
    route = Router.sample().route("Unioninkatu 34", "Fredrikinkatu 32", "astar", trace=True)
    screen.open(route.map())
    for zoom in (14, 15.5, 17):
        _, outlines = zip(*names_at(screen, zoom), strict=True)
        line, corner = screen.page.evaluate(
            """(places) => [
              places.map((place) => Object.values(viewer.map.latLngToContainerPoint(place))),
              Object.values(viewer.map.getSize()),
            ]""",
            route.coordinates.tolist(),
        )
        assert len(outlines) >= 2
        assert shapely.union_all(outlines).area == pytest.approx(shapely.area(outlines).sum())
        assert not shapely.intersects(outlines, shapely.LineString(line)).any()
        assert shapely.within(outlines, shapely.box(0, 0, *corner)).all()


def test_names_suit_the_zoom(sketch, screen):
    sketch.way([(x, 1) for x in range(-20, 20)], highway="residential", name="Long Lane")
    for x in range(-20, 20):  # so that no single block has room for the name
        sketch.way([(x, 1), (x, 1.2)], highway="residential")
    sketch.node((1, -2), place="city", name="Borchester")
    screen.open(sketch.map())
    assert {name for name, _ in names_at(screen, 13)} == {"Borchester"}
    assert {name for name, _ in names_at(screen, 15.5)} == {"Long Lane"}


def test_names_stay_text_in_any_script(sketch, screen):
    names = [
        "</script><img src=x onerror=alert(1)>",
        "{{ 7 * 7 }}",
        "شارع النيل 26",
        "銀座中央通り",
    ]
    for row, name in enumerate(names):
        sketch.way([(-9, row + 1), (9, row + 1)], highway="residential", name=name)
        sketch.node((1, -row - 1), place="village", name=f"{name}!")
    sketch.way([(-9, 5), (9, 5)], highway="residential", name="Endless " * 30)
    sketch.node((6, -2), place="village", name="Saint Mary in the Hollow of the White Hazel")
    screen.open(sketch.map())
    painted = dict(names_at(screen, 16))
    _, top, _, bottom = painted.pop("Saint Mary in the Hollow of the White Hazel").bounds
    assert bottom - top > 40  # in three rows
    assert set(painted) - {"High Street"} == {*names, *(f"{name}!" for name in names)}
    assert not screen.page.locator("img[src=x]").count()


@pytest.mark.parametrize("west_deg", [10, 179.999])
def test_water_and_names_are_painted_in_both_themes(tmp_path, screen, west_deg):
    sketch = Sketch(tmp_path, west_deg)
    sketch.way(square(0, 0.2, 2), natural="water", name="Mere")
    screen.open(sketch.map())
    water, middle = (0.0005, west_deg + 0.0015), (0.0012, west_deg + 0.001)
    for scheme, is_light in (("light", True), ("dark", False)):
        screen.page.emulate_media(color_scheme=scheme)
        assert "Mere" in dict(names_at(screen, 17))
        red, green, blue = screen.colour("roads", water)
        assert red < green < blue
        assert (red > 128) == is_light
        assert screen.colour("names", middle)


def test_scrubbing_leaves_the_base_map_alone(town, screen):
    screen.open(town.route().map())
    screen.page.evaluate(
        """() => {
          viewer.refresh();
          window.paints = 0;
          for (const canvas of viewer.panels[0].baseMap.canvases) {
            canvas.refresh = canvas.refreshSoon = () => paints++;
          }
        }"""
    )
    for step in (3, 20, 0):
        screen.scrub(step)
        screen.page.evaluate("new Promise(requestAnimationFrame)")
    assert screen.page.evaluate("paints") == 0


def test_scenery_gives_way_to_tiles_that_arrive(lakeside, screen):
    tile = io.BytesIO()
    Image.new("RGB", (256, 256), "pink").save(tile, "PNG")
    page = lakeside.map()
    url = f"data:image/png;base64,{base64.b64encode(tile.getvalue()).decode()}"
    good, broken = (
        folium.TileLayer(tile_url, attr="Test", show=False).add_to(page)
        for tile_url in (url, url[:30])
    )
    screen.open(page)

    def is_shown_after(script):
        screen.page.evaluate(f"new Promise((done) => {{ {script} }}).then(() => null)")
        has_names = bool(names_at(screen, 17))
        assert has_names == bool(screen.colour("roads", lakeside.at(1.5, 0.5)))
        assert screen.colour("roads", lakeside.at(1, 0))
        return has_names

    assert is_shown_after(f"{broken.get_name()}.on('load', done).addTo(viewer.map)")
    assert not is_shown_after(f"{good.get_name()}.on('load', done).addTo(viewer.map)")
    assert is_shown_after(f"{good.get_name()}.remove(); done()")
