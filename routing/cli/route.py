"""routing route"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from routing.approach import Approach
from routing.cli.options import (
    BeamWidth,
    BoundWeight,
    Json,
    MapFile,
    NetworkOptions,
    RoadChangeOptions,
    Tiles,
    with_option_groups,
)
from routing.cli.output import (
    format_distance,
    format_duration,
    format_waypoint,
    print_json,
    print_lines,
)
from routing.cli.output_files import check_outputs
from routing.errors import InputError
from routing.io.gis_files import feature_driver
from routing.support.progress import notice

if TYPE_CHECKING:
    from routing.services.route.result import Route


@with_option_groups
def route(
    origin: Annotated[str, Argument(metavar="FROM", help="An address, lat,lon, or node:ID.")],
    target: Annotated[str, Argument(metavar="TO", help="Likewise.")],
    data: NetworkOptions,
    changes: RoadChangeOptions,
    via: Annotated[
        list[str] | None, Option(metavar="PLACE", help="A point to pass. Repeatable.")
    ] = None,
    turn_at_via: Annotated[
        bool, Option("--turn-at-via", help="Let a vehicle turn back at a via point.")
    ] = False,
    heading: Annotated[
        float | None, Option(metavar="DEGREES", help="Set off this way: 0 is north, 90 east.")
    ] = None,
    final_heading: Annotated[
        float | None, Option(metavar="DEGREES", help="Arrive going this way.")
    ] = None,
    side: Annotated[
        Literal["kerb", "opposite"] | None,
        Option(help="Reach the via points and TO with them on this side."),
    ] = None,
    algorithm: Annotated[
        str,
        Option(
            metavar="NAME",
            help="Exact: auto, dijkstra, bidirectional, astar, alt, astar-ch, ch, cch, hub. "
            "For study: bfs, dfs, greedy, weighted, beam.",
        ),
    ] = "auto",
    alternatives: Annotated[
        int, Option(metavar="N", min=0, max=7, help="Also find up to N other routes.")
    ] = 0,
    bound_weight: BoundWeight = None,
    beam_width: BeamWidth = None,
    both_ways: Annotated[
        bool | None,
        Option(
            "--both-ways/--no-both-ways",
            help="For dijkstra, astar and alt: search from TO as well. Default: only alt does.",
        ),
    ] = None,
    map_file: MapFile = None,
    tiles: Tiles = False,
    output: Annotated[
        Path | None, Option(metavar="FILE", help="Write the route as .geojson, .gpx or .gpkg.")
    ] = None,
    json: Json = False,
) -> None:
    """Find a route, and print directions."""
    check_outputs(data, changes, [map_file, output])
    if output:
        feature_driver(output)
    start, end = Approach(origin, heading), Approach(target, final_heading, side=side)
    if alternatives and (via or algorithm != "auto" or both_ways is not None):
        raise InputError("--alternatives goes with neither --via nor --algorithm or its settings.")
    router = data.load()

    from routing.services.alternatives.result import Alternatives

    if alternatives:
        routes = router.alternatives(start, end, 1 + alternatives, **changes.keywords())
        if len(routes) == 1:
            notice("No other route is both different enough and nearly as good.")
    else:
        best = router.route(
            start,
            end,
            algorithm,
            via=[Approach(point, side=side) for point in via or ()],
            turn_at_via=turn_at_via,
            trace=map_file is not None,
            bound_weight=bound_weight,
            beam_width=beam_width,
            both_ways=both_ways,
            **changes.keywords(),
        )
        routes = Alternatives([best])
    for message in routes[0].notices:
        notice(message)
    if output:
        routes.save(output)
        notice(f"Wrote {output}.")
    if map_file:
        routes.map(tiles=tiles).save(map_file)
        notice(f"Wrote {map_file}.")
    if json:
        others = {"alternatives": [other.to_dict() for other in routes[1:]]} if alternatives else {}
        print_json(routes[0].to_dict() | others)
        return
    print_lines(*_summary(routes[0]), "", *_directions(routes[0]))
    for title, other in list(routes.by_title.items())[1:]:
        print_lines(
            "",
            f"{title}: {format_distance(other.distance_m)}, {format_duration(other.duration_s)}",
            *_directions(other),
        )


def _summary(route: "Route") -> list[str]:
    roles = ["From", *["Via"] * (len(route.waypoints) - 2), "To"]
    stops = zip(roles, route.waypoints, strict=True)
    rows = [(role, format_waypoint(point)) for role, point in stops]
    slope_remark = ", on level ground (see --elevation)" if _is_walk_without_heights(route) else ""
    rows += [
        ("Distance", format_distance(route.distance_m)),
        ("Time", format_duration(route.duration_s) + slope_remark),
    ]
    if route.weights and not route.weights.unit:
        rows.append(("Cost", f"{round(route.cost, 6):,.15g} ({route.metric})"))
    if route.ascent_m is not None:
        rows.append(("Climb", f"{route.ascent_m:,.0f} m up, {route.descent_m:,.0f} m down"))
    stats = route.stats
    search = (
        f"{route.algorithm}: {stats.settled:,} states settled, {stats.relaxed:,} arcs relaxed, "
        f"at most {stats.peak_open:,} open, {stats.time_s * 1000:.2f} ms"
    )
    if not route.optimal:
        search += "; not guaranteed to be the best route"
    return [f"{title:10}{text}" for title, text in [*rows, ("Search", search)]]


def _is_walk_without_heights(route: "Route") -> bool:
    """Slopes matter more to a cyclist, whose route has a notice about them."""
    about = route.network.about
    return route.heights_m is None and about.is_on_foot and about.is_from_osm


def _directions(route: "Route") -> list[str]:
    if not route.network.about.has_coordinates:
        return [f"Nodes: {', '.join(map(str, route.nodes))}"]
    width = min(60, max(len(step.instruction) for step in route.steps))
    lines = []
    for number, step in enumerate(route.steps, 1):
        line = f"{number:3}. {step.instruction:{width}}"
        if step.action != "arrive":
            line += f"{format_distance(step.distance_m):>10}{format_duration(step.duration_s):>13}"
        lines.append(line)
    return lines
