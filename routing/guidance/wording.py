"""The names, signs and bearings of roads. Finding them is slow, so they are remembered."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from routing.guidance.lanes import Lane, lanes_for
from routing.guidance.passages import ACTIONS, TURNS
from routing.guidance.signs import NO_SIGN, directed_tags, read_sign, shown_name, tags_for_branch
from routing.network.model import Network
from routing.search.graph import NONE
from routing.support.arrays import Texts

_MOST_REMEMBERED = 20_000  # of each kind: a few megabytes
_OTHER_SIDE = {"left": "right", "right": "left"}


class Guidance(NamedTuple):
    """What is written and painted before a manoeuvre. See `Step`."""

    action: str
    exit_ref: str
    exit_name: str
    toward_refs: tuple[str, ...]
    toward: tuple[str, ...]
    leads_to: str
    lanes: tuple[Lane, ...]


class Names(dict[int, str]):
    """The ways' texts by index, as they are shown."""

    def __init__(self, texts: Texts) -> None:
        self._texts = texts

    def __missing__(self, index: int) -> str:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        self[index] = text = "" if index == NONE else shown_name(self._texts.at(index))
        return text


class Wording:
    """It must not refer to its network, which could then never be freed."""

    def __init__(self, network: Network) -> None:
        about = network.about
        keys = (about.settings or {}).get("access_keys", ())
        self.is_driven = not (about.is_on_foot or about.profile == "bike" or "bicycle" in keys)
        """Whether the profile is a motor vehicle's, or is not known to be any other's."""
        self.names = Names(network.ways.texts)
        self.bearings_deg = np.zeros(len(network.edges.head))
        """For `passages.leaving_deg`. Zeroed memory costs nothing until it is touched."""
        self._guidance: dict[tuple[tuple[int, ...], str], Guidance] = {}

    def guidance(self, network: Network, signage: tuple[int, ...], driving_side: str) -> Guidance:
        """`signage` has the fields of `manoeuvres.SIGNAGE`."""
        if (found := self._guidance.get((signage, driving_side))) is None:
            if len(self._guidance) >= _MOST_REMEMBERED:
                self._guidance.clear()
            found = self._read(network, signage, driving_side)
            self._guidance[signage, driving_side] = found
        return found

    def _read(self, network: Network, signage: tuple[int, ...], driving_side: str) -> Guidance:
        action, turn, first_turn, takes_link, lanes_edge, signed_edge, exit_row, leads_to = signage
        verb, road = ACTIONS[action], ""
        if leads_to != NONE:
            ways, way = network.ways, network.edges.way.item(leads_to >> 1)
            road = self.names[ways.ref.item(way)] or self.names[ways.name.item(way)]
        if not network.about.is_from_osm:  # a graph's edges need not run the way of their tags
            return Guidance(verb, *NO_SIGN, road, ())

        before, onto = directed_tags(network, lanes_edge), directed_tags(network, signed_edge)
        lanes: tuple[Lane, ...] = ()
        if self.is_driven and "turn:lanes" in before:
            back_side = _OTHER_SIDE[driving_side] if TURNS[turn] == "uturn" else ""
            lanes = lanes_for(before["turn:lanes"], TURNS[first_turn], back_side=back_side)
        junction = network.exits.tags_in(exit_row)
        junction = junction and tags_for_branch(junction, TURNS[first_turn], bool(takes_link))
        if junction and verb in ("fork", "on ramp", "turn"):  # not only motorways have exits
            verb = "off ramp"
        sign = read_sign(onto, before, lanes, junction, is_exit=verb == "off ramp")
        return Guidance(verb, *sign, road, lanes)


_wordings: WeakKeyDictionary[Network, Wording] = WeakKeyDictionary()


def wording_of(network: Network) -> Wording:
    """The network must be pinned."""
    return _wordings.get(network) or _wordings.setdefault(network, Wording(network))
