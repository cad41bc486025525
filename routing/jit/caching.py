"""Keeping compiled code on disk. docs/install.md says where.

numba's own cache would miss a changed helper, reads no folder that it cannot write, and numbers its
files in an index, which two processes that compile at once can mix up.
"""

import contextlib
import functools
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numba
import platformdirs

from routing.progress import notice
from routing.storage.digests import PACKAGE_DIR, content_digest, text_digest

_IMPORT = re.compile(rb"^from routing\.([\w.]+) import", re.MULTILINE)

CANNOT_KEEP = "Compiled code cannot be saved. Set NUMBA_CACHE_DIR to a folder that can be written."

_unkept: list[str] = []


def is_all_kept() -> bool:
    """Whether all that this process has compiled is on disk."""
    return not _unkept


class Entry:
    """The file for one variant of a function. It is headed by a digest of its sources and content.

    So one that is outdated, damaged or still being written is not used, and is written again.
    """

    def __init__(self, function: Callable[..., Any], stamp: str, *variant: object) -> None:
        self._source, self._stamp = Path(function.__code__.co_filename), stamp
        key = text_digest(sys.implementation.cache_tag, *variant)[:16]
        self._name = f"{self._source.stem}.{function.__name__}.{key}.jit"

    def read(self) -> bytes | None:
        for folder in _folders(self._source.parent):
            with contextlib.suppress(OSError):
                seal, _, content = (folder / self._name).read_bytes().partition(b"\n")
                if seal == self._seal(content):
                    return content
        return None

    def write(self, content: bytes) -> None:
        for folder in _folders(self._source.parent):
            with contextlib.suppress(OSError):
                sealed = self._seal(content) + b"\n" + content
                folder.mkdir(parents=True, exist_ok=True)
                (folder / self._name).write_bytes(sealed)
                return
        if not _unkept:
            notice(f"{CANNOT_KEEP} Until then, every run compiles again.")
        _unkept.append(self._name)

    def _seal(self, content: bytes) -> bytes:
        return text_digest(self._stamp, content_digest(content)).encode()


def _folders(source_dir: Path) -> Iterator[Path]:
    own = f"{source_dir.name}-{text_digest(str(source_dir))[:16]}"  # installations may differ
    if numba.config.CACHE_DIR:
        yield Path(numba.config.CACHE_DIR, own)
    else:
        yield source_dir / "__pycache__"
    yield platformdirs.user_cache_path("numba") / own


@functools.cache
def source_stamp(file: str) -> str:
    """Changes with numba, a file, and those of this package that it imports, directly or not."""
    digests, waiting = {}, [Path(file)]
    while waiting:
        if (source := waiting.pop()) not in digests:
            digests[source], imported = _read(source)
            waiting += imported
    return text_digest(sorted(digests.values()), numba.__version__)


@functools.cache
def _read(file: Path) -> tuple[str, list[Path]]:
    source = file.read_bytes()
    modules = [PACKAGE_DIR.joinpath(*name.decode().split(".")) for name in _IMPORT.findall(source)]
    files = [path / "__init__.py" if path.is_dir() else path.with_suffix(".py") for path in modules]
    return content_digest(source), files
