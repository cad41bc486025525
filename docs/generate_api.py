"""Write the reference: api.md and api/ from the docstrings, and commands.md from the help.

python docs/generate_api.py
"""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import griffe

import routing
from docs import command_reference
from docs.markdown_tables import table

DOCS = Path(__file__).parent
OPENING = """# Python API

These pages are generated from the docstrings. Nearly everything begins with a
[`Router`](api/router.md): you load one, and each of its methods answers one kind of question. The
[glossary](glossary.md) explains the terms.
"""
# Each page of api/ has a file name, a title, and the classes and functions that it describes.
GROUPS = {
    "router": ("The router", "Router"),
    "locations": ("Locations", "Place Node Approach Waypoint NearestRoads"),
    "profiles": ("Profiles", "Profile"),
    "routes": (
        "Routes and directions",
        "Route RouteLeg Stats Directions Step Arrival Lane Alternatives Departures Match",
    ),
    "matrices": ("Batches and matrices", "Trips TripLines Matrix SparseMatrix JunctionCosts"),
    "analysis": (
        "Results of analysis",
        "Isochrone NearestPlaces Accessibility BestSites Flows Assignment Betweenness",
    ),
    "before-and-after": ("Before and after", "before_and_after BeforeAndAfter"),
    "tours": ("Tours and fleets", "Vehicle Break Tour Round Visit TakenBreak Violation Unserved"),
    "reports": ("Reports", "Circumstances Preparation Comparison HeuristicCheck LineReport"),
    "spaces": (
        "State spaces",
        "spaces.Grid spaces.SlidingPuzzle spaces.StateSpace spaces.Solution",
    ),
    "errors": (
        "Errors",
        """RoutingError InputError AddressNotFoundError AmbiguousAddressError OffNetworkError
        NoRouteError SearchAbandonedError ServiceError StorageError""",
    ),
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
_PAGE_OF_CLASS = {
    name.removeprefix("spaces."): page
    for page, (_, names) in GROUPS.items()
    for name in names.split()
}
_SIGNATURE_WIDTH = 80


def classes() -> Iterator[tuple[str, griffe.Class]]:
    """Each public class and function, after the name of its page."""
    package = griffe.load("routing", search_paths=[DOCS.parent], allow_inspection=False)
    for group, (_, names) in GROUPS.items():
        yield from ((group, package[name]) for name in names.split())


def members(kind: griffe.Class) -> list[griffe.Object]:
    """The public ones: its own, and then those that it inherits from our classes."""
    if kind.is_function:
        return []
    return [
        member
        for name, member in {**kind.members, **kind.inherited_members}.items()
        if (name == "__init__" and "Args:" in _text(member))
        or not (name.startswith("_") or name in INTERNAL or f"    {name}:" in _text(kind))
    ]


def pages() -> dict[Path, str]:
    """The text of every generated page, by its file."""
    all_classes = list(classes())
    texts = {
        DOCS / "api.md": _overview(dict(all_classes)["router"]),
        DOCS / "commands.md": command_reference.page(),
    }
    for group, (title, _) in GROUPS.items():
        kinds = [kind for page, kind in all_classes if page == group]
        texts[DOCS / "api" / f"{group}.md"] = _page(title, kinds)
    return texts


def _overview(router: griffe.Class) -> str:
    groups = [
        (
            f"[{title}](api/{group}.md)",
            _with_links(", ".join(names.replace("spaces.", "").split()), folder="api/"),
        )
        for group, (title, names) in GROUPS.items()
    ]
    methods = [
        (
            f"[`{method.name}`](api/router.md#router{method.name})",
            _markdown(_text(method).split("\n\n")[0], to_manual=""),
        )
        for method in members(router)
        if method.is_function and method.name != "__init__"
    ]
    return "\n".join(
        [
            OPENING,
            table(["Page", "Classes"], groups),
            "## What a router can do\n",
            table(["Method", "What it does or returns"], methods),
        ]
    )


def _page(title: str, kinds: list[griffe.Class]) -> str:
    parts = [f"# {title}\n"]
    for kind in kinds:
        if kind.is_function:
            parts += [f"## {kind.name}\n", _signature(kind.name, kind), _markdown(_text(kind))]
            continue
        parts += [f"## {kind.name}\n", _markdown(_text(kind)), *_attributes(kind)]
        for method in (item for item in members(kind) if item.is_function):
            name = kind.name if method.name == "__init__" else f"{kind.name}.{method.name}"
            parts += [f"### {name}()\n", _signature(name, method), _markdown(_text(method))]
            if results := _public_classes(str(method.returns), besides=kind.name):
                parts += [f"The result is described under {_with_links(' and '.join(results))}.\n"]
    return "\n".join(parts)


def _public_classes(annotation: str, besides: str) -> list[str]:
    names = re.findall(r"\w+", annotation)
    return [name for name in names if name in _PAGE_OF_CLASS and name != besides]


def _with_links(text: str, folder: str = "") -> str:
    """The text, with each name of a public class as a link to its section."""

    def link(match: re.Match[str]) -> str:
        name = match[0]
        if name not in _PAGE_OF_CLASS:
            return name
        return f"[`{name}`]({folder}{_PAGE_OF_CLASS[name]}.md#{name.lower()})"

    return re.sub(r"\w+", link, text)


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
    lines = [f"{name}("]
    for word in [f"{word}," for word in words[:-1]] + words[-1:]:
        if len(lines[-1]) + len(word) >= _SIGNATURE_WIDTH:
            lines.append("   ")
        lines[-1] += word if lines[-1].endswith("(") else f" {word}"
    # The manual's tests run the blocks that are marked "python", and a signature is no program.
    return "\n".join(["```py", *lines[:-1], f"{lines[-1]}){result}", "```\n"])


def _value(parameter: griffe.Parameter, method: griffe.Function) -> str:
    """A default, with a constant's value in place of its name."""
    default = parameter.default
    if isinstance(default, griffe.ExprName):
        default = method.modules_collection[default.canonical_path].value
    return ast.unparse(ast.parse(str(default), mode="eval"))


def _markdown(docstring: str, to_manual: str = "../") -> str:
    def section(match: re.Match[str]) -> str:
        if match[1] == "Returns":
            return f"**Returns:** {' '.join(match[2].split())}\n"
        entries = re.split(r"^ {4}(?=\S)", match[2], flags=re.MULTILINE)[1:]
        return _table(_HEADINGS[match[1]], (entry.split(":", 1) for entry in entries))

    text = _SECTION.sub(section, f"{docstring}\n")
    return re.sub(r"\bdocs/([\w-]+\.md)", rf"[\1]({to_manual}\1)", text)


def _table(header: list[str], rows: Iterable[Sequence[str]]) -> str:
    """A table whose first column holds names from the code."""
    return table(header, ([re.sub(r"\w+", r"`\g<0>`", names), *rest] for names, *rest in rows))


if __name__ == "__main__":
    for file, text in pages().items():
        file.write_text(text, encoding="utf-8")
