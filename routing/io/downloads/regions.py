"""Geofabrik's index of regions, and finding the one that a user means."""

import html
import re
from typing import Any, NamedTuple

from rapidfuzz import fuzz, process

from routing.errors import InputError, quoted
from routing.io.downloads.names import slug

_MAX_OUTER_WORDS = 8
_MAX_NEAR_MATCHES = 5
_MIN_NEAR_SCORE = 70  # of 100
_BETWEEN_MEMBERS = re.compile(r",|\b(?:and|with|includes)\b|[()]")

# Everyday names that are neither in the index nor ISO codes, and what it may call each.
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
    id: str
    path: str
    """Unique, and can be typed back, such as europe/georgia. The id `georgia` fits two regions."""
    spellings: set[str]
    """Its id, its names, its ISO codes and the ends of its path."""
    members: set[str]
    """Lesser names: each country of "Senegal and Gambia", and the TX of US-TX."""
    pbf_url: str


def parse_index(index: Any) -> list[Region]:
    """The regions that have a PBF file. Raises ValueError if this is not such an index."""
    try:
        entries = {each["properties"]["id"]: each["properties"] for each in index["features"]}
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
    matches = _placed(slug(name).split("-"), regions)
    if len(matches) == 1:
        return matches[0]
    if matches:
        choices = ", ".join(sorted(region.path for region in matches))
        raise InputError(f"Several regions are called {quoted(name)}. Choose from: {choices}.")
    near = _near_paths(slug(name), regions)
    raise InputError(
        f"Geofabrik has no region {quoted(name)}. "
        + (f"Near matches: {', '.join(near)}. " if near else "")
        + "Regions are continents, countries and some states; for a town, use --place NAME."
    )


def _region(entry: dict[str, Any], entries: dict[str, Any]) -> Region:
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


def _placed(words: list[str], regions: list[Region]) -> list[Region]:
    """The regions that the words name, alone or as in "Texas, United States" or "Italy/Sud"."""
    if named := _named("-".join(words), regions):
        return named
    for cut in range(1, len(words)):
        for own, outer in ((words[:cut], words[cut:]), (words[cut:], words[:cut])):
            key = "-".join(own)
            if _named(key, regions) and (found := _named(key, _inside(outer, regions))):
                return found
    return []


def _inside(words: list[str], regions: list[Region]) -> list[Region]:
    """The regions within the one that the words name."""
    parents = _placed(words, regions) if len(words) <= _MAX_OUTER_WORDS else []
    steps = {"-".join(words), *(parent.path.rpartition("/")[2] for parent in parents)}
    return [region for region in regions if steps.intersection(region.path.split("/")[:-1])]


def _named(key: str, regions: list[Region]) -> list[Region]:
    """The regions that fit best. Only whole words count, so Ireland is never Iceland."""
    fits = (
        [r for r in regions if key in r.spellings and slug(r.path) == key],
        [region for region in regions if key in region.spellings],
        *([r for r in regions if r.id == other] for other in _OTHER_NAMES.get(key, ())),
        # "Ireland and Northern Ireland" is more about Ireland than "Britain and Ireland" is.
        [r for r in regions if key in r.members and r.id.startswith(f"{key}-")],
        [region for region in regions if key in region.members],
    )
    return next(filter(None, fits), [])


def _near_paths(key: str, regions: list[Region]) -> list[str]:
    """The regions that have these words in their name, or else a name that is spelt alike."""

    def score(region: Region) -> float:
        best = process.extractOne(key, region.spellings | region.members, scorer=fuzz.ratio)
        return best[1] if best else 0

    near = [r for r in regions if f"-{key}-" in f"-{slug(r.id)}-"]
    near = near or [region for region in regions if score(region) >= _MIN_NEAR_SCORE]
    return [region.path for region in sorted(near, key=score, reverse=True)[:_MAX_NEAR_MATCHES]]
