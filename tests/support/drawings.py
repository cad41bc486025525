"""Road networks drawn as text, and written as OSM files.

Letters are nodes and digits are query points, 50 m per character. A way is named by its nodes.
"""

import math
import shlex
from dataclasses import dataclass, field
from itertools import pairwise
from xml.etree import ElementTree

from routing import CAR, Router

CELL_M = 50
DEGREE_M = math.radians(6_371_009)
EXACT_ALGORITHMS = ("dijkstra", "bidirectional", "astar", "alt", "ch", "cch")


@dataclass
class Drawing:
    picture: str
    ways: dict
    """Node letters to tags. A way is residential unless they say otherwise."""
    nodes: dict = field(default_factory=dict)
    turns: list = field(default_factory=list)
    """Such as "no_left_turn ab b bc except=bicycle". Several members are joined by "+"."""
    origin: tuple = (47.0, 9.5)

    def __post_init__(self):
        self.cells = {
            mark: (row, column)
            for row, line in enumerate(self.picture.splitlines())
            for column, mark in enumerate(line)
            if mark.isalnum()
        }

    def __getitem__(self, mark):
        (row, column), (lat, lon) = self.cells[mark], self.origin
        lon += column * CELL_M / DEGREE_M / math.cos(math.radians(lat))
        return round(lat - row * CELL_M / DEGREE_M, 7), round((lon + 180) % 360 - 180, 7)

    def length_m(self, path):
        return CELL_M * sum(math.dist(self.cells[a], self.cells[b]) for a, b in pairwise(path))

    def way_id(self, name):
        return 1 + list(self.ways).index(name) if name in self.ways else 999

    def elements(self):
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
        return nodes, ways, [self._relation(*item) for item in enumerate(self.turns, 1)]

    def write(self, path):
        nodes, ways, relations = self.elements()
        return write_osm(path, nodes + ways + relations)

    def router(self, folder, profile="car", metric="time", **options):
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
    root = ElementTree.Element("osm", version="0.6")
    root.extend(elements)
    ElementTree.ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)
    return path


def _element(kind, number, tags, **attributes):
    element = ElementTree.Element(
        kind, {k: str(v) for k, v in {"id": number, **attributes}.items()}
    )
    for key, value in dict(tag.split("=", 1) for tag in shlex.split(tags)).items():
        ElementTree.SubElement(element, "tag", k=key, v=value)
    return element


STEADY_CAR = CAR.replace(
    speeds_kph={"residential": 36}, turn_delay_s=0, u_turn_delay_s=0, sideways_m_s2=None
)  # 20 s a block
