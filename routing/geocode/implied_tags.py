"""A street and a house number for the addresses that are tagged without them."""

import re
import unicodedata

from routing.geocode import vocabulary
from routing.geocode.numbers import may_be_a_name, numbers_at
from routing.geocode.parser import POSTCODE
from routing.geocode.words import as_written, is_alphabetic, key_of, split

Tags = dict[str, str]

_NUMBER = r"\d{1,5}(?:[-/]\d+)*(?:[^\W\d]| 1/2)?(?: ?[кс]\d+)?"
_LABEL = r"(?:(?:no|nr|n|д|дом)\.? ?|#)?"
# Each begins at the start of a line.
_NUMBER_FIRST = re.compile(
    rf"{_LABEL}(?P<housenumber>{_NUMBER}),? (?P<street>[^,]*[^\W\d][^,]*)", re.IGNORECASE
)
_STREET_FIRST = re.compile(
    rf"(?P<street>[^,]*?[^\W\d][^,]*?),? {_LABEL}(?!\d{{5}})(?P<housenumber>{_NUMBER})"
    r"(?=,|$| \d{4})",
    re.IGNORECASE,
)
_LINE_BREAK = re.compile(r"\s*[,;\n]\s*| - ")
_POSTCODE = re.compile(rf"\b(?:{POSTCODE.pattern})\b", re.IGNORECASE)
_LARGEST_FIRST = re.compile(
    r"〒? ?(?P<postcode>\d{3}[-\d]*)? ?(?P<state>東京都|北海道|\w{2,3}[府県省縣]|\w+도\b)? ?"
    r"(?P<city>\D+?(?:[市区區郡镇鎮鄉]|[시군]\b))? ?(?P<district>\D+?(?:[区區]|구\b))? ?"
)
_CHOME = ("丁目", "chome")
_ROAD_ENDINGS = tuple("路街道巷弄段로길")


def implied_tags(tags: Tags) -> Tags:
    """The addr:* tags that an element's block or its `addr:full` amount to."""
    full = unicodedata.normalize("NFKC", tags.get("addr:full", ""))
    parts = _largest_first(full) if not is_alphabetic(full) else _in_lines(full)
    implied = {f"addr:{key}": value.strip() for key, value in parts.items() if value}
    return _in_block(tags) or {key: value for key, value in implied.items() if key not in tags}


def _in_block(tags: Tags) -> Tags:
    """House 1 of block 9 in 丸の内一丁目 is number 1-9-1 of 丸の内, which is how it is written."""
    quarter, neighbourhood = (tags.get(f"addr:{key}", "") for key in ("quarter", "neighbourhood"))
    area = tags.get("addr:place") or quarter + neighbourhood.removeprefix(quarter)
    steps = [tags[key] for key in ("addr:block_number", "addr:housenumber") if key in tags]
    has_blocks = "addr:block_number" in tags or not is_alphabetic(area)
    if "addr:street" in tags or not has_blocks or not steps:
        return {}
    words = split(area)
    if words and words[-1].text in _CHOME:
        words.pop()
    if words and words[-1].is_number:
        area, steps = as_written(words[:-1]), [words[-1].text, *steps]
    return {"addr:place": area or tags.get("addr:suburb", ""), "addr:housenumber": "-".join(steps)}


def _in_lines(full: str) -> Tags:
    """Read "12 Main Street, Springfield, PA 17011" or "Hauptstraße 12, 9490 Vaduz"."""
    lines = _LINE_BREAK.split(full.strip())
    for position, line in enumerate(lines):
        words, rest = split(line), ", ".join(lines[position:])
        if not words or words[0].text in vocabulary.UNITS_BEFORE:
            continue
        # On the last of several lines, "9490 Vaduz" is a postcode and a town.
        is_town = 0 < position == len(lines) - 1 and _POSTCODE.match(line)
        if found := (not is_town and _NUMBER_FIRST.match(rest)) or _STREET_FIRST.match(rest):
            after = rest[found.end() :]
            postcode = _POSTCODE.search(after)
            towns = _towns(_POSTCODE.sub("", after).split(","))
            return found.groupdict() | {
                "postcode": postcode[0] if postcode else "",
                "city": towns[-1] if towns else "",
                "suburb": towns[-2] if len(towns) > 1 else "",
            }
    return {}


def _towns(lines: list[str]) -> list[str]:
    """The lines that could name a town, less any state's code at their end."""
    names = [re.sub(r"\b[A-Z]{2,3}\s*$", "", line).strip() for line in lines]
    names = [name for name in names if split(name) and not any(map(str.isdigit, name))]
    for regions in (vocabulary.COUNTRIES, vocabulary.STATES):
        if len(names) > 1 and key_of(split(names[-1])) in regions:
            names.pop()
    return names


def _largest_first(full: str) -> Tags:
    """Read a Chinese, Japanese or Korean address."""
    areas = _LARGEST_FIRST.match(full)
    assert areas  # every part of the pattern is optional
    words = split(full[areas.end() :])
    for start in range(1, len(words)):
        for end, number in list(numbers_at(words, start))[-1:]:
            is_closed = end == len(words) or words[end].mark or not words[end - 1].is_number
            if (is_closed or len(number.steps) > 1) and not may_be_a_name(words[start:end]):
                name = as_written(words[:start])
                key = "street" if name.endswith(_ROAD_ENDINGS) else "place"
                return areas.groupdict("") | {
                    key: name,
                    "housenumber": as_written(words[start:end]),
                }
    return {}
