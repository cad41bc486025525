"""What the signs at a junction say, by OSM's tags."""

from typing import NamedTuple

from routing.guidance.lanes import Lane
from routing.network.model import Network
from routing.profiles.way_rules import LINK
from routing.search.graph import NONE


class Sign(NamedTuple):
    exit_ref: str
    exit_name: str
    toward_refs: tuple[str, ...]
    toward: tuple[str, ...]


NO_SIGN = Sign("", "", (), ())


def items(text: str) -> tuple[str, ...]:
    """The distinct values of a tag that lists them with semicolons."""
    if ";" not in text:
        return () if (text := text.strip()) in ("", "none") else (text,)
    values = dict.fromkeys(value.strip() for value in text.split(";"))
    return tuple(value for value in values if value and value != "none")


def shown_name(text: str) -> str:
    """A road's name or number, of which OSM may list several."""
    return " / ".join(items(text)) if ";" in text else text


def directed_tags(network: Network, directed_edge: int) -> dict[str, str]:
    """The tags of a way that hold for one direction, without `:forward` or `:backward`."""
    if directed_edge == NONE:
        return {}
    edges, tags = network.edges, network.ways.tags
    way, back = edges.way.item(directed_edge >> 1), directed_edge ^ 1
    pairs = tags.pairs.take(tags.tag[tags.first.item(way) : tags.first.item(way + 1)], 0).tolist()
    suffix = ":backward" if directed_edge & 1 else ":forward"
    # A tag that names no direction is of no use on a road that has two.
    is_one_way = not edges.is_open.item(back) or edges.is_pushed.item(back)
    is_link = edges.flags.item(directed_edge >> 1) & LINK
    takes_plain = is_one_way or (is_link and suffix == ":forward")
    found: dict[str, str] = {}
    for key_index, value_index in pairs:
        key = tags.texts.at(key_index)
        if key.endswith(suffix):
            found[key.removesuffix(suffix)] = tags.texts.at(value_index)
        elif takes_plain and key.startswith(("destination", "turn:", "junction:")):
            found.setdefault(key, tags.texts.at(value_index))
    return found


def tags_for_branch(node_tags: dict[str, str], turn: str, takes_link: bool) -> dict[str, str]:
    """Those of a motorway junction's tags that are about the branch taken.

    The plain ones are about the slip road. Others name their side, as `ref:left` does.
    """
    suffix = f":{turn.split()[-1]}"
    sided = {key.removesuffix(suffix): v for key, v in node_tags.items() if key.endswith(suffix)}
    return node_tags | sided if takes_link else sided


def read_sign(
    onto: dict[str, str],
    before: dict[str, str],
    lanes: tuple[Lane, ...],
    junction: dict[str, str],
    *,
    is_exit: bool,
) -> Sign:
    """From the tags of the road taken, of the road before it, and of the junction's node.

    Only an exit has a number, since one on another slip road may be that of an entrance.
    """

    def listed(key: str) -> tuple[str, ...]:
        if text := onto.get(key):
            return items(text)
        if (by_lane := f"{key}:lanes") not in before and by_lane not in onto:
            return ()
        own_lanes = _above_own_lanes(before.get(by_lane, ""), lanes)
        return items(own_lanes or onto.get(by_lane, "").replace("|", ";"))

    refs = listed("destination:ref") or listed("destination:ref:to")
    places = listed("destination:street") + listed("destination")
    places = places or items(junction.get("exit_to") or junction.get("destination", ""))
    number = "/".join(items(onto.get("junction:ref") or junction.get("ref", ""))) if is_exit else ""
    name = shown_name(junction.get("name", ""))
    return Sign(number, name, refs, tuple(place for place in places if place not in refs))


def _above_own_lanes(by_lane: str, lanes: tuple[Lane, ...]) -> str:
    """A lane that leads two ways is signed for both, so only the others tell."""
    texts = by_lane.split("|")
    if len(texts) != len(lanes):
        return ""
    pairs = zip(texts, lanes, strict=True)
    return ";".join(
        text for text, lane in pairs if text and lane.valid and len(lane.indications) == 1
    )
