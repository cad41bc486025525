"""`Router.with_changes`: a scenario with a user's speeds, costs, closures and new roads."""

from typing import Any

from routing.engine.context import QueryContext
from routing.engine.scenario import Scenario
from routing.engine.timeline import Timeline
from routing.io.tables.road_files import (
    factors_if_path,
    links_if_path,
    shapes_if_path,
    values_if_path,
)
from routing.network.changes.columns import normalized_column_name
from routing.network.changes.edge_values import COST, SPEED, SPEED_LIMIT
from routing.network.changes.reweighing import EdgeOverrides
from routing.network.changes.speeds_and_costs import with_speeds_and_costs
from routing.network.changes.summary import Change, NoticeRecorder


def with_changed_roads(
    context: QueryContext,
    speed_kph: Any,
    limit_kph: Any,
    cost: Any,
    slow: Any,
    close: Any,
    avoid: Any,
    add: Any,
) -> Scenario:
    """The context's scenario with the changes that `Router.with_changes` was given."""
    speed_kph, cost = values_if_path(speed_kph, SPEED), values_if_path(cost, COST)
    close, avoid, links = shapes_if_path(close), shapes_if_path(avoid), links_if_path(add)
    limit_kph = values_if_path(limit_kph, SPEED_LIMIT)
    scenario = _reweighed(context.scenario, speed_kph, limit_kph, cost, slow, close, avoid)
    return scenario if links is None else _extended(context._replace(scenario=scenario), links)


def _reweighed(
    old: Scenario, speed_kph: Any, limit_kph: Any, cost: Any, slow: Any, close: Any, avoid: Any
) -> Scenario:
    edge_index, weights, hours = old.engine.edge_index, old.weights, old.timeline.speeds
    with NoticeRecorder() as notices:
        if speed_kph is not None or slow is not None:
            from routing.network.changes.hourly import split_off_hours

            weights, hours, speed_kph, slow = split_off_hours(
                edge_index, weights, hours, speed_kph, factors_if_path(slow)
            )
        if limit_kph is not None:
            from routing.network.changes.speed_limits import with_speed_limits

            if speed_kph is not None:
                weights = with_speeds_and_costs(edge_index, weights, speed_kph, None)
            weights, hours = with_speed_limits(edge_index, weights, hours, limit_kph)
            if cost is not None:
                weights = with_speeds_and_costs(edge_index, weights, None, cost)
        elif speed_kph is not None or cost is not None:
            weights = with_speeds_and_costs(edge_index, weights, speed_kph, cost)
        overrides = EdgeOverrides.read(edge_index, old.weights, avoid, close, slow)

    speeds = limit_kph if speed_kph is None else speed_kph
    values_by_kind = {"speeds": speeds, "hours": hours, "costs": cost}
    changes = [Change(kind) for kind, values in values_by_kind.items() if values is not None]
    if overrides:
        weights = overrides.applied_to(weights)
        changes += overrides.changes(edge_index)
    scenario = old.with_weights(weights, hours, old.changes.followed_by(changes, notices))
    scenario.has_user_costs |= cost is not None
    return scenario


def _extended(context: QueryContext, links: Any) -> Scenario:
    from routing.network.changes.additions import with_links
    from routing.snapping.snapped_points import snap_in_place

    old, hours = context.scenario, context.scenario.timeline.speeds
    with NoticeRecorder() as notices:
        network, weights, old_items = with_links(
            old.network, old.weights, links, lambda requests: snap_in_place(context, requests)
        )
    engine = old.engine.with_network(network)
    hours = hours and hours.cut_like(old.weights.sections).for_items(old_items, weights.sections)
    scenario = Scenario(
        engine,
        weights,
        timeline=Timeline(engine, hours),
        changes=old.changes.followed_by([Change("add")], notices),
    )
    columns = set(map(normalized_column_name, getattr(links, "columns", ())))
    scenario.has_user_costs = old.has_user_costs or not columns.isdisjoint(COST.columns)
    scenario.wants_hierarchy = old.wants_hierarchy
    return scenario
