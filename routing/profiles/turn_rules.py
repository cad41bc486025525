"""What a profile makes of the tags of a turn restriction."""

from routing.profiles.access import TagDict, tidy, words
from routing.profiles.conditions import SUFFIX, split_clauses
from routing.profiles.profile import Profile
from routing.profiles.road_tags import RESTRICTION

ALWAYS: TagDict = {"access": "no"}

_NO_RESTRICTION = ("none", "give_way", "stop")


def restriction_types(profile: Profile) -> list[str]:
    return [RESTRICTION, *(f"{RESTRICTION}:{key}" for key in _bound_by(profile))]


def _bound_by(profile: Profile) -> list[str]:
    """A turn that is banned for cars is banned for lorries."""
    first, *others = profile.access_keys
    return [first, "motorcar", *others] if first == "hgv" else [first, *others]


def restriction_kinds(profile: Profile, tags: TagDict) -> dict[str, TagDict]:
    """The values, such as `no_left_turn`, that bind this profile. "" if the relation has none.

    With each come the tags of a gate that is closed just when it binds.
    """
    plain = tidy(tags)
    if set(words(plain.get("except", ""))) & set(profile.access_keys):
        return {}
    keys = [f"restriction:{key}" for key in _bound_by(profile)]
    if plain["type"] in keys or (plain["type"] == "restriction" and profile.is_vehicle):
        keys.append("restriction")
    if not any(key.startswith("restriction") for key in tags):
        return {"": ALWAYS}

    # From the most general key on, so that the more specific have the last word.
    usual, clauses = "none", list[tuple[str, str]]()
    for key in reversed(keys):
        if key in plain:
            usual, clauses = plain[key], []
        if key + SUFFIX in tags:
            clauses += [(kind.lower(), when) for kind, when in split_clauses(tags[key + SUFFIX])]
    if when := _old_style_time(tags):
        usual, clauses = "none", [(usual, when), *clauses]

    def gate(kind: str) -> TagDict:
        own = {"access": "no" if kind == usual else "yes"}
        if clauses:
            texts = (f"{'no' if other == kind else 'yes'} @ {when}" for other, when in clauses)
            own["access" + SUFFIX] = "; ".join(texts)
        return own

    kinds = {usual, *(kind for kind, _ in clauses)}.difference(_NO_RESTRICTION)
    return {kind: gate(kind) for kind in sorted(kinds) if not kind.endswith("_on_red")}


def _old_style_time(tags: TagDict) -> str:
    """From `day_on`, `hour_on`, `time` and their like, which may list several hours."""
    days = "-".join(tags[key].strip()[:2].title() for key in ("day_on", "day_off") if key in tags)
    ends = (tags.get(key, "").split(";") for key in ("hour_on", "hour_off"))
    hours = ",".join(
        f"{on.strip()}-{off.strip()}" for on, off in zip(*ends, strict=False) if on or off
    )
    hours = hours or tags.get("time", "")
    return f"({days} {hours})" if days or hours else ""
