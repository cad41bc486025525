"""The saved format: a manifest, plain arrays and a checksum. See docs/saved-format.md.

A container holds named artifacts, which its manifest lists under "parts". Both saved networks and
the entries of the cache are containers.
"""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import xxhash
from numpy.lib.format import descr_to_dtype, dtype_to_descr

from routing.errors import InputError
from routing.storage.artifacts import Artifact
from routing.storage.files import FilePath, replacing
from routing.support.arrays import Array
from routing.support.digests import file_digest, forget_digest
from routing.support.memory import map_file

FORMAT_VERSION = 3

_MAGIC = b"ROUTING\n"
_HEADER_BYTES = 16  # The header is the magic and then the manifest's length.
_DIGEST_BYTES = 16
_ALIGNMENT_BYTES = 64  # Each array starts on a cache line.


class Contents(NamedTuple):
    """What a container holds."""

    format_version: int
    artifacts: dict[str, Artifact]
    """The artifacts, by name."""


def is_container(path: Path) -> bool:
    """Whether a file begins as a container does, whatever its name."""
    with path.open("rb") as stream:
        return stream.read(len(_MAGIC)) == _MAGIC


def write(path: FilePath, artifacts: Mapping[str, Artifact]) -> str:
    """Write a container, and return its digest. On a failure, any earlier file stays as it was."""
    manifest: dict[str, Any] = {"format_version": FORMAT_VERSION, "parts": {}}
    blocks: list[Array] = []
    offset = 0
    for name, artifact in artifacts.items():
        layout = {}
        for key, array in artifact.arrays.items():
            layout[key] = {
                "dtype": dtype_to_descr(array.dtype),
                "shape": array.shape,
                "offset": offset,
            }
            blocks.append(np.ascontiguousarray(array).reshape(-1).view(np.uint8))
            offset += _aligned(array.nbytes)
        manifest["parts"][name] = {
            "version": artifact.version,
            "info": artifact.info,
            "arrays": layout,
        }
    text = json.dumps(manifest).encode()
    header = np.frombuffer(_MAGIC + len(text).to_bytes(8, "little") + text, np.uint8)

    hasher = xxhash.xxh3_128()
    with replacing(path) as draft, draft.open("wb") as stream:
        for block in [header, *blocks]:
            for piece in (block.data, bytes(_aligned(len(block)) - len(block))):
                stream.write(piece)
                hasher.update(piece)
        stream.write(hasher.digest())
    return hasher.hexdigest()


def read(path: Path) -> Contents:
    """Copy a file into memory, where nothing that happens to the file can reach it."""
    data = np.fromfile(path, np.uint8).data
    return _contents(path, data, xxhash.xxh3_128_hexdigest(data[:-_DIGEST_BYTES]))


def mapped(path: Path, written_digest: str | None = None) -> Contents:
    """Map a file into memory. It must never be written to again, only replaced or deleted.

    A process that has just written it gives what `write` returned, and so need not read it all.
    """
    with path.open("rb") as stream:
        data = map_file(stream)
    digest = written_digest or file_digest(path, skip_last_bytes=_DIGEST_BYTES)
    return _contents(path, memoryview(data), digest)


def delete(path: Path) -> None:
    """Delete a container, and the record of its digest that `mapped` left in the cache."""
    forget_digest(path, skip_last_bytes=_DIGEST_BYTES)
    path.unlink()


def _contents(path: Path, data: memoryview, digest: str) -> Contents:
    """Parse a container's bytes, of which all but the stored checksum have this `digest`.

    A damaged file must be refused here, since kernels check no index.
    """
    if len(data) < _HEADER_BYTES + _DIGEST_BYTES or data[-_DIGEST_BYTES:].hex() != digest:
        raise InputError(f"{path} is damaged or incomplete.", "Copy it again, or prepare it anew.")
    manifest_end = _HEADER_BYTES + int.from_bytes(data[len(_MAGIC) : _HEADER_BYTES], "little")
    manifest = json.loads(bytes(data[_HEADER_BYTES:manifest_end]))
    if manifest["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {manifest['format_version']}, and this release reads "
            f"up to version {FORMAT_VERSION}.",
            "Upgrade osm-routing.",
        )

    def array(dtype: Any, shape: list[int], offset: int) -> Array:
        start = _aligned(manifest_end) + offset
        return np.frombuffer(data, descr_to_dtype(dtype), math.prod(shape), start).reshape(shape)

    # In format version 1, the artifacts had no versions.
    def artifact(arrays: dict[str, Any], info: dict[str, Any], version: int = 1) -> Artifact:
        return Artifact(version, {key: array(**spec) for key, spec in arrays.items()}, info)

    artifacts = {name: artifact(**entry) for name, entry in manifest["parts"].items()}
    return Contents(manifest["format_version"], artifacts)


def _aligned(size_bytes: int) -> int:
    return size_bytes + -size_bytes % _ALIGNMENT_BYTES
