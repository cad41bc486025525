"""Whether a vehicle pays a toll on a way."""

from routing.profiles.access_rules import binding_values
from routing.profiles.conditions import ConditionalTags
from routing.profiles.profile import Profile
from routing.profiles.road_tags import TagDict, normalize

# The categories of goods vehicle that keys such as `toll:N3` name, and the weight that each
# begins above. A toll on one category is also charged on the heavier ones.
_CATEGORIES_ABOVE_T = {"N2": 3.5, "N3": 12}


def has_toll(profile: Profile, tags: TagDict, direction: str) -> bool:
    """Whether this vehicle pays, at least at some times, for going "forward" or "backward"."""
    toll_tags = {key: value for key, value in tags.items() if key.partition(":")[0] == "toll"}
    return bool(toll_tags) and any(
        _is_charged(profile, normalize(plain_tags), direction)
        for plain_tags in ConditionalTags(profile, toll_tags).possible_tags()
    )


def _is_charged(profile: Profile, tags: TagDict, direction: str) -> bool:
    values = binding_values(profile, tags, "toll", direction)
    for category, above_t in _CATEGORIES_ABOVE_T.items():
        if (profile.weight_t or 0) > above_t:
            values += binding_values(profile, tags, f"toll:{category}", direction)
    return any(value != "no" for value in values)
