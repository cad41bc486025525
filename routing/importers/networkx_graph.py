"""A NetworkX graph, from OSMnx or anywhere else, as a network.

Its nodes become junctions at which every turn is allowed and costs nothing. NetworkX's edges are
called *links* here, since two opposite ones become a single edge of the network.
"""

import functools
import math
from collections.abc import Hashable
from numbers import Integral, Real
from pathlib import Path
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from routing.errors import InputError, quoted
from routing.importers.networkx_geometry import (
    NO_LINK,
    Link,
    link_lines,
    node_positions,
    pair_opposite_links,
)
from routing.network.link_columns import LINK_COLUMNS, LinkColumns
from routing.network.model import IMPORTED_PROFILE, Network, TrafficControls, round_for_exact_sums
from routing.network.shapes import build_shapes
from routing.network.topology.assemble import about, build_network
from routing.network.topology.attributes import as_text, rule_tags, way_ids, ways_of_attributes
from routing.network.topology.roads import Roads, make_edges, make_junctions, plain_directions
from routing.network.weights import Weights, weigh
from routing.profiles import way_rules
from routing.profiles.profile import CAR, Profile
from routing.storage.artifacts import Artifact
from routing.support.arrays import Array
from routing.support.sphere import hilbert_order

_DEFAULT_WEIGHTS = ("travel_time", "length", "weight")  # the first that the graph has is used
_ASSIGNMENT_ATTRIBUTES = ("capacity", "free_flow_time", "b", "power", "toll")
_UNKNOWN_ROAD_KPH = 20  # for a link whose tags the profile would not let it use


class ImportedGraph(NamedTuple):
    network: Network
    weights: Weights
    node_keys: dict[int, Hashable] | None
    """The graph's node for each junction id. None if the nodes are integers, and serve as ids."""
    link_columns: LinkColumns | None

    @property
    def network_artifacts(self) -> dict[str, Artifact]:
        columns = {LINK_COLUMNS: Artifact.of(self.link_columns)} if self.link_columns else {}
        return {"network": Artifact.of(self.network), **columns}


def network_from_graphml(path: Path, profile: Profile, metric: str) -> ImportedGraph:
    """Read a GraphML file. Lengths and durations that it lacks are worked out for the profile."""
    import osmnx

    try:
        try:
            graph = osmnx.load_graphml(path)
        except Exception:  # its ids or attributes are not OSMnx's
            graph = nx.read_graphml(path)
    except Exception as error:  # these readers raise whatever their input trips over
        raise InputError(f"Cannot read {path} as GraphML: {error}.", "Export it again.") from None
    weight = "length" if metric == "distance" else "travel_time"
    return _import(graph, weight, profile, metric)


def network_from_graph(graph: Any, weight: str | None) -> ImportedGraph:
    """Import a graph whose costs are the attribute `weight`. With None, a usual one is sought."""
    if not isinstance(graph, nx.Graph):
        raise InputError(f"{quoted(graph)} is not a NetworkX graph.")
    if not isinstance(weight, str | None):
        raise InputError(f"The weight {quoted(weight)} is not the name of an edge attribute.")
    if weight is None:
        attributes = {key for *_, data in graph.edges(data=True) for key in data}
        if {"speed_kph", "length"} <= attributes:
            attributes.add("travel_time")
        weight = next((name for name in _DEFAULT_WEIGHTS if name in attributes), None)
    return _import(graph, weight, CAR, None)


def _import(graph: Any, weight: str | None, profile: Profile, metric: str | None) -> ImportedGraph:
    """Build the network and its weights.

    With a `metric`, the costs are the durations or the lengths, worked out where links lack them.
    Without one, they are the attribute `weight`, or 1 for each link if that is None too.
    """
    nodes = list(graph)
    if not nodes:
        raise InputError("The graph has no nodes.")
    nodes_are_ids = all(isinstance(node, Integral) and abs(int(node)) < 2**63 for node in nodes)
    ids = np.array(nodes, np.int64) if nodes_are_ids else np.arange(len(nodes))
    nodes_e7, plane_positions = node_positions(graph)
    has_coordinates = nodes_e7 is not None
    if nodes_e7 is None:
        nodes_e7 = np.zeros((len(nodes), 2), np.int32)
    order = hilbert_order(nodes_e7 if plane_positions is None else plane_positions[:, :2])
    junctions = make_junctions(ids[order], nodes_e7[order], () if nodes_are_ids else nodes)
    junction_of = {nodes[index]: junction for junction, index in enumerate(order.tolist())}

    links: list[Link] = sorted(graph.edges(data=True), key=lambda link: junction_of[link[0]])
    ends = np.array([(junction_of[u], junction_of[v]) for u, v, _ in links], np.int64).reshape(
        -1, 2
    )
    first_point, points_e7 = link_lines(graph, links, junctions.points_e7[ends], has_coordinates)
    # `edge_links` has each edge's forward and backward link. Opposite links along one line become
    # one edge, so that a trip which starts in the middle of it can leave either way.
    if graph.is_directed():
        labels = [(as_text(data.get("name")), *sorted(way_ids(data))) for *_, data in links]
        edge_links = pair_opposite_links(ends, first_point, points_e7, labels)
    else:
        edge_links = np.repeat(np.arange(len(links)), 2).reshape(-1, 2)

    link_shapes, line_lengths_m = build_shapes(first_point, points_e7)
    lengths_m = _attribute_values(links, "length")
    if has_coordinates:
        lengths_m = np.where(np.isnan(lengths_m), line_lengths_m, lengths_m)
    durations_s = _durations_s(links, lengths_m, profile)
    if weight is None:
        link_costs = np.ones(len(links))
    else:
        if metric is None:
            link_costs = _attribute_values(links, weight)
            if weight == "travel_time":
                _fill_in_times_from_speeds(links, link_costs, durations_s)
        else:
            link_costs = lengths_m if metric == "distance" else durations_s
        _check_costs(links, weight, link_costs)
    costs = np.where(edge_links == NO_LINK, np.inf, link_costs[edge_links]).ravel()

    forward_links = edge_links[:, 0]
    ways, way_flags = ways_of_attributes([links[link][2] for link in forward_links], profile)
    edges = make_edges(
        ends[forward_links],
        np.arange(len(forward_links)),
        ways,
        way_flags,
        **plain_directions(np.isfinite(costs)),
        length_m=_by_directed_edge(lengths_m, edge_links),
        duration_s=_by_directed_edge(durations_s, edge_links),
    )
    roads = Roads(junctions, ways, edges, link_shapes.take(forward_links))
    description = about(
        profile, is_from_osm=False, has_coordinates=has_coordinates, skipped={}, timed_rules=[]
    )
    if metric is None:
        description = description._replace(profile=IMPORTED_PROFILE, settings=None)
    positions = None if plane_positions is None else plane_positions[order]
    network = build_network(roads, description, TrafficControls.none(len(nodes)), None, positions)
    weights = weigh(network, metric or weight or "edges", costs)
    node_keys = None if nodes_are_ids else dict(enumerate(nodes))
    columns = _assignment_columns(links, edge_links, network.edges.length_m)
    return ImportedGraph(network, weights, node_keys, columns)


def _assignment_columns(
    links: list[Link], edge_links: Array, length_m: Array
) -> LinkColumns | None:
    """The numbers that `Router.assign` reads, if any link has a capacity."""
    if not any("capacity" in data for *_, data in links):
        return None
    columns = {name: _attribute_values(links, name) for name in _ASSIGNMENT_ATTRIBUTES}
    columns = {name: values for name, values in columns.items() if not np.isnan(values).all()}
    if not columns:
        return None
    values = np.column_stack(list(columns.values()))[_links_by_direction(edge_links)]
    return LinkColumns(list(columns), values, length_m)


def _by_directed_edge(link_values: Array, edge_links: Array) -> Array:
    """A length or a duration for each directed edge."""
    return round_for_exact_sums(link_values[_links_by_direction(edge_links)])


def _links_by_direction(edge_links: Array) -> Array:
    """The link of each directed edge. A direction without one has that of the other."""
    return np.where(edge_links == NO_LINK, edge_links[:, :1], edge_links).ravel()


def _attribute_values(links: list[Link], key: str) -> Array:
    """An attribute of every link, with NaN where it is missing or not a number."""

    def number(value: Any) -> float:
        try:
            return float(value)
        except (TypeError, ValueError, OverflowError):
            return math.nan

    return np.array([number(data.get(key, math.nan)) for *_, data in links], float)


def _fill_in_times_from_speeds(links: list[Link], costs: Array, durations_s: Array) -> None:
    """Give each link that has a speed, but no travel time, its duration as its cost."""
    for link in np.flatnonzero(np.isnan(costs)).tolist():
        u, v, data = links[link]
        if "speed_kph" not in data or isinstance(data.get("travel_time"), str):
            continue
        if not _attribute_values([links[link]], "speed_kph")[0] > 0:
            raise InputError(
                f"The edge from {quoted(u)} to {quoted(v)} has speed_kph = "
                f"{quoted(data['speed_kph'])}, and no travel_time.",
                "Give it a speed above 0, or choose another weight, such as 'length'.",
            )
        costs[link] = durations_s[link]


def _check_costs(links: list[Link], weight: str, costs: Array) -> None:
    """Refuse a `weight` that no link has, and any cost that is negative or NaN."""
    if links and np.isnan(costs).all() and not any(weight in data for *_, data in links):
        numeric_attributes = {
            str(key) for *_, data in links for key, value in data.items() if isinstance(value, Real)
        }
        advice = "Choose"
        if weight == "travel_time":
            advice = "Add it with osmnx.add_edge_travel_times, or choose"
        choices = ", ".join(sorted(numeric_attributes)) or "None, which counts edges"
        raise InputError(f"No edge has the weight {quoted(weight)}.", f"{advice} from: {choices}.")
    bad_links = np.flatnonzero(np.isnan(costs) | (costs < 0))
    if len(bad_links):
        u, v, data = links[bad_links[0]]
        fault = f"{weight} = {quoted(data[weight])}" if weight in data else f"no {weight}"
        raise InputError(
            f"The edge from {quoted(u)} to {quoted(v)} has {fault}.",
            "A weight must be a number that is neither negative nor NaN. "
            f"Edges at fault: {len(bad_links)}.",
        )


def _durations_s(links: list[Link], lengths_m: Array, profile: Profile) -> Array:
    """Each link's duration, from `travel_time`, else `speed_kph`, else its OSM tags, else NaN."""

    @functools.cache
    def kph_by_tags(tags: tuple[tuple[str, str], ...]) -> float:
        if "highway" not in dict(tags):
            return math.nan
        forward_kph = way_rules.process_way(profile, dict(tags)).speeds_kph[0]
        return forward_kph or min(_UNKNOWN_ROAD_KPH, max(profile.speeds_kph.values()))

    if not profile.has_motor:  # the graph's own times and speeds are a car's
        return np.divide(3.6 * lengths_m, [kph_by_tags(rule_tags(data)) for *_, data in links])
    durations_s = _attribute_values(links, "travel_time")
    untimed = np.flatnonzero(np.isnan(durations_s))
    untimed_links = [links[link] for link in untimed]
    stated_kph = _attribute_values(untimed_links, "speed_kph")
    tagged_kph = [kph_by_tags(rule_tags(data)) for *_, data in untimed_links]
    durations_s[untimed] = (
        3.6 * lengths_m[untimed] / np.where(stated_kph > 0, stated_kph, tagged_kph)
    )
    return durations_s
