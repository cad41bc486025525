"""What the signs at an intersection say, by OSM's tags."""

from typing import NamedTuple

from routing.guidance.lanes import Lane
from routing.network.model import Network
from routing.profiles.road_flags import LINK
from routing.search.graph import NONE


class Sign(NamedTuple):
    """What is written on a sign. `Step` explains the fields."""

    exit_ref: str
    exit_name: str
    toward_refs: tuple[str, ...]
    toward: tuple[str, ...]


NO_SIGN = Sign("", "", (), ())


def shown_name(text: str) -> str:
    """A road's name or number as it is shown: OSM's list "A 1;E 5" becomes "A 1 / E 5"."""
    return " / ".join(_listed_values(text)) if ";" in text else text


def directed_tags(network: Network, directed_edge: int) -> dict[str, str]:
    """The tags that hold for one direction of a way, with `:forward` or `:backward` taken off."""
    if directed_edge == NONE:
        return {}
    edges, tags = network.edges, network.ways.tags
    way, opposite = edges.way.item(directed_edge >> 1), directed_edge ^ 1
    pairs = tags.pairs.take(tags.tag[tags.first.item(way) : tags.first.item(way + 1)], 0).tolist()
    suffix = ":backward" if directed_edge & 1 else ":forward"
    # A tag that names no direction is of no use on a road that has two.
    is_one_way = not edges.is_open.item(opposite) or edges.is_pushed.item(opposite)
    is_link = edges.flags.item(directed_edge >> 1) & LINK
    accepts_undirected = is_one_way or (is_link and suffix == ":forward")
    values: dict[str, str] = {}
    for key_index, value_index in pairs:
        key = tags.texts.at(key_index)
        if key.endswith(suffix):
            values[key.removesuffix(suffix)] = tags.texts.at(value_index)
        elif accepts_undirected and key.startswith(("destination", "turn:", "junction:")):
            values.setdefault(key, tags.texts.at(value_index))
    return values


def tags_for_branch(node_tags: dict[str, str], turn: str, enters_link: bool) -> dict[str, str]:
    """Those of a motorway junction's tags that are about the branch taken.

    A tag may name the side of its branch, as `ref:left` does. The others are about the slip road.
    """
    suffix = f":{turn.split()[-1]}"
    side_tags = {
        key.removesuffix(suffix): value for key, value in node_tags.items() if key.endswith(suffix)
    }
    return node_tags | side_tags if enters_link else side_tags


def read_sign(
    outgoing_tags: dict[str, str],
    incoming_tags: dict[str, str],
    lanes: tuple[Lane, ...],
    node_tags: dict[str, str],
    *,
    is_exit: bool,
) -> Sign:
    """The sign, from the tags of the road taken, the road before it, and the node between them.

    Only an exit gets a number, since a number on another slip road may be that of an entrance.
    """

    def destinations(key: str) -> tuple[str, ...]:
        if text := outgoing_tags.get(key):
            return _listed_values(text)
        lanes_key = f"{key}:lanes"
        if lanes_key not in incoming_tags and lanes_key not in outgoing_tags:
            return ()
        text = _text_above_valid_lanes(incoming_tags.get(lanes_key, ""), lanes)
        return _listed_values(text or outgoing_tags.get(lanes_key, "").replace("|", ";"))

    refs = destinations("destination:ref") or destinations("destination:ref:to")
    places = destinations("destination:street") + destinations("destination")
    if not places:
        places = _listed_values(node_tags.get("exit_to") or node_tags.get("destination", ""))
    number = ""
    if is_exit:
        numbers = outgoing_tags.get("junction:ref") or node_tags.get("ref", "")
        number = "/".join(_listed_values(numbers))
    name = shown_name(node_tags.get("name", ""))
    return Sign(number, name, refs, tuple(place for place in places if place not in refs))


def _listed_values(text: str) -> tuple[str, ...]:
    """The distinct values of a tag that lists them with semicolons."""
    if ";" not in text:
        text = text.strip()
        return () if text in ("", "none") else (text,)
    values = dict.fromkeys(value.strip() for value in text.split(";"))
    return tuple(value for value in values if value and value != "none")


def _text_above_valid_lanes(text_by_lane: str, lanes: tuple[Lane, ...]) -> str:
    """The parts of a tag such as `destination:lanes` that stand above the route's lanes.

    A lane that leads two ways is signed for both, so it is left out.
    """
    texts = text_by_lane.split("|")
    if len(texts) != len(lanes):
        return ""
    pairs = zip(texts, lanes, strict=True)
    return ";".join(
        text for text, lane in pairs if text and lane.valid and len(lane.indications) == 1
    )
