"""The figures of a solution: by edge, by pair, and in all."""

import numpy as np
import pandas as pd

from routing.network.sections import ends_after, shares_between
from routing.network.weights import Weights
from routing.services.assignment.delays import Traffic
from routing.services.assignment.equilibrium import Equilibrium
from routing.services.assignment.parameters import EdgeParameters
from routing.services.assignment.paths import PathSets
from routing.services.assignment.warm_start import UsedPaths
from routing.services.export.edges import speeds_kph
from routing.services.flows.demand import TripDemand
from routing.support.arrays import Array


def congested_edges(
    edges: pd.DataFrame, parameters: EdgeParameters, traffic: Traffic, metric: str
) -> pd.DataFrame:
    """A copy of `Router.edges` with the congested figures."""
    flow, cost = traffic.flow[parameters.edges], traffic.cost[parameters.edges]
    capacity, free_flow_time = parameters.capacity, parameters.free_flow_time
    # Constant delays, as with a power of 0, are part of a curve's free cost but not of this one.
    delay = np.maximum(cost - parameters.free_cost, 0)
    slowing = 1 + np.divide(delay, free_flow_time, np.zeros(len(flow)), where=free_flow_time > 0)
    free_flow_s = edges["duration_s"].to_numpy()
    added = {
        "flow": flow,
        "capacity": capacity,
        "capacity_source": pd.array(parameters.capacity_source, "str"),
        "saturation": np.divide(flow, capacity, np.full(len(flow), np.nan), where=capacity > 0),
        "free_flow_s": free_flow_s,
    }
    if metric == "free_flow_time":  # A TNTP file may not say what its unit is in seconds.
        added["congested_time"] = free_flow_time + delay
    other_columns = {
        name: cells.array for name, cells in edges.items() if str(name).casefold() not in added
    }
    geometry = {"geometry": other_columns.pop("geometry")}
    congested = {
        "duration_s": free_flow_s * slowing,
        "speed_kph": speeds_kph(edges["length_m"].to_numpy(), free_flow_s * slowing),
        "cost": cost,
    }
    return pd.DataFrame(other_columns | congested | added | geometry, edges.index, copy=True)


def totals_of(
    table: pd.DataFrame, parameters: EdgeParameters, equilibrium: Equilibrium, weights: Weights
) -> dict[str, float]:
    """`Assignment.totals`. `table` is what `congested_edges` gives."""
    traffic, edges = equilibrium.traffic, parameters.edges
    skipped, fixed_cost, routed = _path_sums(equilibrium, weights.sections)
    flow, curves, cost = traffic.flow[edges], traffic.curves[edges], traffic.cost[edges]
    by_cost, by_length, by_time = flow - skipped[:, edges]
    is_used = flow > 0

    def total(column: str, travelled: Array = by_time) -> float:
        return float(travelled[is_used] @ table[column].to_numpy()[is_used])

    # This is the mean of an edge's cost over all flows from 0 up to its own.
    mean_cost = curves["free_cost"] + (cost - curves["free_cost"]) / (curves["power"] + 1)
    fixed_s = fixed_cost if weights.unit == "s" else 0.0
    return {
        "demand": routed,
        "vehicle_hours": (total("duration_s") + fixed_s) / 3600,
        "delay_hours": (total("duration_s") - total("free_flow_s")) / 3600,
        "vehicle_km": total("length_m", by_length) / 1000,
        "cost": total("cost", by_cost) + fixed_cost,
        "objective": float(by_cost @ mean_cost) + fixed_cost,
    }


def trip_figures(
    used: UsedPaths, by_edge: Array, unit: str, sections: Array
) -> tuple[TripDemand, Array]:
    """`RoutedDemand.trips`, as means over each pair's paths. `by_edge` has the same three rows."""
    fixed_shares = 1, 0, unit == "s"  # Turns and connectors count as they do in `totals_of`.
    figures = [np.zeros((3, 0))]
    for trips, sets in used.blocks:
        paths, block = sets.paths, np.full((3, len(trips.amounts)), np.nan)
        has_route = np.diff(sets.first_path) > 0
        skipped = _skipped_shares(sets, sections)
        for means, values, shares, fixed_share in zip(
            block, by_edge, skipped, fixed_shares, strict=True
        ):
            by_path = _along_paths(sets, values, shares) + fixed_share * paths["fixed_cost"]
            sums = np.bincount(paths["pair"], paths["flow"] * by_path, len(means))
            means[has_route] = (sums / trips.amounts)[has_route]
        figures.append(block)
    return TripDemand.joined(trips for trips, _ in used.blocks), np.hstack(figures)


def _along_paths(sets: PathSets, values: Array, skipped: Array) -> Array:
    """For each path, the sum of these values by directed edge, less the shares that it skips."""
    paths, sums = sets.paths, np.zeros(len(sets.paths))
    has_edges = paths["stop"] > paths["start"]
    paths, on_paths = paths[has_edges], np.append(values[sets.edges], 0)
    first, last = paths["start"], paths["stop"] - 1
    whole = np.add.reduceat(on_paths, np.column_stack([first, last + 1]).ravel())[::2]
    sums[has_edges] = whole - (skipped[:, has_edges] * on_paths[[first, last]]).sum(axis=0)
    return sums


def _skipped_shares(sets: PathSets, sections: Array) -> Array:
    """For cost, length and duration: the share that each path skips of its first and last edge."""
    paths = sets.paths
    costs = np.array([paths["skipped_first"], paths["skipped_last"]])
    shares = np.array([costs] * 3)
    if len(sections):
        is_last, rows = np.nonzero(costs)
        edges = sets.edges[np.where(is_last, paths["stop"][rows] - 1, paths["start"][rows])]
        zeros, ones = np.zeros(len(rows)), np.ones(len(rows))
        cost_before = np.where(is_last, 1 - costs[is_last, rows], costs[is_last, rows])
        length_before = ends_after(sections, "cost", edges, zeros, ones, cost_before)
        time_before = shares_between(sections, "duration", edges, zeros, length_before)
        before = np.array([length_before, time_before])
        shares[1:, is_last, rows] = np.where(is_last, 1 - before, before)
    return shares


def _path_sums(equilibrium: Equilibrium, sections: Array) -> tuple[Array, float, float]:
    """The flow that each directed edge counts but that skips it, all fixed costs, and all flow.

    The first has the rows of `_skipped_shares`.
    """
    skipped, fixed_cost, flow = np.zeros((3, len(equilibrium.traffic.flow))), 0.0, 0.0
    for sets in equilibrium.path_sets:
        paths = sets.paths
        fixed_cost += float((paths["flow"] * paths["fixed_cost"]).sum())
        flow += float(paths["flow"].sum())
        places = np.array([paths["start"], paths["stop"] - 1])
        for flows, shares in zip(skipped, _skipped_shares(sets, sections), strict=True):
            ends, rows = np.nonzero(shares)
            np.add.at(
                flows, sets.edges[places[ends, rows]], shares[ends, rows] * paths["flow"][rows]
            )
    return skipped, fixed_cost, flow
