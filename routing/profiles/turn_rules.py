"""What a profile makes of the tags of a turn restriction.

A restriction may be in force only at some times. To share the handling of times with barriers, each
one is expressed as the access tags of an imaginary gate, which is closed just while the restriction
is in force.
"""

from routing.profiles.access_rules import related_classes
from routing.profiles.conditions import CONDITIONAL_SUFFIX, split_clauses
from routing.profiles.profile import Profile
from routing.profiles.road_tags import RESTRICTION, TagDict, normalize
from routing.profiles.tag_values import split_list

_ALWAYS_CLOSED: TagDict = {"access": "no"}
_HARMLESS_KINDS = ("none", "give_way", "stop")  # values of `restriction` that ban nothing


def restriction_types(profile: Profile) -> list[str]:
    """The values of `type` on the relations that may restrict this profile's turns."""
    return [RESTRICTION, *(f"{RESTRICTION}:{key}" for key in _vehicle_keys(profile))]


def restriction_kinds(profile: Profile, tags: TagDict) -> dict[str, TagDict]:
    """The kinds of restriction, such as `no_left_turn`, that a relation puts on this profile.

    Each kind maps to the tags of its gate. A relation that lacks any `restriction` tag gives the
    kind "", so that the importer counts it as broken.
    """
    normalized = normalize(tags)
    if set(split_list(normalized.get("except", ""))) & set(profile.access_keys):
        return {}
    keys = [f"restriction:{key}" for key in _vehicle_keys(profile)]
    if normalized["type"] in keys or (normalized["type"] == "restriction" and profile.is_vehicle):
        keys.append("restriction")
    if not any(key.startswith("restriction") for key in tags):
        return {"": _ALWAYS_CLOSED}

    # The most general key is read first, so that more specific ones override it.
    usual_kind, clauses = "none", list[tuple[str, str]]()
    for key in reversed(keys):
        if key in normalized:
            usual_kind, clauses = normalized[key], []
        if key + CONDITIONAL_SUFFIX in tags:
            text = tags[key + CONDITIONAL_SUFFIX]
            clauses += [(kind.lower(), condition) for kind, condition in split_clauses(text)]
    if condition := _deprecated_time_condition(tags):
        usual_kind, clauses = "none", [(usual_kind, condition), *clauses]

    kinds = {usual_kind, *(kind for kind, _ in clauses)}.difference(_HARMLESS_KINDS)
    return {
        kind: _gate_tags(kind, usual_kind, clauses)
        for kind in sorted(kinds)
        if not kind.endswith("_on_red")
    }


def _vehicle_keys(profile: Profile) -> list[str]:
    """The classes of vehicle whose restrictions apply. The most specific comes first."""
    first, *others = profile.access_keys
    return [first, *related_classes(profile), *others]


def _gate_tags(kind: str, usual_kind: str, clauses: list[tuple[str, str]]) -> TagDict:
    """The tags of a gate that is closed just while the relation is a restriction of this `kind`.

    Each of the `clauses` is a kind, and the condition under which it replaces the `usual_kind`.
    """

    def access_under(kind_in_force: str) -> str:
        return "no" if kind_in_force == kind else "yes"

    tags = {"access": access_under(usual_kind)}
    if clauses:
        tags["access" + CONDITIONAL_SUFFIX] = "; ".join(
            f"{access_under(clause_kind)} @ {condition}" for clause_kind, condition in clauses
        )
    return tags


def _deprecated_time_condition(tags: TagDict) -> str:
    """The condition that `day_on`, `day_off`, `hour_on`, `hour_off` and `time` state, or ""."""
    days = "-".join(tags[key].strip()[:2].title() for key in ("day_on", "day_off") if key in tags)
    starts, ends = (tags.get(key, "").split(";") for key in ("hour_on", "hour_off"))
    hours = ",".join(
        f"{start.strip()}-{end.strip()}"
        for start, end in zip(starts, ends, strict=False)
        if start or end
    )
    hours = hours or tags.get("time", "")
    return f"({days} {hours})" if days or hours else ""
