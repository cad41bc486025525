"""What the files of --speeds, --costs and --add mean for each profile that the server has.

Speeds and costs are for the profile that the server was started with. Trucks drive in the traffic
of cars, so they take a car's too. A new link is for every profile that its tags admit.
"""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from routing.errors import InputError
from routing.network.changes.columns import normalized_column_name, unused_columns
from routing.network.changes.edge_values import COST, SPEED
from routing.network.changes.selection import describe_rows
from routing.profiles import road_flags
from routing.profiles.profile import CAR, PROFILES, TRUCK, Profile
from routing.profiles.tag_values import speed_limit_kph
from routing.profiles.way_rules import WayRule, process_way
from routing.router import Router
from routing.support.arrays import Array
from routing.support.sphere import DEGREE_M

_OPTION_BY_KEYWORD = {
    "speed_kph": "--speeds",
    "slow": "--slow-by-hour",
    "speed_limit_kph": "--speed-limits",
    "cost": "--costs",
    "add": "--add",
}
_TRUCK_LIMIT_KEYS = ["maxspeed:hgv", "maxspeed:hgv:forward", "maxspeed:hgv:backward"]
_MEETING_M = 1  # A link that ends this close to another is joined to it.
_SAME_ROAD_M = 10  # A road that is only so much further away is a lane or a pavement of the first.


class ChangeTable(NamedTuple):
    """What one of the user's files held."""

    path: Path
    keyword: str
    """The argument of `Router.with_changes` that takes it."""
    table: Any


class ChangedRouter(NamedTuple):
    router: Router
    notices: Sequence[str] = ()
    """What this router lacks of the user's changes. They go into replies, and so name no file."""


def with_tables(router: Router, tables: Sequence[ChangeTable], base: Router) -> ChangedRouter:
    """Make the changes that concern a router's profile.

    Args:
        router: A router without changes.
        tables: Speeds, then costs, then new links.
        base: The router that the server was started with, without changes.

    Raises:
        InputError: A table does not fit `base`. For any other router, that is only a notice.
    """
    profile, changed, notices = _profile_of(router), router, []
    for path, keyword, table in tables:
        usable, left_out = _part_for(profile, keyword, table, base.profile)
        notices += left_out
        if keyword == "add" and usable is not None and router is not base:
            usable, left_out = _without_stranded_links(usable, router, base)
            notices += left_out
        if keyword == "speed_kph" and usable is not None and profile.name != base.profile:
            usable = _only_slowing_by_hour(usable)
        if usable is None:
            continue
        try:
            changed = changed.with_changes(**{keyword: usable})
        except InputError as error:
            if router is base:
                raise InputError(f"{path}: {error.cause}", error.hint) from None
            option = _OPTION_BY_KEYWORD[keyword]
            notices.append(f"A file of {option} is not applied to {profile.name}. {error.cause}")
        if keyword == "speed_kph" and profile.name != base.profile:
            changed = _within_truck_limits(changed, router, profile)
    return ChangedRouter(changed, list(dict.fromkeys(notices)))


def _only_slowing_by_hour(speeds: Any) -> Any:
    """A car's speeds by the hour can only slow a truck. `_within_truck_limits` sees no hours."""
    from routing.network.changes.hourly import ONLY_SLOWS_KEY

    marked = speeds.copy(deep=False)
    marked.attrs = speeds.attrs | {ONLY_SLOWS_KEY: True}
    return marked


def notices_for(profile: str, tables: Sequence[ChangeTable], default: str) -> list[str]:
    """What a built-in profile will lack, as far as that can be told without its network."""
    parts = (_part_for(PROFILES[profile], keyword, table, default) for _, keyword, table in tables)
    return list(dict.fromkeys(text for _, left_out in parts for text in left_out))


def require_links_in_use(
    base: Router, other_profiles: Sequence[str], tables: Sequence[ChangeTable]
) -> None:
    """Refuse new links that neither the profile of `base` nor any of the others may use."""
    profiles = [_profile_of(base), *(PROFILES[name] for name in other_profiles)]
    for path, keyword, table in tables:
        if keyword != "add":
            continue
        is_open = np.any([_is_open(_link_rules(profile, table)) for profile in profiles], axis=0)
        if not is_open.all():
            raise InputError(
                f"{path}: The new links {describe_rows(table.index, ~is_open)} are closed to "
                f"{', '.join(profile.name for profile in profiles)} by their tags.",
                "Change those, or leave the links out.",
            )


def _profile_of(router: Router) -> Profile:
    """A network without settings, such as an imported graph, reads new links as a car does."""
    settings = router.network.about.settings
    return Profile.from_settings(settings) if settings else CAR.replace(name=router.profile)


def _link_rules(profile: Profile, links: Any) -> list[WayRule]:
    from routing.network.changes.link_tags import link_tags  # It imports pandas.

    # `with_changes` names the unused columns, which would otherwise be named for every profile.
    unused = unused_columns([column for _, column in links.items()], SPEED, COST)
    return [process_way(profile, tags) for tags in link_tags(links.drop(columns=unused))]


def _is_open(rules: list[WayRule]) -> Array:
    return np.array([any(rule.speeds_kph) for rule in rules], bool)


def _part_for(profile: Profile, keyword: str, table: Any, default: str) -> tuple[Any, list[str]]:
    """The part of a table that concerns a profile, or None, and notices about the rest."""
    if keyword == "speed_limit_kph":  # A signposted limit holds for every vehicle.
        return table, []
    takes_values = profile.name == default or (default, profile.name) == (CAR.name, TRUCK.name)
    not_applied = f"are for {default}, and are not applied to {profile.name}."
    if keyword != "add":
        values = f"The values of {_OPTION_BY_KEYWORD[keyword]}"
        return (table, []) if takes_values else (None, [f"{values} {not_applied}"])

    from routing.io.tables.edge_value_files import read_quantity  # It imports pandas.

    rules = _link_rules(profile, table)
    is_open, notices = _is_open(rules), []
    if not is_open.all():
        notices.append(
            f"The new links {describe_rows(table.index, ~is_open)} of --add are closed to "
            f"{profile.name} by their tags, and are left out for it."
        )
        if not is_open.any():
            return None, notices
    links = table.copy()
    for column in table.columns if profile.name != default else ():
        name = normalized_column_name(column)
        if name in SPEED.columns:
            limits_kph = np.array([_link_limit_kph(profile, rule, takes_values) for rule in rules])
            speeds = read_quantity(table[column], SPEED, f"--add, column {column}")
            links[column] = np.minimum(speeds, limits_kph / SPEED.columns[name])
        elif name in COST.columns and not takes_values:
            del links[column]
            notices.append(f"The costs of the new links of --add {not_applied}")
    return links[is_open], notices


def _link_limit_kph(profile: Profile, rule: WayRule, takes_values: bool) -> float:
    """The highest speed on a new link, for a profile other than the one that its speed is for."""
    if rule.flags & road_flags.FERRY:
        return math.inf
    return (profile.max_speed_kph or math.inf) if takes_values else max(rule.speeds_kph)


def _without_stranded_links(links: Any, router: Router, base: Router) -> tuple[Any, list[str]]:
    """The links that end on roads of a router, or None, and a notice about any others.

    A link is extended to the nearest road. If it ends on one that is closed to this router, that
    would invent a way round the ban.
    """
    import shapely

    shapes = (links.to_crs(4326) if links.crs else links).geometry.to_numpy()
    lines, link_of_line = shapely.get_parts(shapes, return_index=True)
    ends = np.concatenate([shapely.get_point(lines, 0), shapely.get_point(lines, -1)])
    line_of_end = np.tile(np.arange(len(lines)), 2)
    points = np.column_stack([shapely.get_y(ends), shapely.get_x(ends)])
    is_on_road = _gaps_m(router, points) < _gaps_m(base, points) + _SAME_ROAD_M
    end, line = shapely.STRtree(lines).query(ends, "dwithin", _MEETING_M / DEGREE_M)

    # Leaving a link out may strand those that ended on it.
    is_kept = np.ones(len(links), bool)
    while True:
        is_joined = is_on_road.copy()
        is_joined[end[(line != line_of_end[end]) & is_kept[link_of_line[line]]]] = True
        stranded = link_of_line[line_of_end[~is_joined]]
        if not is_kept[stranded].any():
            break
        is_kept[stranded] = False
    if is_kept.all():
        return links, []
    return links[is_kept] if is_kept.any() else None, [
        f"The new links {describe_rows(links.index, ~is_kept)} of --add do not end on roads that "
        f"are open to {router.profile}, and are left out for it."
    ]


def _gaps_m(router: Router, points: Array) -> Array:
    """How far each row of lat, lon is from its road. It is infinite if there is none in reach."""
    roads: Any = router.nearest(points)
    return np.asarray(roads["snap_distance_m"].fillna(math.inf))


def _within_truck_limits(changed: Router, usual: Router, truck: Profile) -> Router:
    """Slow a truck to its top speed, and to any limit for trucks, where a car's speed is higher."""
    edges = changed.edges(_TRUCK_LIMIT_KEYS, geometry=False)
    tagged = edges[_TRUCK_LIMIT_KEYS].stack().dropna()
    tagged_kph = tagged.map({text: speed_limit_kph(text) for text in tagged.unique()})
    lowest_kph = tagged_kph.astype(float).groupby(level=0).min().reindex(edges.index)
    limits_kph = np.fmin(lowest_kph, truck.max_speed_kph or math.inf)
    # The usual speed is always allowed, as where a way's lowest limit is for the other direction.
    usual_kph = usual.edges(geometry=False)["speed_kph"].reindex(edges.index)
    limits_kph = np.fmax(limits_kph, usual_kph)
    is_too_fast = edges["speed_kph"] > limits_kph
    return changed.with_changes(speed_kph=limits_kph[is_too_fast]) if is_too_fast.any() else changed
