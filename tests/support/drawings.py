"""Road networks drawn as text, and written as OSM files.

Letters are nodes and digits are query points; both are called marks. Other characters are only
for the eye. A character is 50 m wide and high. A way is named by the letters of its nodes:

    drawing = Drawing("a-1-b-2-c", {"ab": "", "bc": "oneway=yes"})
    route = drawing.router(tmp_path).route(drawing["1"], drawing["2"])

The OSM id of a node is the code of its letter, and ways are numbered from 1.
"""

import math
import shlex
from dataclasses import dataclass, field
from itertools import pairwise
from xml.etree import ElementTree

from routing import CAR, Router

CELL_M = 50
DEGREE_M = math.radians(6_371_009)  # the length of a degree of latitude
EXACT_ALGORITHMS = ("dijkstra", "bidirectional", "astar", "alt", "ch", "cch", "astar-ch", "hub")

# This car drives 10 m/s on residential streets, and loses no time in turns or bends.
STEADY_CAR = CAR.replace(
    speeds_kph={"residential": 36}, turn_delay_s=0, u_turn_delay_s=0, sideways_m_s2=None
)


@dataclass
class Drawing:
    """A picture of a network, with the tags and turn restrictions that it cannot show."""

    picture: str
    ways: dict
    """By the letters of a way, its tags as "key=value key=value". The default is residential."""
    nodes: dict = field(default_factory=dict)
    """By the letter of a node, its tags."""
    turns: list = field(default_factory=list)
    """Turn restrictions, each as its kind, from, via, to and any further tags.

    An example is "no_left_turn ab b bc except=bicycle". Several members are joined by "+".
    """
    origin: tuple = (47.0, 9.5)
    """The lat, lon of the top left character."""

    def __post_init__(self):
        self.cells = {
            mark: (row, column)
            for row, line in enumerate(self.picture.splitlines())
            for column, mark in enumerate(line)
            if mark.isalnum()
        }

    def __getitem__(self, mark):
        """The lat, lon of a mark."""
        (row, column), (lat, lon) = self.cells[mark], self.origin
        lon += column * CELL_M / DEGREE_M / math.cos(math.radians(lat))
        return round(lat - row * CELL_M / DEGREE_M, 7), round((lon + 180) % 360 - 180, 7)

    def length_m(self, path):
        """The length of straight lines through a string of marks, such as "1bc2"."""
        return CELL_M * sum(math.dist(self.cells[a], self.cells[b]) for a, b in pairwise(path))

    def way_id(self, name):
        """The OSM id of a way. A way that is not drawn gets an id that the file lacks."""
        return 1 + list(self.ways).index(name) if name in self.ways else 999

    def elements(self):
        """The XML elements of the nodes, of the ways and of the relations, as three lists."""
        nodes = [
            _element(
                "node", ord(mark), self.nodes.get(mark, ""), lat=self[mark][0], lon=self[mark][1]
            )
            for mark in sorted(filter(str.isalpha, self.cells))
        ]
        ways = []
        for name, tags in self.ways.items():
            kind = "" if "route=" in tags else "highway=residential"
            ways.append(_element("way", self.way_id(name), f"{kind} {tags}"))
            ways[-1][:0] = [ElementTree.Element("nd", ref=str(ord(mark))) for mark in name]
        relations = [self._relation(number, text) for number, text in enumerate(self.turns, 1)]
        return nodes, ways, relations

    def write(self, path):
        """Write an OSM file, and return its path."""
        nodes, ways, relations = self.elements()
        return write_osm(path, nodes + ways + relations)

    def router(self, folder, profile="car", metric="time", **options):
        """A router on this network, whose OSM file is written into `folder`."""
        return Router.from_file(self.write(folder / "drawn.osm"), profile, metric, **options)

    def _relation(self, number, text):
        kind, sources, via, targets, *tags = text.split()
        kind = kind if "=" in kind else f"restriction={kind}"
        relation = _element("relation", number, " ".join(["type=restriction", kind, *tags]))
        for role, names in (("from", sources), ("via", via), ("to", targets)):
            for name in names.split("+"):
                kind, ref = ("node", ord(name)) if len(name) == 1 else ("way", self.way_id(name))
                ElementTree.SubElement(relation, "member", type=kind, ref=str(ref), role=role)
        return relation


def write_osm(path, elements):
    """Write XML elements as an OSM file, and return its path."""
    root = ElementTree.Element("osm", version="0.6")
    root.extend(elements)
    ElementTree.ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)
    return path


def _element(kind, number, tags, **attributes):
    element = ElementTree.Element(
        kind, {name: str(value) for name, value in {"id": number, **attributes}.items()}
    )
    for key, value in dict(tag.split("=", 1) for tag in shlex.split(tags)).items():
        ElementTree.SubElement(element, "tag", k=key, v=value)
    return element
