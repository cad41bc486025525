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
    format_waypoint,
    print_json,
    print_lines,
    show_notices,
    written_notice,
)
from routing.cli.output_files import check_outputs
from routing.cli.wording_options import WordingOptions
from routing.errors import InputError
from routing.io.gis.suffixes import feature_driver
from routing.languages import Wording
from routing.support.columns import display_width, left_aligned
from routing.support.progress import notice
from routing.support.time_text import nearest_second

if TYPE_CHECKING:
    from routing.services.route.result import Route


@with_option_groups
def route(
    origin: Annotated[str, Argument(metavar="FROM", help="An address, lat,lon, or node:ID.")],
    target: Annotated[str, Argument(metavar="TO", help="An address, lat,lon, or node:ID.")],
    data: NetworkOptions,
    changes: RoadChangeOptions,
    reader: WordingOptions,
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
    router, wording = data.load(), reader.wording()

    from routing.services.alternatives.result import Alternatives, titled_routes

    if alternatives:
        routes = router.alternatives(start, end, 1 + alternatives, **changes.keywords())
        if len(routes) == 1:
            notice(wording.text("No other route is both different enough and nearly as good."))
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
    show_notices(routes[0].notices, wording)
    if output:
        routes.save(output, **reader.keywords())
        notice(written_notice(output, wording))
    if map_file:
        routes.map(tiles=tiles, **reader.keywords()).save(map_file)
        notice(written_notice(map_file, wording))
    if json:
        first, *others = (each.to_dict(**reader.keywords()) for each in routes)
        print_json(first | {"alternatives": others} if alternatives else first)
        return
    print_lines(*_summary(routes[0], wording), "", *_directions(routes[0], wording))
    for title, other in list(titled_routes(routes, wording).items())[1:]:
        figures = f"{wording.distance(other.distance_m)}, {wording.duration(other.duration_s)}"
        print_lines("", f"{title}: {figures}", *_directions(other, wording))


def _summary(route: "Route", wording: Wording) -> list[str]:
    vias = [wording.text("Via")] * (len(route.waypoints) - 2)
    roles = [wording.text("From"), *vias, wording.text("To")]
    stops = zip(roles, route.waypoints, strict=True)
    rows = [(role, format_waypoint(point, wording)) for role, point in stops]
    duration = wording.duration(route.duration_s)
    if route.circumstances.is_level_walk:
        duration = wording.text("{duration}, on level ground (see --elevation)", duration=duration)
    rows += [
        (wording.text("Distance"), wording.distance(route.distance_m)),
        (wording.text("Time"), duration),
    ]
    if route.departure and route.arrival:
        departure, arrival = (
            moment.isoformat(" ", "seconds")
            for moment in (route.departure, nearest_second(route.arrival))
        )
        rows.append(("", f"{departure} – {arrival}"))
    if route.weights and not route.weights.unit:
        rows.append((wording.text("Cost"), f"{round(route.cost, 6):,.15g} ({route.metric})"))
    if route.ascent_m is not None and route.descent_m is not None:
        ascent, descent = wording.height(route.ascent_m), wording.height(route.descent_m)
        climb = wording.text("{ascent} up, {descent} down", ascent=ascent, descent=descent)
        rows.append((wording.text("Climb"), climb))
    rows.append((wording.text("Search"), _search_summary(route, wording)))
    width = 2 + max(display_width(title) for title, _ in rows)
    return [left_aligned(title, width) + text for title, text in rows]


def _search_summary(route: "Route", wording: Wording) -> str:
    stats = route.stats
    if route.algorithm == "hub":
        work = wording.text("{hubs} hubs read", hubs=wording.number(stats.settled))
    else:
        work = wording.text(
            "{states} states settled, {arcs} arcs relaxed, at most {open} open",
            states=wording.number(stats.settled),
            arcs=wording.number(stats.relaxed),
            open=wording.number(stats.peak_open),
        )
    search = f"{route.algorithm}: {work}, {wording.number(stats.time_s * 1000, 2)} ms"
    if route.optimal:
        return search
    return wording.text("{search}; not guaranteed to be the best route", search=search)


def _directions(route: "Route", wording: Wording) -> list[str]:
    if not route.network.about.has_coordinates:
        return [wording.text("Nodes: {nodes}", nodes=", ".join(map(str, route.nodes)))]
    return route.directions(wording.language, wording.units).lines()
