"""Finding the layers of a GIS file, and choosing the one that a user means."""

import re
from pathlib import Path
from typing import Any

from routing.errors import InputError, quoted

_ZIPPED_SUFFIXES = ".shp", ".gpkg", ".geojson", ".fgb"
# GDAL shows every GPX file as these layers. Each list is in order of preference.
_GPX_POINT_LAYERS = "waypoints", "route_points", "track_points"
GPX_SHAPE_LAYERS = "tracks", "routes", "waypoints"

LayerInfo = dict[str, Any]
"""What `pyogrio.read_info` says of a layer."""


def layers_of(path: Path, name: str | None) -> list[LayerInfo]:
    """The layer of this name, in any letter case, or without a name all of them."""
    import pyogrio

    names = [layer for layer, _ in pyogrio.list_layers(path)]
    wanted = None if name is None else name.strip().casefold()
    chosen = [layer for layer in names if wanted in (None, layer.casefold())]
    if not chosen:
        all_names = ", ".join(map(quoted, names)) or "none"
        raise InputError(f"{path.name} has no layer {quoted(name or '')}.", f"It has: {all_names}.")
    return [pyogrio.read_info(path, layer, force_feature_count=True) for layer in chosen]


def filled_layers(layers: list[LayerInfo], gpx_names: tuple[str, ...]) -> list[LayerInfo]:
    """The layers that have features. Of a GPX file, those among `gpx_names`, in that order."""
    if len(layers) > 1 and layers[0]["driver"] == "GPX":
        layers = [layer for name in gpx_names for layer in layers if layer["layer_name"] == name]
    filled = [layer for layer in layers if layer["features"]]
    # A GeoPackage keeps styles and notes in tables without shapes.
    return [layer for layer in filled if layer["geometry_type"]] or filled


def only_layer(path: Path, name: str | None) -> LayerInfo:
    filled = filled_layers(layers_of(path, name), _GPX_POINT_LAYERS)
    if not filled:
        raise InputError(f"{path.name} has no features.", "Export it again with some.")
    if len(filled) > 1 and filled[0]["driver"] != "GPX":
        raise InputError(
            f"{path.name} has the layers {layer_names(filled)}.", "Choose with --layer."
        )
    return filled[0]


def datasets_of(path: Path) -> list[Path]:
    """The file itself or, for a zip, GDAL's name for each GIS file in any of its folders."""
    if path.suffix.lower() != ".zip":
        return [path]
    import zipfile

    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.namelist()
    except zipfile.BadZipFile:
        raise InputError(
            f"{path.name} is no zip file, or is cut short.", "Copy it again."
        ) from None
    return [
        Path(f"/vsizip/{{{path}}}/{member}")
        for member in members
        # A Mac adds a file of its own beside each, with a name that begins with a dot.
        if member.lower().endswith(_ZIPPED_SUFFIXES) and not Path(member).name.startswith(".")
    ]


def line_layer_name(path: Path, layers: dict[str, LayerInfo], wanted: str | None) -> str:
    """The layer that the user named, or else the only one of lines."""
    listed = ", ".join(f"{quoted(name)} ({info['geometry_type']})" for name, info in layers.items())
    has = f"Its layers with shapes are: {listed}." if layers else "It has no features with shapes."
    if wanted is not None:
        for name in layers:
            if name.casefold() == wanted.strip().casefold():
                return name
        raise InputError(f"{path.name} has no layer of lines called {quoted(wanted)}.", has)
    kinds = {name: info["geometry_type"] for name, info in layers.items()}
    # A layer of mixed shapes may hold lines too.
    names = [name for name in kinds if re.search("Line|Curve$|Unknown|Collection", kinds[name])]
    if not names:
        raise InputError(f"{path.name} has no layer of lines, which a network needs.", has)
    if len(names) > 1:
        raise InputError(
            f"{path.name} has several layers of lines: {', '.join(map(quoted, names))}.",
            "Choose one with layer= or --network-layer.",
        )
    return names[0]


def layer_names(layers: list[LayerInfo]) -> str:
    return ", ".join(quoted(layer["layer_name"]) for layer in layers)
