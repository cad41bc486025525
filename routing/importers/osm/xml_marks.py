"""The marks in OSM XML that osmium ignores: JOSM's deletions and Overpass's remarks."""

import bz2
import gzip
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, NamedTuple
from xml.parsers import expat

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open}
_SIGNS = (b'"delete"', b"'delete'", b"<remark", b"\0")  # the last means UTF-16, which hides them
_MAX_REMARK_PIECES = 1000
_BLOCK_BYTES = 1 << 22


class Marks(NamedTuple):
    deleted_ids: dict[str, list[int]]
    """By kind of element: node, way or relation."""
    remarks: list[str]


def read_marks(path: Path) -> Marks:
    marks = Marks({}, [])
    with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as stream:
        if not _has_sign(stream):  # most files: spare them a parse in Python
            return marks
        stream.seek(0)
        parser = expat.ParserCreate()
        parser.buffer_text = True

        def remark(text: str) -> None:
            if len(marks.remarks) < _MAX_REMARK_PIECES:
                marks.remarks.append(text)

        def start(name: str, attributes: dict[str, str]) -> None:
            parser.CharacterDataHandler = remark if name == "remark" else None
            if attributes.get("action") == "delete":
                marks.deleted_ids.setdefault(name, []).append(int(attributes.get("id", 0)))

        parser.StartElementHandler = start
        parser.ParseFile(stream)
    return marks


def _has_sign(stream: IO[bytes]) -> bool:
    window = b""
    while block := stream.read(_BLOCK_BYTES):
        window = window[-16:] + block
        if any(sign in window for sign in _SIGNS):
            return True
    return False
