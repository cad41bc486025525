"""A NetworkX graph, from OSMnx or anywhere else, as a network. Its nodes are plain junctions."""

import functools
import math
from collections.abc import Hashable
from numbers import Integral, Real
from pathlib import Path
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from routing.errors import InputError, quoted
from routing.importers.networkx_geometry import edge_points_e7, node_positions, twins
from routing.network.model import IMPORTED, Controls, Network, summable
from routing.network.shapes import build_shapes
from routing.network.topology.assemble import about, with_turns
from routing.network.topology.attributes import as_text, rule_tags, way_ids, ways_of_attributes
from routing.network.topology.roads import Roads, make_edges, make_junctions, plain_directions
from routing.network.weights import Weights, weigh
from routing.profiles import way_rules
from routing.profiles.profile import CAR, Profile
from routing.support.arrays import Array
from routing.support.sphere import hilbert_order

_USUAL_WEIGHTS = ("travel_time", "length", "weight")
_UNKNOWN_ROAD_KPH = 20


class Imported(NamedTuple):
    network: Network
    weights: Weights
    node_keys: dict[int, Hashable] | None
    """If the nodes are not all integers: the node that each junction id stands for."""


def network_from_graphml(path: Path, profile: Profile, metric: str) -> Imported:
    import osmnx

    try:
        try:
            graph = osmnx.load_graphml(path)
        except Exception:  # its ids or attributes are not OSMnx's
            graph = nx.read_graphml(path)
    except Exception as error:  # these readers raise whatever their input trips over
        raise InputError(f"Cannot read {path} as GraphML: {error}. Export it again.") from None
    weight = "length" if metric == "distance" else "travel_time"
    return _import(graph, weight, profile, metric)


def network_from_graph(graph: Any, weight: str | None) -> Imported:
    if not isinstance(graph, nx.Graph):
        raise InputError(f"{quoted(graph)} is not a NetworkX graph.")
    if not isinstance(weight, str | None):
        raise InputError(f"The weight {quoted(weight)} is not the name of an edge attribute.")
    if weight is None:
        keys = {key for *_, data in graph.edges(data=True) for key in data}
        weight = next((name for name in _USUAL_WEIGHTS if name in keys), None)
    return _import(graph, weight, CAR, None)


def _import(graph: Any, weight: str | None, profile: Profile, metric: str | None) -> Imported:
    """With a `metric`, lengths and durations that edges lack are worked out."""
    keys = list(graph)
    if not keys:
        raise InputError("The graph has no nodes.")
    is_numbered = all(isinstance(key, Integral) and abs(int(key)) < 2**63 for key in keys)
    ids = np.array(keys, np.int64) if is_numbered else np.arange(len(keys))
    points_e7, plane = node_positions(graph)
    has_coordinates = points_e7 is not None
    if points_e7 is None:
        points_e7 = np.zeros((len(keys), 2), np.int32)
    order = hilbert_order(points_e7 if plane is None else plane[:, :2])
    junction = {keys[index]: rank for rank, index in enumerate(order.tolist())}

    links = sorted(graph.edges(data=True), key=lambda link: junction[link[0]])
    ends = np.array([(junction[u], junction[v]) for u, v, _ in links], np.int64).reshape(-1, 2)
    first_point, points = edge_points_e7(graph, links, points_e7[order][ends], has_coordinates)
    # Two opposite links along one line become one edge, so that a point on it can go both ways.
    labels = [(as_text(data.get("name")), *sorted(way_ids(data))) for *_, data in links]
    if graph.is_directed():
        sides = twins(ends, first_point, points, labels)
    else:
        sides = np.repeat(np.arange(len(links)), 2).reshape(-1, 2)

    all_shapes, drawn_m = build_shapes(first_point, points)
    lengths_m = _numbers(links, "length")
    if has_coordinates:
        lengths_m = np.where(np.isnan(lengths_m), drawn_m, lengths_m)
    durations_s = _durations_s(links, lengths_m, profile)
    if weight is None:
        values = np.ones(len(links))
    else:
        worked_out = {"time": durations_s, "distance": lengths_m}.get(metric or "")
        values = _checked(
            links, weight, _numbers(links, weight) if worked_out is None else worked_out
        )
    costs = np.append(values, np.inf)[sides.ravel()]  # the last is for a missing twin

    main = sides[:, 0]
    ways, way_flags = ways_of_attributes([links[index][2] for index in main], profile)
    edges = make_edges(
        ends[main],
        np.arange(len(main)),
        ways,
        way_flags,
        **plain_directions(np.isfinite(costs)),
        length_m=_both_ways(lengths_m, sides),
        duration_s=_both_ways(durations_s, sides),
    )
    junctions = make_junctions(ids[order], points_e7[order], () if is_numbered else keys)
    roads = Roads(junctions, ways, edges, all_shapes.take(main))
    facts = about(
        profile, is_from_osm=False, has_coordinates=has_coordinates, skipped={}, timed_rules=[]
    )
    if metric is None:
        facts = facts._replace(profile=IMPORTED, settings=None)
    positions = None if plane is None else plane[order]
    network = with_turns(roads, facts, Controls.none(len(keys)), None, positions)
    weights = weigh(network, metric or weight or "edges", costs)
    return Imported(network, weights, None if is_numbered else dict(enumerate(keys)))


def _both_ways(values: Array, sides: Array) -> Array:
    return summable(values[np.where(sides < 0, sides[:, :1], sides).ravel()])


def _numbers(links: list[Any], key: str) -> Array:
    """An attribute of every link, with NaN where it is missing or not a number."""

    def number(value: Any) -> float:
        try:
            return float(value)
        except (TypeError, ValueError, OverflowError):
            return math.nan

    return np.array([number(data.get(key, math.nan)) for *_, data in links], float)


def _checked(links: list[Any], weight: str, values: Array) -> Array:
    if links and np.isnan(values).all() and not any(weight in data for *_, data in links):
        known = sorted(
            {str(k) for *_, data in links for k, v in data.items() if isinstance(v, Real)}
        )
        advice = "Choose"
        if weight == "travel_time":
            advice = "Add it with osmnx.add_edge_travel_times, or choose"
        raise InputError(
            f"No edge has the weight {quoted(weight)}. {advice} from: "
            f"{', '.join(known) or 'None, which counts edges'}."
        )
    if len(bad := np.flatnonzero(~(values >= 0))):
        u, v, data = links[bad[0]]
        found = f"{weight} = {quoted(data[weight])}" if weight in data else f"no {weight}"
        raise InputError(
            f"The edge from {quoted(u)} to {quoted(v)} has {found}. A weight must be a number "
            f"that is neither negative nor NaN. Edges at fault: {len(bad)}."
        )
    return values


def _durations_s(links: list[Any], lengths_m: Array, profile: Profile) -> Array:
    """From `travel_time`, else `speed_kph`, else OSM tags. NaN where none of these says."""

    @functools.cache
    def tagged_kph(tags: tuple[tuple[str, str], ...]) -> float:
        rule = way_rules.judge_way(profile, dict(tags))
        slowest_kph = min(_UNKNOWN_ROAD_KPH, max(profile.speeds_kph.values()))
        return (rule.speeds_kph[0] or slowest_kph) if "highway" in dict(tags) else math.nan

    if not profile.has_motor:  # the graph's own times are a car's
        return np.divide(3.6 * lengths_m, [tagged_kph(rule_tags(data)) for *_, data in links])
    durations_s = _numbers(links, "travel_time")
    unknown = np.flatnonzero(np.isnan(durations_s))
    rest = [links[index] for index in unknown]
    given_kph = _numbers(rest, "speed_kph")
    speeds_kph = np.where(
        given_kph > 0, given_kph, [tagged_kph(rule_tags(data)) for *_, data in rest]
    )
    durations_s[unknown] = 3.6 * lengths_m[unknown] / speeds_kph
    return durations_s
