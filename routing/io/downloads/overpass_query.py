"""What to ask Overpass for. Only numbers enter the query, never a user's text."""

import math
from typing import Any, NamedTuple

import shapely

from routing.importers.osm import scenery_tags
from routing.importers.osm.addresses import ADDRESS_ELEMENTS, AREA_RELATIONS
from routing.importers.osm.names import PLACE_KEYS
from routing.profiles.road_tags import RELATION_TAGS, RESTRICTION, WAY_TAGS
from routing.support.sphere import DEGREE_M

MARGIN_M = 2000  # the best route between two points of a town may leave it
TIMEOUT_S = 300


# `>` adds the members of relations and the nodes of ways, with their tags. A country's border
# is too long to fetch, so above level 4 a boundary comes without its members, as in an extract.
_QUERY = """\
[out:xml][timeout:{timeout_s}];
(
{features}
)->.features;
is_in({lat:.5f},{lon:.5f})->.enclosing;
(
relation(pivot.enclosing)[boundary=administrative];
{boundaries}
)->.boundaries;
(.features; relation.boundaries[admin_level~"^([4-9]|1[01])$"];)->.whole;
(.whole; .whole >; .boundaries;);
out body;
"""


class Box(NamedTuple):
    """In degrees, and in shapely's order."""

    west: float
    south: float
    east: float
    north: float

    @property
    def area_km2(self) -> float:
        width_deg = (self.east - self.west) * math.cos(math.radians((self.south + self.north) / 2))
        return width_deg * (self.north - self.south) * (DEGREE_M / 1000) ** 2

    @property
    def as_filter(self) -> str:
        return f"({self.south:.5f},{self.west:.5f},{self.north:.5f},{self.east:.5f})"


def boxes_around(boundary: Any) -> list[Box]:
    """Boxes that cover a boundary and its margin. A far exclave or island gets its own."""
    padded = [shapely.box(*_padded(Box(*part.bounds))) for part in shapely.get_parts(boundary)]
    return [Box(*group.bounds) for group in shapely.get_parts(shapely.union_all(padded))]


def query(boxes: list[Box], inner_point: Any) -> str:
    """Overpass QL for all that the importer, the address index and maps read."""

    def in_each_box(*selectors: str) -> str:
        return "\n".join(f"{each}{box.as_filter};" for box in boxes for each in selectors)

    return _QUERY.format(
        timeout_s=TIMEOUT_S,
        features=in_each_box(*selectors()),
        boundaries=in_each_box("relation[boundary=administrative]"),
        lat=inner_point.y,
        lon=inner_point.x,
    )


def selectors() -> list[str]:
    """From the importers' own lists. Boundaries are asked for apart, as some are too long."""
    found = [f"way{tag}" for tag in _filters(WAY_TAGS)]
    found.append(f'relation[type~"^{RESTRICTION}"]')
    for kind, tags in RELATION_TAGS.items():
        found += [f"relation[type={kind}]{tag}" for tag in _filters(tags)]
    node_keys, way_keys, relation_types = ADDRESS_ELEMENTS
    found += [f'node["{key}"]' for key in node_keys] + [f'way["{key}"]' for key in way_keys]
    found += [f"relation[type={kind}]" for kind in relation_types if kind not in AREA_RELATIONS]
    # An area counts only for what it is, and some that have nothing but a name are huge.
    what = "|".join(sorted(PLACE_KEYS))
    areas = f'relation[type~"^({"|".join(AREA_RELATIONS)})$"][boundary!=administrative]'
    found.append(f'{areas}[name][~"^({what})$"~"."]')
    found += [f'{areas}["{key}"]' for key in node_keys if key != "name"]
    # The places that maps name are among the named nodes above.
    found += [f"way[{key}={value}]" for key, value in scenery_tags.WAY_TAGS]
    found += [f"relation[type=multipolygon][{key}={value}]" for key, value in scenery_tags.AREAS]
    return found


def _filters(tags: dict[str, tuple[str, ...]]) -> list[str]:
    return [
        f"[{key}={value}]" if value else f"[{key}]"
        for key, values in tags.items()
        for value in values or [""]
    ]


def _padded(box: Box) -> Box:
    lat_deg = MARGIN_M / DEGREE_M
    lon_deg = lat_deg / math.cos(math.radians(max(abs(box.south), abs(box.north))))
    return Box(
        max(box.west - lon_deg, -180),
        max(box.south - lat_deg, -90),
        min(box.east + lon_deg, 180),
        min(box.north + lat_deg, 90),
    )
