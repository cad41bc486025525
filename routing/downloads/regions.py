"""Geofabrik's index of regions, and finding the one that a user means."""

import html
import re
from typing import Any, NamedTuple

from rapidfuzz import fuzz, process

from routing.downloads.names import slug
from routing.errors import InputError, quoted

_MAX_NEAR_MATCHES = 5
_MIN_NEAR_SCORE = 70  # of 100


class Region(NamedTuple):
    id: str
    path: str
    """Unique, and can be typed back, such as europe/georgia. The id `georgia` fits two regions."""
    spellings: set[str]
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
    """The one region with this path, id or name."""
    # "Georgia, US" is us/georgia, though a few names hold commas of their own.
    keys = {slug(name), slug("/".join(reversed(name.split(","))))}
    matches = [region for region in regions if slug(region.path) in keys]
    matches = matches or [region for region in regions if keys & region.spellings]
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
    within_ancestors = [f"{step}/{own}" for step in steps[:-1] for own in (steps[-1], name)]
    spellings = {slug(text) for text in (entry["id"], *names, *endings, *within_ancestors)}
    return Region(entry["id"], "/".join(steps), spellings - {""}, str(entry["urls"]["pbf"]))


def _near_paths(key: str, regions: list[Region]) -> list[str]:
    def score(region: Region) -> float:
        best = process.extractOne(key, region.spellings, scorer=fuzz.ratio)
        is_part_of_name = f"-{key}-" in f"-{slug(region.id)}-"  # "ireland"
        return max(best[1] if best else 0, _MIN_NEAR_SCORE * is_part_of_name)

    nearest = sorted(regions, key=score, reverse=True)[:_MAX_NEAR_MATCHES]
    return [region.path for region in nearest if score(region) >= _MIN_NEAR_SCORE]
