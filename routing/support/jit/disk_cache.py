"""Saving compiled code on disk. docs/install.md says where.

This takes the place of numba's own cache, which has three faults for us. It misses a change to a
helper in another file. It reads no folder that it cannot write. And it numbers its files in an
index, which two processes that compile at once can mix up.
"""

import contextlib
import functools
import pickle
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult

from routing.support.digests import PACKAGE_DIR, content_digest, text_digest, without_prose
from routing.support.progress import notice

CANNOT_SAVE = "Compiled code cannot be saved. Set NUMBA_CACHE_DIR to a folder that can be written."

_IMPORT = re.compile(rb"\nfrom routing\.([\w.]+) import")
# These packages deal in files and text. Compiled code takes nothing from them, as a test checks, so
# a change to one recompiles nothing.
_PACKAGES_WITHOUT_KERNELS = "geocode", "io", "languages", "maps", "network.changes"

_unsaved_files: list[str] = []
_source_digests_by_record: defaultdict[str, set[str]] = defaultdict(set)


def is_all_saved() -> bool:
    """Whether all that this process has compiled is on disk."""
    return not _unsaved_files


def add_record_dependency(record_name: str, function: Callable[..., Any]) -> None:
    """Note that code for this class of record may contain a function that it does not import."""
    _source_digests_by_record[record_name].add(source_digest(function.__code__.co_filename))


class DiskCache(NullCache):  # type: ignore[misc]
    """The saved code of one function: a file for each processor and each set of argument types.

    A file begins with a checksum of the sources and of its own content. So one that is outdated,
    damaged or still being written is not used, and is written again.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        options: dict[str, Any],
        on_miss: Callable[[], None] = lambda: None,
    ) -> None:
        self._function_name, self._options, self._on_miss = function.__name__, options, on_miss
        self._source = Path(function.__code__.co_filename)
        # The digest is taken on import, since an upgrade may replace the files before any call.
        self._source_digest = source_digest(function.__code__.co_filename)

    def load_overload(self, argument_types: Any, target_context: Any) -> Any:
        """The compiled code, or None if no sound file has it."""
        name = self._file_name(argument_types, target_context)
        for folder in _cache_folders(self._source.parent):
            with contextlib.suppress(OSError):
                checksum, _, content = (folder / name).read_bytes().partition(b"\n")
                if checksum == self._checksum(argument_types, content):
                    return CompileResult._rebuild(target_context, *pickle.loads(content))
        self._on_miss()
        return None

    def save_overload(self, argument_types: Any, compiled: Any) -> None:
        """Write the compiled code into the first folder that can be written."""
        name = self._file_name(argument_types, compiled.target_context)
        content = serialize.dumps(compiled._replace(type_annotation=None)._reduce())
        checksum = self._checksum(argument_types, content)
        for folder in _cache_folders(self._source.parent):
            with contextlib.suppress(OSError):
                folder.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(checksum + b"\n" + content)
                return
        if not _unsaved_files:
            notice(f"{CANNOT_SAVE} Until then, every run compiles again.")
        _unsaved_files.append(name)

    def _file_name(self, argument_types: Any, target_context: Any) -> str:
        variant = text_digest(
            sys.implementation.cache_tag,
            [str(argument_type) for argument_type in argument_types],
            target_context.codegen().magic_tuple(),
            self._options,
            bool(numba.config.BOUNDSCHECK),
        )
        return f"{self._source.stem}.{self._function_name}.{variant[:16]}.jit"

    def _checksum(self, argument_types: Any, content: bytes) -> bytes:
        record_digests = {
            digest
            for argument_type in argument_types
            for record_name in getattr(argument_type, "record_names", ())
            for digest in _source_digests_by_record[record_name]
        }
        sources = self._source_digest, sorted(record_digests)
        return text_digest(sources, content_digest(content)).encode()


def _cache_folders(source_dir: Path) -> Iterator[Path]:
    # Outside the package, the name tells apart several installations of it.
    name = f"{source_dir.name}-{text_digest(str(source_dir))[:16]}"
    if numba.config.CACHE_DIR:
        yield Path(numba.config.CACHE_DIR, name)
    else:
        yield source_dir / "__pycache__"
    yield platformdirs.user_cache_path("numba") / name


@functools.cache
def source_digest(file: str) -> str:
    """A digest of numba's version, and of a file with the code that its kernels may contain."""
    digests = sorted(_digest_and_imports(source)[0] for source in _sources_of(file))
    return text_digest(digests, numba.__version__)


def _sources_of(file: str) -> set[str]:
    """A file, and all that it imports from this package, directly or through other files."""
    sources, waiting = set(), [file]
    while waiting:
        if (source := waiting.pop()) not in sources:
            sources.add(source)
            waiting += _digest_and_imports(source)[1]
    return sources


@functools.cache
def _digest_and_imports(file: str) -> tuple[str, list[str]]:
    source = without_prose(Path(file).read_bytes())
    modules = [name.decode() for name in _IMPORT.findall(b"\n" + source)]
    files = [_module_file(module) for module in modules if _may_be_compiled(module)]
    return content_digest(source), files


@functools.cache
def _may_be_compiled(module: str) -> bool:
    return not any(f"{module}.".startswith(f"{name}.") for name in _PACKAGES_WITHOUT_KERNELS)


@functools.cache
def _module_file(module: str) -> str:
    path = PACKAGE_DIR.joinpath(*module.split("."))
    return str(path / "__init__.py" if path.is_dir() else path.with_suffix(".py"))
