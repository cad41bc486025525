"""The marks in OSM XML that osmium ignores: JOSM's deletions and Overpass's remarks."""

import bz2
import gzip
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, NamedTuple
from xml.parsers import expat

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open}
# A file with none of these bytes has no marks. A zero byte means UTF-16, which would hide the rest.
_SEARCH_BYTES = (b'"delete"', b"'delete'", b"<remark", b"\0")
_MAX_REMARK_PIECES = 1000
_BLOCK_BYTES = 1 << 22


class Marks(NamedTuple):
    deleted_ids: dict[str, list[int]]
    """The ids marked `action="delete"`, under "node", "way" or "relation"."""
    remarks: list[str]
    """The text of `<remark>` elements, in which Overpass reports a failure."""


def read_marks(path: Path) -> Marks:
    marks = Marks({}, [])
    with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as stream:
        if not _may_have_marks(stream):  # most files have none, and parsing in Python is slow
            return marks
        stream.seek(0)
        parser = expat.ParserCreate()
        parser.buffer_text = True

        def on_remark_text(text: str) -> None:
            if len(marks.remarks) < _MAX_REMARK_PIECES:
                marks.remarks.append(text)

        def on_element_start(name: str, attributes: dict[str, str]) -> None:
            parser.CharacterDataHandler = on_remark_text if name == "remark" else None
            if attributes.get("action") == "delete":
                marks.deleted_ids.setdefault(name, []).append(int(attributes.get("id", 0)))

        parser.StartElementHandler = on_element_start
        parser.ParseFile(stream)
    return marks


def _may_have_marks(stream: IO[bytes]) -> bool:
    window = b""
    while block := stream.read(_BLOCK_BYTES):
        window = window[-16:] + block  # the overlap finds what straddles two blocks
        if any(needle in window for needle in _SEARCH_BYTES):
            return True
    return False
