import itertools
import math
from xml.sax.saxutils import quoteattr

import pytest

from routing.geocode.geocoder import Geocoder
from routing.geocode.indexing import build_index
from routing.storage import container
from routing.support.sphere import DEGREE_M


class Sketch:
    """A small OSM file, drawn in metres east and north of a point, by default at 0, 0."""

    def __init__(self, folder, lat=0.0, lon=0.0):
        self.path = folder / "sketch.osm"
        self._lat, self._lon = lat, lon
        self._east_degree_m = DEGREE_M * math.cos(math.radians(lat))
        self._ids = itertools.count(1)
        self._corners = {}
        self._xml = {"node": [], "way": [], "relation": []}

    def node(self, x, y, **tags):
        lon = (self._lon + x / self._east_degree_m + 180) % 360 - 180
        return self._add("node", f'lat="{self._lat + y / DEGREE_M:.7f}" lon="{lon:.7f}"', "", tags)

    def way(self, *points, **tags):
        """Points are node ids or (x, y). Ways through the same (x, y) share a node."""
        for point in points:
            if isinstance(point, tuple) and point not in self._corners:
                self._corners[point] = self.node(*point)
        refs = "".join(f'<nd ref="{self._corners.get(point, point)}"/>' for point in points)
        return self._add("way", "", refs, tags)

    def relation(self, members, **tags):
        body = "".join(f'<member type="{t}" ref="{i}" role="{role}"/>' for t, i, role in members)
        return self._add("relation", "", body, tags)

    def road(self, name, *points, **tags):
        return self.way(*points, highway="residential", name=name, **tags)

    def house(self, x, y, street, number, city=None, **tags):
        return self.node(x, y, addr_street=street, addr_housenumber=number, addr_city=city, **tags)

    def street(self, name, y, houses, city=None, **tags):
        """A road of 1 km along y, with houses {number: x} 10 m north of it."""
        self.road(name, (0, y), (1000, y))
        for number, x in houses.items():
            self.house(x, y + 10, name, number, city, **tags)

    def box(self, west, south, east, north, **tags):
        corners = (west, south), (east, south), (east, north), (west, north)
        return self.way(*corners, corners[0], **tags)

    def boundary(self, name, level, *box):
        tags = {"type": "boundary", "boundary": "administrative", "admin_level": level}
        return self.relation([("way", self.box(*box), "outer")], name=name, **tags)

    def write(self):
        elements = "\n".join(itertools.chain(*self._xml.values()))
        self.path.write_text(f'<osm version="0.6">\n{elements}\n</osm>', encoding="utf-8")
        return self.path

    def geocoder(self):
        """Built, saved and mapped back, as in real use."""
        saved = self.path.with_suffix(".index")
        container.write(saved, {"addresses": build_index(self.write())})
        return Geocoder(container.mapped(saved).artifacts["addresses"])

    def xy(self, place):
        east_deg = (place.lon - self._lon + 180) % 360 - 180
        return round(east_deg * self._east_degree_m), round((place.lat - self._lat) * DEGREE_M)

    def _add(self, kind, attributes, body, tags):
        number = next(self._ids)
        for key, value in tags.items():
            if value is not None:
                key = key.replace("addr_", "addr:").replace("name_", "name:")
                body += f"<tag k={quoteattr(key)} v={quoteattr(str(value))}/>"
        self._xml[kind].append(f'<{kind} id="{number}" version="1" {attributes}>{body}</{kind}>')
        return number


@pytest.fixture(scope="session")
def new_sketch(tmp_path_factory):
    return lambda **options: Sketch(tmp_path_factory.mktemp("sketch"), **options)


@pytest.fixture
def sketch(new_sketch):
    return new_sketch()


@pytest.fixture(scope="session")
def world(new_sketch):
    """Towns of several countries, 20 km apart. Returns the sketch and its geocoder."""
    sketch = new_sketch()

    sketch.boundary("Gemeinde Altdorf", 8, -1000, -1000, 3000, 3000)
    sketch.node(500, 500, place="village", name="Altdorf", name_it="Villavecchia")
    sketch.road("Hauptstraße", (0, 0), (400, 0), (1000, 0))
    sketch.road("Mühlenweg", (400, 0), (400, 400))
    sketch.road("Bergstraße", (0, 800), (400, 800))
    sketch.road("Straße des 17. Juni", (0, 1200), (400, 1200))
    sketch.road("Sankt-Luzi-Gasse", (0, 1600), (400, 1600))
    for x, number in [(20, 2), (100, 10), (120, 12), (140, "12a"), (200, "20-24"), (300, "30;32")]:
        sketch.house(x, 10, "Hauptstraße", number, "Altdorf", addr_postcode=9490)
    sketch.house(410, 100, "Mühlenweg", 5, "Altdorf")
    sketch.house(50, 810, "Bergstraße", 1, "Altdorf")
    sketch.house(50, 1210, "Straße des 17. Juni", 135, "Altdorf")
    sketch.house(50, 1610, "St. Luzi-Gasse", 3, "Altdorf")
    sketch.house(700, 10, "Hauptstraße", 70, "Altdorf", name="Adler", tourism="hotel")
    sketch.node(900, 300, railway="station", name="Altdorf")

    sketch.node(20_500, 500, place="town", name="Neustadt an der Aach")
    sketch.road("Hauptstraße", (20_000, 0), (21_000, 0))
    sketch.road("Lindenallee", (20_000, 300), (21_000, 300))
    for x, number in [(20_120, 12), (20_500, 99)]:
        sketch.house(x, 10, "Hauptstraße", number, "Neustadt an der Aach", addr_postcode=9494)

    sketch.node(40_500, 500, place="city", name="Springfield")
    sketch.road("North Main Street", (40_000, 0), (40_200, 0), (41_000, 0))
    sketch.road("5th Avenue", (40_200, 0), (40_200, 500))
    sketch.road("E Street", (40_000, 700), (41_000, 700))
    sketch.road("Washington Boulevard", (40_000, 900), (41_000, 900))
    for x, number in [(40_100, 12), (40_300, 1100), (40_500, 1300), (40_900, 17011)]:
        sketch.house(x, 10, "North Main Street", number, "Springfield", addr_postcode=17011)
    sketch.house(40_210, 100, "5th Avenue", 350, "Springfield")
    sketch.house(40_100, 710, "E Street", 8, "Springfield")
    sketch.house(40_100, 910, "Washington Blvd", 7, "Springfield")

    sketch.road("улица Пушкина", (60_000, 0), (61_000, 0))
    sketch.road("1-й Южный проезд", (60_000, 300), (61_000, 300))
    sketch.house(60_100, 10, "улица Пушкина", "10", "Тверь")
    sketch.house(60_200, 10, "улица Пушкина", "10 к2", "Тверь")
    sketch.house(60_300, 10, "улица Пушкина", "10г", "Тверь")
    sketch.house(60_100, 310, "1-й Южный проезд", "4", "Тверь")

    sketch.road("테헤란로", (80_000, 0), (81_000, 0), name_en="Teheran-ro")
    sketch.road("테헤란로7길", (80_000, 300), (81_000, 300))
    for x, y, street, number in [
        (80_070, 10, "테헤란로", "7"),
        (80_200, 10, "테헤란로", "2-4"),
        (80_220, 310, "테헤란로7길", "22"),
        (80_260, 310, "테헤란로7길", "22-1"),
    ]:
        sketch.house(x, y, street, number, "서울특별시", addr_district="강남구")

    sketch.house(100_000, 0, "Rue de la République", "4bis", "Saint-Étienne")
    sketch.house(100_100, 0, "Rue de la République", "4", "Saint-Étienne")
    sketch.house(120_000, 0, "Downing Street", "10", "London", addr_postcode="SW1A 2AA")
    sketch.house(140_000, 0, "建国路", "88", "北京市", addr_district="朝阳区")
    return sketch, sketch.geocoder()
