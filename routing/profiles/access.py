"""Who may pass, by the access tags and the limits of size on a way or a node."""

from collections.abc import Iterable, Mapping

from routing.profiles import tag_values
from routing.profiles.profile import Profile

TagDict = Mapping[str, str]

# Access levels. Those between OPEN and CLOSED serve trip ends only.
OPEN, DESTINATION, PRIVATE, CLOSED = range(4)

LEVELS = {
    word: level
    for level, words in {
        OPEN: "yes designated permissive official public discouraged dismount optional_sidepath",
        DESTINATION: "destination customers customer delivery residents visitors local "
        "use_sidepath",
        PRIVATE: "private permit employees",
        CLOSED: "no none restricted agricultural forestry emergency military psv bus taxi hov",
    }.items()
    for word in words.split()
}

# By key: the profile's setting that it limits, and how its value is read.
LIMITS = {
    "maxheight": ("height_m", tag_values.length_m),
    "maxwidth": ("width_m", tag_values.length_m),
    "maxlength": ("length_m", tag_values.length_m),
    "maxweight": ("weight_t", tag_values.weight_t),
    "maxweightrating": ("weight_t", tag_values.weight_t),
    "maxgcweight": ("weight_t", tag_values.weight_t),
    "maxaxleload": ("axle_load_t", tag_values.weight_t),
}
_HEAVY_T = 3.5


def tidy(tags: TagDict) -> dict[str, str]:
    return {key: value.strip().lower() for key, value in tags.items()}


def words(text: str) -> list[str]:
    return text.replace(";", " ").replace(",", " ").split()


def level_by(tags: TagDict, keys: Iterable[str], default: int) -> int:
    """The level that the first key with a known value gives. Of a list, the most open counts."""
    for key in keys:
        if key in tags and (levels := [LEVELS[w] for w in words(tags[key]) if w in LEVELS]):
            return min(levels)
    return default


def entries(table: Mapping[str, object], tags: TagDict) -> list[str]:
    """The keys of a profile's table, such as "surface=sand" or "ford=*", that these tags match."""
    exact = ((f"{key}={value}", f"{key}=*", value) for key, value in tags.items())
    return [
        own if own in table else any_
        for own, any_, value in exact
        if own in table or (any_ in table and value != "no")
    ]


def level_for_vehicle(profile: Profile, tags: TagDict, direction: str = "") -> int:
    """What holds whatever the access keys say: its size, and roads that are unfit for it."""
    level = max(
        (LEVELS[profile.access_by_tag[tag]] for tag in entries(profile.access_by_tag, tags)),
        default=OPEN,
    )
    if "hgv" in profile.access_keys and "hgv" not in tags:  # where no car or van may go
        level = max(level, level_by(tags, ["goods", "motorcar"], OPEN))
    if (profile.weight_t or 0) > _HEAVY_T and "hgv" not in profile.access_keys:
        level = max(level, level_by(tags, ["hgv"], OPEN))
    for key in {key.partition(":")[0] for key in tags} & LIMITS.keys():
        setting, read = LIMITS[key]
        size = getattr(profile, setting)
        signed = (f"{key}:{own}" for own in (profile.access_keys[0], direction, "legal"))
        legal = next((tags[own] for own in (*signed, key) if own in tags), "")
        lanes = tags.get(f"{key}:lanes:{direction}", tags.get(f"{key}:lanes", "")).split("|")
        if size and size > max(read(lane) or size for lane in lanes):
            return CLOSED
        if size and size > (read(tags.get(f"{key}:physical", "")) or size):
            return CLOSED
        if size and size > (read(legal) or size):
            is_excused = any(
                tags.get(f"{key}:{why}") == "none" for why in ("destination", "delivery")
            )
            level = max(level, DESTINATION if is_excused else CLOSED)
    return level
