"""The options for a network that is a file of GIS lines."""

from dataclasses import dataclass
from typing import Annotated, Any

from typer import Option


def _option(metavar: str, text: str) -> Any:
    return Option(metavar=metavar, help=text, rich_help_panel="GIS lines")


@dataclass(frozen=True, kw_only=True)
class LineFileOptionGroup:
    """How to read the lines. `--layer`, `--crs` and `--encoding` are about tables of places."""

    network_layer: Annotated[
        str | None, _option("NAME", "The layer of GIS lines, if the network has several.")
    ] = None
    network_crs: Annotated[
        str | None,
        _option("CODE", "The GIS lines' CRS, if it is missing or wrong, like EPSG:3067."),
    ] = None
    network_encoding: Annotated[
        str | None, _option("NAME", "The encoding of a network's Shapefile, such as cp1250.")
    ] = None
    speed_kph: Annotated[
        str | None, _option("COLUMN|N", "The GIS lines' speeds in km/h, or one speed for all.")
    ] = None
    speed_mph: Annotated[
        str | None, _option("COLUMN|N", "The GIS lines' speeds in mph, or one speed for all.")
    ] = None
    oneway_column: Annotated[
        str | None, _option("COLUMN", "The GIS lines' directions: yes, no and -1, or FT, TF and B.")
    ] = None
    name_column: Annotated[
        str | None, _option("COLUMNS", "The GIS lines' names, or their parts: PREFIX,NAME,TYPE.")
    ] = None
    class_column: Annotated[str | None, _option("COLUMN", "The GIS lines' road classes.")] = None
    cost_column: Annotated[
        str | None, _option("COLUMNS", "The GIS lines' costs: COST, or COST,REVERSE_COST.")
    ] = None
    level_column: Annotated[
        str | None, _option("COLUMNS", "The GIS lines' levels: LEVEL, or FROM,TO for their ends.")
    ] = None
    join_crossings: Annotated[
        bool | None,
        Option(
            "--join-crossings/--no-join-crossings",
            help="Join GIS lines where they cross. Default: only with one column of levels.",
            show_default=False,
            rich_help_panel="GIS lines",
        ),
    ] = None
    tolerance_m: Annotated[
        float | None,
        _option("METRES", "How far an end may be from a GIS line it joins. Default: 0.5."),
    ] = None

    def line_keywords(self) -> dict[str, Any]:
        """The options as the keywords of `Router.from_file`."""
        return {
            "layer": self.network_layer,
            "crs": self.network_crs,
            "encoding": self.network_encoding,
            "speed_kph": _number_or_column(self.speed_kph),
            "speed_mph": _number_or_column(self.speed_mph),
            "oneway": self.oneway_column,
            "name": _columns(self.name_column),
            "road_class": self.class_column,
            "cost": _columns(self.cost_column),
            "level": _columns(self.level_column),
            "join_crossings": self.join_crossings,
            "tolerance_m": self.tolerance_m,
        }


def _number_or_column(text: str | None) -> str | float | None:
    try:
        return text and float(text.replace(",", "."))
    except ValueError:
        return text


def _columns(text: str | None) -> list[str] | None:
    return None if text is None else text.split(",")
