"""What the signs at a junction say, by OSM's tags."""

from typing import NamedTuple

from routing.network.model import Network
from routing.osm.rules import LINK
from routing.results.directions.lanes import Lane
from routing.search.graph import NONE


class Sign(NamedTuple):
    exit_ref: str
    exit_name: str
    toward_refs: tuple[str, ...]
    toward: tuple[str, ...]


def items(text: str) -> tuple[str, ...]:
    """The distinct values of a tag that lists them with semicolons."""
    values = dict.fromkeys(value.strip() for value in text.split(";"))
    return tuple(value for value in values if value and value != "none")


def directed_tags(network: Network, directed_edge: int) -> dict[str, str]:
    """The tags of a way that hold for one direction, without `:forward` or `:backward`."""
    if directed_edge == NONE:
        return {}
    tags, way = network.ways.tags, network.edges.way.item(directed_edge >> 1)
    pairs = tags.pairs[tags.tag[tags.first.item(way) : tags.first.item(way + 1)]].tolist()
    suffix = ":backward" if directed_edge & 1 else ":forward"
    # A tag that names no direction is of no use on a road that has two.
    is_one_way = not network.edges.is_open.item(directed_edge ^ 1)
    is_link = network.edges.flags.item(directed_edge >> 1) & LINK
    takes_plain = is_one_way or (is_link and suffix == ":forward")
    found: dict[str, str] = {}
    for key_index, value_index in pairs:
        key = tags.texts.at(key_index)
        if key.endswith(suffix):
            found[key.removesuffix(suffix)] = tags.texts.at(value_index)
        elif takes_plain and key.startswith(("destination", "turn:", "junction:")):
            found.setdefault(key, tags.texts.at(value_index))
    return found


def read_sign(
    onto: dict[str, str],
    before: dict[str, str],
    lanes: tuple[Lane, ...],
    junction: dict[str, str],
    side: str,
    *,
    leaves: bool,
) -> Sign:
    """From the tags of the road taken, of the road before it, and of the junction's node.

    `leaves` says that the road taken is an exit, to which alone the node's plain tags refer.
    """

    def of_node(key: str) -> str:
        return junction.get(f"{key}:{side}") or (junction.get(key, "") if leaves else "")

    def of_roads(key: str) -> tuple[str, ...]:
        by_lane = before.get(f"{key}:lanes", "").split("|")
        if len(by_lane) != len(lanes):
            by_lane = [""] * len(lanes)
        # A lane that leads two ways is signed for both, so only the others tell.
        above_own_lanes = [
            text
            for text, lane in zip(by_lane, lanes, strict=True)
            if lane.valid and len(lane.indications) == 1
        ]
        above_all = onto.get(f"{key}:lanes", "").replace("|", ";")
        return items(onto.get(key) or ";".join(above_own_lanes) or above_all)

    refs = of_roads("destination:ref") or of_roads("destination:ref:to")
    places = of_roads("destination:street") + of_roads("destination")
    places = places or items(of_node("exit_to") or of_node("destination"))
    number = onto.get("junction:ref") or of_node("ref")
    toward = tuple(place for place in places if place not in refs)
    return Sign("/".join(items(number)), " / ".join(items(of_node("name"))), refs, toward)
