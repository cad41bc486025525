"""The options that several subcommands share."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from routing.errors import InputError, quoted
from routing.progress import notice
from routing.storage.files import PAGE_SUFFIXES, require_suffix, require_writable

if TYPE_CHECKING:
    from routing.router import Router

Json = Annotated[bool, Option("--json", help="Print JSON.")]
Tiles = Annotated[
    bool, Option("--tiles", help="Show OSM's tiles under the map. The page then uses the network.")
]
BoundWeight = Annotated[
    float | None, Option(metavar="W", help="For weighted: the bound's weight. Default: 2.")
]
BeamWidth = Annotated[
    int | None, Option(metavar="N", help="For beam: the open list's size. Default: 200.")
]


def _page_name(path: Path | None) -> Path | None:
    if path:
        require_suffix(path, PAGE_SUFFIXES)
    return path


MapFile = Annotated[
    Path | None,
    Option("--map", metavar="FILE.html", help="Write a self-contained map.", callback=_page_name),
]


@dataclass(frozen=True)
class Data:
    """Which network to load."""

    osm: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="An OSM file, GraphML or a saved network. Default: the sample."
        ),
    ] = None
    region: Annotated[
        str | None, Option(metavar="NAME", help="Download a country or region from Geofabrik.")
    ] = None
    place: Annotated[
        str | None, Option(metavar="NAME", help="Download a town or district from Overpass.")
    ] = None
    profile: Annotated[
        str | None, Option(metavar="NAME", help="car (the default), bike or foot.")
    ] = None
    metric: Annotated[
        str | None, Option(metavar="NAME", help="Minimise time (the default) or distance.")
    ] = None
    geocoder: Annotated[
        str,
        Option(metavar="NAME", help="offline, or nominatim, which sends addresses to a server."),
    ] = "offline"
    max_snap_m: Annotated[
        float, Option(metavar="METRES", help="How far a location may be from a road.")
    ] = 1000
    connectors: Annotated[
        bool | None,
        Option(
            "--connectors/--no-connectors",
            help="Count the straight way to and from the road. Default: on foot only.",
            show_default=False,
        ),
    ] = None

    def load(self) -> "Router":
        from routing.router import Router

        if sum(source is not None for source in (self.osm, self.region, self.place)) > 1:
            raise InputError("Give only one of --osm, --region and --place.")
        options: Any = {
            "profile": self.profile,
            "metric": self.metric,
            "geocoder": self.geocoder,
            "max_snap_m": self.max_snap_m,
            "connectors": self.connectors,
        }
        if self.osm is not None:
            return Router.from_file(self.osm, **options)
        if self.region is not None:
            return Router.from_region(self.region, **options)
        if self.place is not None:
            return Router.from_place(self.place, **options)
        notice("Using the sample, central Helsinki. For other data: --osm, --region or --place.")
        return Router.sample(**options)

    def check_outputs(self, *outputs: Path | None, changes: "RoadChanges | None" = None) -> None:
        """Refuse, before any work is done, what could not or must not be written."""
        for output in filter(None, outputs):
            require_writable(output, self.osm, *(changes and changes.close) or ())


@dataclass(frozen=True)
class RoadChanges:
    """What to change about the roads for this run."""

    avoid: Annotated[
        list[str] | None, Option(metavar="KIND", help="tolls, motorways or ferries. Repeatable.")
    ] = None
    close: Annotated[
        list[str] | None,
        Option(metavar="WAY|FILE", help="An OSM way id, or a file of polygons. Repeatable."),
    ] = None
    slow: Annotated[
        list[str] | None,
        Option(metavar="WAY=FACTOR", help="Multiply a way's duration. Repeatable."),
    ] = None

    def keywords(self) -> dict[str, Any]:
        """As `Router`'s queries take them."""
        return {
            "avoid": [kind for text in self.avoid or () for kind in text.split(",")],
            "close": [item for text in self.close or () for item in _closures(text)],
            "slow": dict(map(_slowing, self.slow)) if self.slow else None,
        }


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take `Data` and `RoadChanges` whole, while Typer sees their fields."""
    parameters = inspect.signature(command).parameters
    groups = {n: p.annotation for n, p in parameters.items() if p.annotation in (Data, RoadChanges)}
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @functools.wraps(command)
    def grouped(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{field: values.pop(field) for field in fields[name]})
        command(**values)

    flat = [parameter for name, parameter in parameters.items() if name not in groups]
    flat += [field for group in fields.values() for field in group.values()]
    keywords = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in flat]
    grouped.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    grouped.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return grouped


def _closures(text: str) -> list[Any]:
    try:
        return [int(way_id) for way_id in text.split(",")]
    except ValueError:
        from routing.results.gis_files import read_polygons

        return read_polygons(text)


def _slowing(text: str) -> tuple[int, float]:
    way_id, _, factor = text.partition("=")
    try:
        return int(way_id), float(factor)
    except ValueError:
        raise InputError(
            f"--slow {quoted(text)} is not a way id and a factor, like 4711=2.5."
        ) from None
