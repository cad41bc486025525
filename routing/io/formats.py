"""The kinds of file, other than OSM data and saved networks, that a network can be read from.

A file's name chooses its format. Importers are imported on use, since each has its own libraries.
"""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from routing.errors import InputError
from routing.importers.graph_files import GraphFiles, dimacs_coordinates_beside, tntp_nodes_beside
from routing.io.lines.files import LINE_FILE_ENDINGS, companion_files
from routing.io.lines.options import LineFileOptions
from routing.profiles.profile import CAR, Profile
from routing.storage.artifacts import Artifact
from routing.storage.files import FilePath, existing_file


class FormatOptions(LineFileOptions, total=False):
    """The keywords of `Router.from_file` that only some formats take.

    Their `repr` is part of the cache's key, so they are plain values such as text and numbers.
    """

    node_file: FilePath | None
    node_crs: str | None
    time_unit: str | None
    length_unit: str | None


class ReadRequest(NamedTuple):
    """What a format is asked to read."""

    path: Path
    companions: tuple[Path, ...]
    """What the format's `find_companions` returned."""
    profile: Profile
    metric: str | None
    """Either "time" or "distance", or None if the user chose neither."""
    options: Mapping[str, Any]
    """Those of the format's options that the user set."""


def _no_companions(path: Path, options: Mapping[str, Any]) -> tuple[Path, ...]:
    return ()


class FileFormat(NamedTuple):
    """One kind of file, and how to read it."""

    name: str
    """What messages call such a file, such as "a GraphML file"."""
    endings: tuple[str, ...]
    """How its name may end, in lower case."""
    read: Callable[[ReadRequest], dict[str, Artifact]]
    """Builds the artifacts "network" and "weights", and any others, such as "addresses".

    They are cached. Sentences in the network's `info["notices"]` are shown at every load.
    """
    options: tuple[str, ...] = ()
    """The `FormatOptions` that it takes."""
    find_companions: Callable[[Path, Mapping[str, Any]], tuple[Path, ...]] = _no_companions
    """From the path and the options, the other files that it reads. They key the cache too."""
    suits_any_profile: bool = False
    """Whether its roads say enough of themselves for a server to offer every profile."""


def _read_graphml(request: ReadRequest) -> dict[str, Artifact]:
    from routing.importers.networkx_graph import network_from_graphml

    metric = request.metric or "time"
    graph = network_from_graphml(request.path, request.profile, metric)
    return graph.network_artifacts | {"weights": Artifact.of(graph.weights)}


def _read_lines(request: ReadRequest) -> dict[str, Artifact]:
    from routing.io.lines.loading import artifacts_of_file

    return artifacts_of_file(request.path, request.profile, request.metric, request.options)


def _read_dimacs(request: ReadRequest) -> dict[str, Artifact]:
    from routing.importers.dimacs.road_network import network_from_dimacs

    return network_from_dimacs(_graph_files(request))


def _read_tntp(request: ReadRequest) -> dict[str, Artifact]:
    from routing.importers.tntp.road_network import network_from_tntp

    return network_from_tntp(_graph_files(request), request.options.get("node_crs"))


def _graph_files(request: ReadRequest) -> GraphFiles:
    if request.profile != CAR:
        raise InputError(
            f"{request.path.name} has its own costs, so no profile applies to it.",
            "Leave the profile out.",
        )
    node_file = request.companions[0] if request.companions else None
    units = request.options.get("time_unit"), request.options.get("length_unit")
    return GraphFiles(request.path, node_file, request.metric, *units)


def _node_file(
    find_beside: Callable[[Path], Path | None], path: Path, options: Mapping[str, Any]
) -> tuple[Path, ...]:
    node_file = options.get("node_file") or find_beside(path)
    return (existing_file(node_file),) if node_file else ()


FORMATS = (
    FileFormat("a GraphML file", (".graphml",), _read_graphml),
    FileFormat(
        "a file of GIS lines",
        LINE_FILE_ENDINGS,
        _read_lines,
        tuple(LineFileOptions.__annotations__),
        companion_files,
        suits_any_profile=True,
    ),
    FileFormat(
        "a DIMACS graph",
        (".gr", ".gr.gz"),
        _read_dimacs,
        ("node_file", "time_unit", "length_unit"),
        partial(_node_file, dimacs_coordinates_beside),
    ),
    FileFormat(
        "a TNTP network",
        (".tntp", ".tntp.gz"),
        _read_tntp,
        ("node_file", "node_crs", "time_unit", "length_unit"),
        partial(_node_file, tntp_nodes_beside),
    ),
)


_COMPANION_HINTS = {
    (".co", ".co.gz"): "Give the .gr file that these coordinates belong to.",
    (".osc", ".osc.gz", ".osc.bz2"): "Give the extract, and these changes with --update (updates).",
}


def format_of(path: Path) -> FileFormat | None:
    """The format that a file's name stands for, or None if it is to be read as OSM data.

    Raises:
        InputError: It is of a kind that only goes with another file.
    """
    name = path.name.lower()
    for endings, hint in _COMPANION_HINTS.items():
        if name.endswith(endings):
            raise InputError(f"{path.name} holds no network by itself.", hint)
    return next((kind for kind in FORMATS if name.endswith(kind.endings)), None)


def checked_options(
    path: Path, file_format: FileFormat | None, options: Mapping[str, Any]
) -> dict[str, Any]:
    """The options that are not None, in the order of their names.

    Raises:
        InputError: One is not an option of this format, and so would go unused.
    """
    chosen = {name: options[name] for name in sorted(options) if options[name] is not None}
    for name in chosen:
        if file_format and name in file_format.options:
            continue
        if takers := [kind.name for kind in FORMATS if name in kind.options]:
            raise InputError(
                f"The option {name} does not apply to {path.name}.",
                f"It is for {' or '.join(takers)}.",
            )
        raise InputError(f"There is no option {name} for loading a file.", "Check its spelling.")
    return chosen
