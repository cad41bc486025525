"""Write api.md from the docstrings of the public names.

python docs/generate_api.py
"""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import griffe

import routing

PAGE = Path(__file__).with_name("api.md")
OPENING = """# API reference

Generated from the docstrings by `python docs/generate_api.py`. [Usage](usage.md) says what a
location can be, and the [glossary](glossary.md) explains the terms.
"""
GROUPS = {
    "The router": "Router",
    "Locations": "Place Node Approach Waypoint",
    "Profiles": "Profile",
    "Fleets": "Vehicle Break",
    "Results": """Route RouteLeg Stats Directions Step Arrival Lane
        Alternatives Trips TripLines Matrix
        SparseMatrix JunctionCosts
        Isochrone NearestRoads NearestPlaces Accessibility BestSites Flows Assignment Betweenness
        Tour Round Visit TakenBreak Violation
        Unserved Departures Match LineReport Preparation Comparison HeuristicCheck""",
    "Mazes and puzzles": """spaces.Grid spaces.SlidingPuzzle spaces.StateSpace spaces.Solution""",
    "Errors": """RoutingError InputError AddressNotFoundError AmbiguousAddressError OffNetworkError
        NoRouteError SearchAbandonedError ServiceError StorageError""",
}
INTERNAL = {
    "of",
    "with_details",
    "about_stops",
    "beam_ran_dry",
    "network",
    "weights",
    "trace",
    "stretches",
    "leg_stretches",
}
"""Members that are there for other parts of the package."""

_SECTION = re.compile(r"^(Args|Returns|Raises):\n((?: {4}.*\n?)+)", re.MULTILINE)
_HEADINGS = {"Args": ["Parameter", "Meaning"], "Raises": ["Raises", "When"]}


def classes() -> Iterator[tuple[str, griffe.Class]]:
    package = griffe.load("routing", search_paths=[PAGE.parents[1]], allow_inspection=False)
    for group, names in GROUPS.items():
        yield from ((group, package[name]) for name in names.split())


def members(kind: griffe.Class) -> list[griffe.Object]:
    """The public ones: its own, and then those that it inherits from our classes."""
    return [
        member
        for name, member in {**kind.members, **kind.inherited_members}.items()
        if (name == "__init__" and "Args:" in _text(member))
        or not (name.startswith("_") or name in INTERNAL or f"    {name}:" in _text(kind))
    ]


def page() -> str:
    parts, last_group, first_names = [OPENING], None, {}
    for group, kind in classes():
        parts += [f"## {group}\n"] * (group != last_group)
        parts += [f"### {kind.name}\n", _markdown(_text(kind)), *_attributes(kind)]
        for method in (item for item in members(kind) if item.is_function):
            name = kind.name if method.name == "__init__" else f"{kind.name}.{method.name}"
            first = first_names.setdefault(method.canonical_path, name)
            text = _markdown(_text(method)) if first == name else f"As `{first}`.\n"
            parts += [f"#### {name}()\n", _signature(name, method), text]
        last_group = group
    return "\n".join(parts)


def _attributes(kind: griffe.Class) -> Iterator[str]:
    attributes = [item for item in members(kind) if item.is_attribute]
    if issubclass(getattr(routing, kind.name, object), Exception):
        yield f"In a table of many trips, its `status` is `{_plain(kind['status'].value)}`.\n"
        return
    if rows := [
        (item.name, _code(item.annotation), _text(item)) for item in attributes if _text(item)
    ]:
        yield _table(["Attribute", "Type", "Meaning"], rows)
    if plain := [f"`{item.name}`" for item in attributes if not _text(item)]:
        yield f"{'Also' if rows else 'Attributes'}: {', '.join(plain)}.\n"


def _text(member: griffe.Object) -> str:
    return member.docstring.value if member.docstring else ""


def _plain(annotation: object) -> str:
    return re.sub(r"\bArray\b", "ndarray", str(annotation)).replace("'", "")


def _code(annotation: object) -> str:
    return f"`{_plain(annotation)}`" if annotation else ""


def _signature(name: str, method: griffe.Function) -> str:
    words = []
    for parameter in method.parameters:
        if parameter.kind is griffe.ParameterKind.keyword_only and "*" not in "".join(words):
            words.append("*")
        stars = {"variadic positional": "*", "variadic keyword": "**"}.get(parameter.kind.value, "")
        default = "" if stars or parameter.default is None else f"={_value(parameter, method)}"
        words += [f"{stars}{parameter.name}{default}"] * (parameter.name not in ("self", "cls"))
    result = "" if str(method.returns) == "None" else f" -> {_plain(method.returns)}"
    return f"`{name}({', '.join(words)}){result}`\n"


def _value(parameter: griffe.Parameter, method: griffe.Function) -> str:
    """A default, with a constant's value in place of its name."""
    default = parameter.default
    if isinstance(default, griffe.ExprName):
        default = method.modules_collection[default.canonical_path].value
    return ast.unparse(ast.parse(str(default), mode="eval"))


def _markdown(docstring: str) -> str:
    def section(match: re.Match[str]) -> str:
        if match[1] == "Returns":
            return f"**Returns:** {' '.join(match[2].split())}\n"
        entries = re.split(r"^ {4}(?=\S)", match[2], flags=re.MULTILINE)[1:]
        return _table(_HEADINGS[match[1]], (entry.split(":", 1) for entry in entries))

    text = _SECTION.sub(section, f"{docstring}\n")
    return re.sub(r"\bdocs/([\w-]+\.md)", r"[\1](\1)", text)


def _table(header: list[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: list[str]) -> str:
        texts = (" ".join(item.split()).replace("|", r"\|") for item in cells)
        return f"| {' | '.join(texts)} |\n"

    body = ([re.sub(r"\w+", r"`\g<0>`", names), *rest] for names, *rest in rows)
    return line(header) + "|---" * len(header) + "|\n" + "".join(map(line, body))


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
