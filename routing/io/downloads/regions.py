"""Geofabrik's index of regions, and finding the one that a user means."""

import html
import re
from typing import Any, NamedTuple

from rapidfuzz import fuzz, process

from routing.errors import InputError, quoted
from routing.io.downloads.names import slug

_MAX_OUTER_WORDS = 8
_MAX_NEAR_MATCHES = 5
# Scores of similarity run from 0 to 100.
_MIN_NEAR_SCORE = 70
_BETWEEN_MEMBERS = re.compile(r",|\b(?:and|with|includes)\b|[()]")

# Everyday names that are neither in the index nor ISO codes, and the ids that each may have there.
_OTHER_NAMES = {
    "bavaria": ("bayern",),
    "bosnia": ("bosnia-herzegovina",),
    "bosnia-and-herzegovina": ("bosnia-herzegovina",),
    "britain": ("great-britain", "united-kingdom"),
    "czechia": ("czech-republic",),
    "eswatini": ("swaziland",),
    "holland": ("netherlands",),
    "north-macedonia": ("macedonia",),
    "republic-of-ireland": ("ireland-and-northern-ireland",),
    "turkiye": ("turkey",),
    "u-k": ("united-kingdom", "great-britain"),
    "u-s": ("us",),
    "u-s-a": ("us",),
    "uae": ("gcc-states",),
    "uk": ("united-kingdom", "great-britain"),
    "united-states": ("us",),
    "usa": ("us",),
}


class Region(NamedTuple):
    """An extract in Geofabrik's index. Its spellings and members are slugs."""

    id: str
    path: str
    """Such as europe/georgia. It names just this region, whereas the name Georgia fits two."""
    spellings: set[str]
    """Its id, its names, its ISO codes and the ends of its path."""
    members: set[str]
    """Lesser names: each country of "Senegal and Gambia", and the TX of US-TX."""
    pbf_url: str


def parse_index(index: Any) -> list[Region]:
    """The regions that have a PBF file. Raises ValueError if this is not such an index."""
    try:
        entries = {
            feature["properties"]["id"]: feature["properties"] for feature in index["features"]
        }
        regions = [
            _region(entry, entries) for entry in entries.values() if "pbf" in entry.get("urls", ())
        ]
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError("not an index of regions") from error
    if not regions:
        raise ValueError("no regions")
    return regions


def find_region(name: str, regions: list[Region]) -> Region:
    """The one region with this path, id, name or ISO code, perhaps followed by where it lies.

    Raises:
        InputError: No region fits, or several do. The message lists what could be meant.
    """
    matches = _find_qualified(slug(name).split("-"), regions)
    if len(matches) == 1:
        return matches[0]
    if matches:
        choices = ", ".join(sorted(region.path for region in matches))
        raise InputError(f"Several regions are called {quoted(name)}.", f"Choose from: {choices}.")
    near = _near_paths(slug(name), regions)
    hint = "Regions are continents, countries and some states; for a town, use --place NAME."
    if near:
        hint = f"Near matches: {', '.join(near)}. {hint}"
    raise InputError(f"Geofabrik has no region {quoted(name)}.", hint)


def _region(entry: dict[str, Any], entries: dict[str, Any]) -> Region:
    """The region of one entry of the index. `entries` holds all of them by id, for its parents."""
    lineage = [entry["id"]]
    while (parent := entries[lineage[0]].get("parent")) in entries and parent not in lineage:
        lineage.insert(0, parent)
    # An id may repeat its parent, as us/georgia does.
    steps = list(dict.fromkeys("/".join(lineage).split("/")))
    # A name may hold markup and a translation: "Name<br />(English name)".
    name = html.unescape(re.sub("<[^>]*>", " ", entry.get("name", "")))
    names = [name, *re.split("[()]", name)]
    endings = ["/".join(steps[start:]) for start in range(len(steps))]
    subdivisions = entry.get("iso3166-2", [])
    codes = [*entry.get("iso3166-1:alpha2", []), *subdivisions]
    members = _BETWEEN_MEMBERS.split(f"{name}, {steps[-1]}")
    members += [code.partition("-")[2] for code in subdivisions]
    return Region(
        id=entry["id"],
        path="/".join(steps),
        spellings={slug(text) for text in (entry["id"], *names, *endings, *codes)} - {""},
        members={slug(text) for text in members} - {""},
        pbf_url=str(entry["urls"]["pbf"]),
    )


def _find_qualified(words: list[str], regions: list[Region]) -> list[Region]:
    """The regions that the words name, alone or as in "Texas, United States" or "Italy/Sud"."""
    if named := _find_by_name("-".join(words), regions):
        return named
    for cut in range(1, len(words)):
        for inner, outer in ((words[:cut], words[cut:]), (words[cut:], words[:cut])):
            key = "-".join(inner)
            if not _find_by_name(key, regions):
                continue
            if matches := _find_by_name(key, _regions_within(outer, regions)):
                return matches
    return []


def _regions_within(words: list[str], regions: list[Region]) -> list[Region]:
    """The regions within the one that the words name."""
    parents = _find_qualified(words, regions) if len(words) <= _MAX_OUTER_WORDS else []
    steps = {"-".join(words), *(parent.path.rpartition("/")[2] for parent in parents)}
    return [region for region in regions if steps.intersection(region.path.split("/")[:-1])]


def _find_by_name(key: str, regions: list[Region]) -> list[Region]:
    """The regions that fit best. Only whole words count, so Ireland is never Iceland."""
    # The first of these lists that is not empty is the answer.
    tiers = (
        [region for region in regions if key in region.spellings and slug(region.path) == key],
        [region for region in regions if key in region.spellings],
        *(
            [region for region in regions if region.id == region_id]
            for region_id in _OTHER_NAMES.get(key, ())
        ),
        # "Ireland and Northern Ireland" is more about Ireland than "Britain and Ireland" is.
        [region for region in regions if key in region.members and region.id.startswith(f"{key}-")],
        [region for region in regions if key in region.members],
    )
    return next(filter(None, tiers), [])


def _near_paths(key: str, regions: list[Region]) -> list[str]:
    """The regions that have these words in their name, or else a name that is spelt alike."""

    def score(region: Region) -> float:
        best = process.extractOne(key, region.spellings | region.members, scorer=fuzz.ratio)
        return best[1] if best else 0

    near = [region for region in regions if f"-{key}-" in f"-{slug(region.id)}-"]
    near = near or [region for region in regions if score(region) >= _MIN_NEAR_SCORE]
    return [region.path for region in sorted(near, key=score, reverse=True)[:_MAX_NEAR_MATCHES]]
