"""The saved format: a manifest, plain arrays and a checksum. See docs/saved-format.md."""

import json
import math
import mmap
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, get_type_hints

import numpy as np
import xxhash
from numpy.lib.format import descr_to_dtype, dtype_to_descr

from routing.arrays import Array
from routing.errors import InputError
from routing.storage.digests import file_digest
from routing.storage.files import FilePath, replacing

FORMAT_VERSION = 1

_MAGIC = b"ROUTING\n"
_HEADER_BYTES = 16  # the magic, then the manifest's length
_DIGEST_BYTES = 16
_ALIGNMENT_BYTES = 64  # a cache line

Record = TypeVar("Record", bound=tuple[Any, ...])


class Part(NamedTuple):
    """One thing that is built and stored as a whole, such as a network or its landmarks."""

    arrays: dict[str, Array]
    info: dict[str, Any]
    """Anything that JSON can hold."""

    @classmethod
    def of(cls, record: tuple[Any, ...], **info: Any) -> "Part":
        """Flatten a named tuple of arrays, plain values and other such tuples."""
        part = cls({}, info)
        for name, value in _leaves(record, ""):
            (part.arrays if isinstance(value, np.ndarray) else part.info)[name] = value
        return part

    def to(self, kind: type[Record], prefix: str = "") -> Record:
        """The inverse of `of`."""
        values: list[Any] = []
        for field, annotation in get_type_hints(kind).items():
            name = prefix + field
            if hasattr(annotation, "_fields"):
                values.append(self.to(annotation, f"{name}."))
            else:
                values.append(self.arrays[name] if name in self.arrays else self.info[name])
        return kind(*values)

    @property
    def size_bytes(self) -> int:
        return sum(array.nbytes for array in self.arrays.values())


def is_container(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(len(_MAGIC)) == _MAGIC


def write(path: FilePath, parts: Mapping[str, Part]) -> None:
    manifest: dict[str, Any] = {"format_version": FORMAT_VERSION, "parts": {}}
    blocks: list[Array] = []
    offset = 0
    for name, part in parts.items():
        layout = {}
        for key, array in part.arrays.items():
            layout[key] = {
                "dtype": dtype_to_descr(array.dtype),
                "shape": array.shape,
                "offset": offset,
            }
            blocks.append(np.ascontiguousarray(array).reshape(-1).view(np.uint8))
            offset += _aligned(array.nbytes)
        manifest["parts"][name] = {"info": part.info, "arrays": layout}
    text = json.dumps(manifest).encode()
    header = np.frombuffer(_MAGIC + len(text).to_bytes(8, "little") + text, np.uint8)

    hasher = xxhash.xxh3_128()
    with replacing(path) as draft, draft.open("wb") as stream:
        for block in [header, *blocks]:
            for piece in (block.data, bytes(_aligned(len(block)) - len(block))):
                stream.write(piece)
                hasher.update(piece)
        stream.write(hasher.digest())


def read(path: Path) -> tuple[dict[str, Part], str]:
    """Map a file into memory, and give its checksum, which must hold: kernels check no index."""
    damaged = InputError(f"{path} is damaged or incomplete. Copy it again, or prepare it anew.")
    with path.open("rb") as stream:
        if path.stat().st_size < _HEADER_BYTES + _DIGEST_BYTES:
            raise damaged
        # Copy-on-write, because numba compiles anew for read-only arrays.
        data = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_COPY)
    digest = data[-_DIGEST_BYTES:].hex()
    if digest != file_digest(path, skip_last_bytes=_DIGEST_BYTES):
        raise damaged

    manifest_end = _HEADER_BYTES + int.from_bytes(data[len(_MAGIC) : _HEADER_BYTES], "little")
    manifest = json.loads(data[_HEADER_BYTES:manifest_end])
    if manifest["format_version"] != FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {manifest['format_version']}, and this release reads "
            f"version {FORMAT_VERSION}. Upgrade osm-routing."
        )

    def mapped(dtype: Any, shape: list[int], offset: int) -> Array:
        start = _aligned(manifest_end) + offset
        return np.frombuffer(data, descr_to_dtype(dtype), math.prod(shape), start).reshape(shape)

    parts = {
        name: Part({key: mapped(**spec) for key, spec in part["arrays"].items()}, part["info"])
        for name, part in manifest["parts"].items()
    }
    return parts, digest


def _aligned(size_bytes: int) -> int:
    return size_bytes + -size_bytes % _ALIGNMENT_BYTES


def _leaves(record: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    for field, value in record._asdict().items():
        if hasattr(value, "_fields"):
            yield from _leaves(value, f"{prefix}{field}.")
        else:
            yield prefix + field, value
