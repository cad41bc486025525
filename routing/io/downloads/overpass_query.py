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


class BoundingBox(NamedTuple):
    """Four sides in degrees, in Shapely's order."""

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
        """The box in Overpass QL, which has the latitude first."""
        return f"({self.south:.5f},{self.west:.5f},{self.north:.5f},{self.east:.5f})"


def boxes_around(boundary: Any) -> list[BoundingBox]:
    """Boxes that cover a boundary and its margin. A far exclave or island gets its own."""
    padded = [
        shapely.box(*_padded(BoundingBox(*part.bounds))) for part in shapely.get_parts(boundary)
    ]
    return [BoundingBox(*group.bounds) for group in shapely.get_parts(shapely.union_all(padded))]


def query(boxes: list[BoundingBox], inner_point: Any) -> str:
    """The Overpass QL for all that the importer, the address index and the maps read.

    `inner_point` is a Shapely point in the place. The boundaries around it are fetched too.
    """

    def in_each_box(*selectors: str) -> str:
        return "\n".join(f"{selector}{box.as_filter};" for box in boxes for selector in selectors)

    return _QUERY.format(
        timeout_s=TIMEOUT_S,
        features=in_each_box(*selectors()),
        boundaries=in_each_box("relation[boundary=administrative]"),
        lat=inner_point.y,
        lon=inner_point.x,
    )


def selectors() -> list[str]:
    """A selector for each kind of element that the importers read, taken from their own lists.

    Administrative boundaries are left to `query`, since some are too long to fetch whole.
    """
    statements = [f"way{tag}" for tag in _filters(WAY_TAGS)]
    statements.append(f'relation[type~"^{RESTRICTION}"]')
    for kind, tags in RELATION_TAGS.items():
        statements += [f"relation[type={kind}]{tag}" for tag in _filters(tags)]
    node_keys, way_keys, relation_types = ADDRESS_ELEMENTS
    statements += [f'node["{key}"]' for key in node_keys] + [f'way["{key}"]' for key in way_keys]
    statements += [
        f"relation[type={kind}]" for kind in relation_types if kind not in AREA_RELATIONS
    ]
    # An area must have a tag that says what it is, since some that have only a name are huge.
    place_keys = "|".join(sorted(PLACE_KEYS))
    areas = f'relation[type~"^({"|".join(AREA_RELATIONS)})$"][boundary!=administrative]'
    statements.append(f'{areas}[name][~"^({place_keys})$"~"."]')
    statements += [f'{areas}["{key}"]' for key in node_keys if key != "name"]
    # The places that maps name are among the named nodes above.
    statements += [f"way[{key}={value}]" for key, value in scenery_tags.WAY_TAGS]
    statements += [
        f"relation[type=multipolygon][{key}={value}]" for key, value in scenery_tags.AREAS
    ]
    return statements


def _filters(tags: dict[str, tuple[str, ...]]) -> list[str]:
    """A filter for each value of each key. A key without values selects any value."""
    return [
        f"[{key}={value}]" if value else f"[{key}]"
        for key, values in tags.items()
        for value in values or [""]
    ]


def _padded(box: BoundingBox) -> BoundingBox:
    """The box with `MARGIN_M` added on every side, but not beyond the edges of the world map."""
    lat_deg = MARGIN_M / DEGREE_M
    lon_deg = lat_deg / math.cos(math.radians(max(abs(box.south), abs(box.north))))
    return BoundingBox(
        max(box.west - lon_deg, -180),
        max(box.south - lat_deg, -90),
        min(box.east + lon_deg, 180),
        min(box.north + lat_deg, 90),
    )
