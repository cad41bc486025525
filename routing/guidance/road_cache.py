"""The names, signs and bearings of a network's roads, which are cached as they are looked up."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from routing.guidance.lanes import Lane, lanes_for
from routing.guidance.signs import NO_SIGN, directed_tags, read_sign, shown_name, tags_for_branch
from routing.guidance.turns import ACTIONS, TURNS
from routing.network.model import Network
from routing.profiles.road_flags import FERRY
from routing.search.graph import NONE
from routing.support.arrays import Texts

_MAX_CACHED = 20_000  # names, and as many signs: a few megabytes
_OTHER_SIDE = {"left": "right", "right": "left"}


class Signage(NamedTuple):
    """What is written and painted before a manoeuvre. `Step` explains the fields."""

    action: str
    """It is among these fields because a sign can show that a turn is an exit."""
    exit_ref: str
    exit_name: str
    toward_refs: tuple[str, ...]
    toward: tuple[str, ...]
    leads_to: str
    lanes: tuple[Lane, ...]


class _ShownNames(dict[int, str]):
    """The ways' texts as they are shown, by index. Each is decoded when it is first asked for."""

    def __init__(self, texts: Texts) -> None:
        self._texts = texts

    def __missing__(self, index: int) -> str:
        if len(self) >= _MAX_CACHED:
            self.clear()
        self[index] = text = "" if index == NONE else shown_name(self._texts.at(index))
        return text


class RoadCache:
    """What directions and notices have looked up about one network.

    It holds no reference to that network, which could otherwise never be freed.
    """

    def __init__(self, network: Network) -> None:
        self.is_motor_vehicle = network.about.has_motor
        self.has_ferries = bool(np.bitwise_or.reduce(network.edges.flags) & FERRY)
        self.names = _ShownNames(network.ways.texts)
        self.bearings_deg = np.zeros(len(network.edges.head))
        """The cache of `start_bearing_deg`. Zeroed memory costs nothing until it is touched."""
        self._signage: dict[tuple[tuple[int, ...], str], Signage] = {}

    def signage(self, network: Network, sign_fields: tuple[int, ...], driving_side: str) -> Signage:
        """The signs and lanes of a manoeuvre, given its values of `manoeuvres.SIGN_FIELDS`."""
        key = sign_fields, driving_side
        signage = self._signage.get(key)
        if signage is None:
            if len(self._signage) >= _MAX_CACHED:
                self._signage.clear()
            signage = self._signage[key] = self._read_signage(network, sign_fields, driving_side)
        return signage

    def _read_signage(
        self, network: Network, sign_fields: tuple[int, ...], driving_side: str
    ) -> Signage:
        action_index, turn, first_turn, enters_link = sign_fields[:4]
        lanes_edge, destination_edge, exit_row, leads_to_edge = sign_fields[4:]
        action, leads_to = ACTIONS[action_index], ""
        if leads_to_edge != NONE:
            ways, way = network.ways, network.edges.way.item(leads_to_edge >> 1)
            leads_to = self.names[ways.ref.item(way)] or self.names[ways.name.item(way)]
        if not network.about.is_from_osm:  # a graph's edges need not run the way of their tags
            return Signage(action, *NO_SIGN, leads_to, ())

        incoming_tags = directed_tags(network, lanes_edge)
        outgoing_tags = directed_tags(network, destination_edge)
        lanes: tuple[Lane, ...] = ()
        if self.is_motor_vehicle and "turn:lanes" in incoming_tags:
            side = _OTHER_SIDE[driving_side] if TURNS[turn] == "uturn" else ""
            lanes = lanes_for(incoming_tags["turn:lanes"], TURNS[first_turn], u_turn_side=side)
        node_tags = network.exits.tags_in(exit_row)
        if node_tags:
            node_tags = tags_for_branch(node_tags, TURNS[first_turn], bool(enters_link))
        if node_tags and action in ("fork", "on ramp", "turn"):  # not only motorways have exits
            action = "off ramp"
        is_exit = action == "off ramp"
        sign = read_sign(outgoing_tags, incoming_tags, lanes, node_tags, is_exit=is_exit)
        return Signage(action, *sign, leads_to, lanes)


_caches: WeakKeyDictionary[Network, RoadCache] = WeakKeyDictionary()


def road_cache_of(network: Network) -> RoadCache:
    """The cache of a network. The network must be pinned, since a tuple cannot be a weak key."""
    return _caches.get(network) or _caches.setdefault(network, RoadCache(network))
