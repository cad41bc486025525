"""A street and a house number for addresses that are mapped without those tags.

Such an address is either one free text, `addr:full`, or a Japanese block address.
"""

import re
import unicodedata

from routing.geocode.parsing.classifier import POSTCODE
from routing.geocode.text import vocabulary
from routing.geocode.text.house_numbers import may_be_a_name, numbers_at
from routing.geocode.text.tokens import is_alphabetic, normalized_text, original_text, tokenize

Tags = dict[str, str]

_NUMBER = r"\d{1,5}(?:[-/]\d+)*(?:[^\W\d]| 1/2)?(?: ?[кс]\d+)?"
_LABEL = r"(?:(?:no|nr|n|д|дом)\.? ?|#)?"
# These two patterns are matched at the start of a line.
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
# The areas with which a Chinese, Japanese or Korean address begins.
_LARGEST_FIRST = re.compile(
    r"〒? ?(?P<postcode>\d{3}[-\d]*)? ?(?P<state>東京都|北海道|\w{2,3}[府県省縣]|\w+도\b)? ?"
    r"(?P<city>\D+?(?:[市区區郡镇鎮鄉]|[시군]\b))? ?(?P<district>\D+?(?:[区區]|구\b))? ?"
)
_CHOME = ("丁目", "chome")
_ROAD_ENDINGS = tuple("路街道巷弄段로길")


def implied_tags(tags: Tags) -> Tags:
    """The addr:* tags that an element's block or its `addr:full` amount to."""
    full = unicodedata.normalize("NFKC", tags.get("addr:full", ""))
    parts = _parse_western(full) if is_alphabetic(full) else _parse_east_asian(full)
    implied = {f"addr:{key}": value.strip() for key, value in parts.items() if value}
    return _block_address(tags) or {key: value for key, value in implied.items() if key not in tags}


def _block_address(tags: Tags) -> Tags:
    """The place and house number of a Japanese block address, or nothing for any other.

    House 1 of block 9 in 丸の内一丁目 becomes number 1-9-1 of 丸の内, which is how it is written.
    """
    quarter, neighbourhood = (tags.get(f"addr:{key}", "") for key in ("quarter", "neighbourhood"))
    area = tags.get("addr:place") or quarter + neighbourhood.removeprefix(quarter)
    number_parts = [tags[key] for key in ("addr:block_number", "addr:housenumber") if key in tags]
    has_blocks = "addr:block_number" in tags or not is_alphabetic(area)
    if "addr:street" in tags or not has_blocks or not number_parts:
        return {}
    tokens = tokenize(area)
    if tokens and tokens[-1].normalized in _CHOME:
        tokens.pop()
    if tokens and tokens[-1].is_number:
        area, number_parts = original_text(tokens[:-1]), [tokens[-1].normalized, *number_parts]
    return {
        "addr:place": area or tags.get("addr:suburb", ""),
        "addr:housenumber": "-".join(number_parts),
    }


def _parse_western(full: str) -> Tags:
    """Read "12 Main Street, Springfield, PA 17011" or "Hauptstraße 12, 9490 Vaduz"."""
    lines = _LINE_BREAK.split(full.strip())
    for position, line in enumerate(lines):
        tokens, rest = tokenize(line), ", ".join(lines[position:])
        if not tokens or tokens[0].normalized in vocabulary.UNITS_BEFORE:
            continue
        # On the last of several lines, "9490 Vaduz" is a postcode and a town.
        is_town = 0 < position == len(lines) - 1 and _POSTCODE.match(line)
        number_first = None if is_town else _NUMBER_FIRST.match(rest)
        if street_and_number := number_first or _STREET_FIRST.match(rest):
            after = rest[street_and_number.end() :]
            postcode = _POSTCODE.search(after)
            towns = _towns(_POSTCODE.sub("", after).split(","))
            return street_and_number.groupdict() | {
                "postcode": postcode[0] if postcode else "",
                "city": towns[-1] if towns else "",
                "suburb": towns[-2] if len(towns) > 1 else "",
            }
    return {}


def _towns(lines: list[str]) -> list[str]:
    """The lines that could name a town, less any state's code at their end."""
    names = [re.sub(r"\b[A-Z]{2,3}\s*$", "", line).strip() for line in lines]
    names = [name for name in names if tokenize(name) and not any(map(str.isdigit, name))]
    for regions in (vocabulary.COUNTRIES, vocabulary.STATES):
        if len(names) > 1 and normalized_text(tokenize(names[-1])) in regions:
            names.pop()
    return names


def _parse_east_asian(full: str) -> Tags:
    """Read a Chinese, Japanese or Korean address, which goes from the province to the house."""
    areas = _LARGEST_FIRST.match(full)
    assert areas  # every part of the pattern is optional
    tokens = tokenize(full[areas.end() :])
    for start in range(1, len(tokens)):
        if numbers := list(numbers_at(tokens, start)):
            end, number = numbers[-1]  # the longest
            has_clear_end = (
                end == len(tokens) or tokens[end].separator or not tokens[end - 1].is_number
            )
            if (has_clear_end or len(number.parts) > 1) and not may_be_a_name(tokens[start:end]):
                name = original_text(tokens[:start])
                key = "street" if name.endswith(_ROAD_ENDINGS) else "place"
                return areas.groupdict("") | {
                    key: name,
                    "housenumber": original_text(tokens[start:end]),
                }
    return {}
