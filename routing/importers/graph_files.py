"""What the readers of DIMACS and TNTP files share: finding and opening files, and naming lines."""

import gzip
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path
from typing import NamedTuple

from routing.errors import InputError, file_error, quoted


class GraphFiles(NamedTuple):
    """A graph to read, and what the user says of it."""

    path: Path
    node_file: Path | None
    """The file of the nodes' coordinates."""
    metric: str | None
    time_unit: str | None
    length_unit: str | None


def dimacs_coordinates_beside(path: Path) -> Path | None:
    """The .co file of a graph. In the challenge, travel times share that of the distances."""
    stem = re.sub(r"\.gr(\.gz)?$", "", path.name.lower())
    stems = stem, stem.replace("-t.", "-d.", 1)
    return _file_beside(path, (f"{name}.co" for name in stems))


def tntp_nodes_beside(path: Path) -> Path | None:
    """The node file of a network, such as Town_node.tntp for Town_net.tntp."""
    name = path.name.lower().removesuffix(".gz")
    return _file_beside(
        path, (re.sub(r"(.*)net(work)?", rf"\1{word}", name) for word in ("node", "nodes"))
    )


@contextmanager
def open_bytes(path: Path) -> Iterator[BufferedIOBase]:
    """Open a file, through gzip if its name ends in .gz."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            yield stream
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(
            f"Cannot unpack {path.name}: {error}.",
            "Download it again. If it is unpacked already, take .gz off its name.",
        ) from None
    except OSError as error:
        raise file_error(f"Cannot read {path}: {error.strerror}.", error) from None


def line_error(path: Path, line_number: int, line: str, fault: str, hint: str = "") -> InputError:
    """The error for one line. `fault` is written to follow the quoted line."""
    shown = quoted(" ".join(line.split()))
    return InputError(f"{path.name}, line {line_number}: {shown} {fault}.", hint)


def _file_beside(path: Path, names: Iterable[str]) -> Path | None:
    """Another file in the same folder, with the first of these names, in any case or gzipped."""
    by_name = {file.name.lower(): file for file in sorted(path.parent.glob("*")) if file != path}
    candidates = (name + ending for name in names for ending in ("", ".gz"))
    return next((by_name[name] for name in candidates if name in by_name), None)
