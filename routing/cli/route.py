"""routing route"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from routing.approach import Approach
from routing.cli.files import check_outputs
from routing.cli.options import (
    BeamWidth,
    BoundWeight,
    Data,
    Json,
    MapFile,
    RoadChanges,
    Tiles,
    with_option_groups,
)
from routing.cli.output import distance, duration, say, say_json, waypoint
from routing.errors import InputError
from routing.io.gis_files import feature_driver
from routing.profiles.profile import Profile
from routing.support.progress import notice

if TYPE_CHECKING:
    from routing.services.route.result import Route


@with_option_groups
def route(
    origin: Annotated[str, Argument(metavar="FROM", help="An address, or lat,lon.")],
    target: Annotated[str, Argument(metavar="TO", help="An address, or lat,lon.")],
    data: Data,
    changes: RoadChanges,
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
            help="Exact: auto, dijkstra, bidirectional, astar, alt, ch, cch. "
            "For study: bfs, dfs, greedy, weighted, beam.",
        ),
    ] = "auto",
    alternatives: Annotated[
        int, Option(metavar="N", min=0, max=7, help="Also find up to N other routes.")
    ] = 0,
    bound_weight: BoundWeight = None,
    beam_width: BeamWidth = None,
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
    if alternatives and (via or algorithm != "auto"):
        raise InputError("--alternatives goes with neither --via nor --algorithm.")
    router = data.load()
    if alternatives:
        routes = router.alternatives(start, end, 1 + alternatives, **changes.keywords())
        if len(routes) == 1:
            notice("No other route is both different enough and nearly as good.")
    else:
        found = router.route(
            start,
            end,
            algorithm,
            via=[Approach(point, side=side) for point in via or ()],
            turn_at_via=turn_at_via,
            trace=map_file is not None,
            bound_weight=bound_weight,
            beam_width=beam_width,
            **changes.keywords(),
        )
        routes = [found]
    for message in routes[0].notices:
        notice(message)
    titled = {
        f"Alternative {number}" if number else "Best": own for number, own in enumerate(routes)
    }
    _write(titled, output, map_file, tiles)
    if json:
        others = {"alternatives": [own.to_dict() for own in routes[1:]]} if alternatives else {}
        say_json(routes[0].to_dict() | others)
        return
    say(*_summary(routes[0]), "", *_directions(routes[0]))
    for title, own in list(titled.items())[1:]:
        say(
            "",
            f"{title}: {distance(own.distance_m)}, {duration(own.duration_s)}",
            *_directions(own),
        )


def _write(
    titled: dict[str, "Route"], output: Path | None, map_file: Path | None, tiles: bool
) -> None:
    from routing.services.route.result import save_routes

    if output:
        save_routes(list(titled.values()), output)
        notice(f"Wrote {output}.")
    if map_file:
        from routing.maps import comparison_map

        if len(titled) > 1:
            page = comparison_map(titled, tiles=tiles)
        else:
            page = titled["Best"].map(tiles=tiles)
        page.save(map_file)
        notice(f"Wrote {map_file}.")


def _summary(found: "Route") -> list[str]:
    roles = ["From", *["Via"] * (len(found.waypoints) - 2), "To"]
    stops = zip(roles, found.waypoints, strict=True)
    rows = [(role, waypoint(point)) for role, point in stops]
    ground = ", on level ground (see --elevation)" if _is_level(found) else ""
    rows += [
        ("Distance", distance(found.distance_m)),
        ("Time", duration(found.duration_s) + ground),
    ]
    if found.ascent_m is not None:
        rows.append(("Climb", f"{found.ascent_m:,.0f} m up, {found.descent_m:,.0f} m down"))
    stats = found.stats
    search = (
        f"{found.algorithm}: {stats.settled:,} states settled, {stats.relaxed:,} arcs relaxed, "
        f"at most {stats.peak_open:,} open, {stats.time_s * 1000:.2f} ms"
    )
    if not found.optimal:
        search += "; not guaranteed to be the best route"
    return [f"{title:10}{text}" for title, text in [*rows, ("Search", search)]]


def _is_level(found: "Route") -> bool:
    """Whether slopes would matter to its time, and are not known."""
    about = found.network.about
    if about.settings:
        has_motor = Profile(**about.settings).has_motor
    else:
        has_motor = about.profile not in ("bike", "foot")
    return found.heights_m is None and not has_motor


def _directions(found: "Route") -> list[str]:
    width = min(60, max(len(step.instruction) for step in found.steps))
    lines = []
    for number, step in enumerate(found.steps, 1):
        line = f"{number:3}. {step.instruction:{width}}"
        if step.action != "arrive":
            line += f"{distance(step.distance_m):>10}{duration(step.duration_s):>13}"
        lines.append(line)
    return lines
