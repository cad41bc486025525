"""Where the cache lives, and the content digests that key and protect it."""

import contextlib
import functools
import os
import re
import time
from collections.abc import Callable
from pathlib import Path

import platformdirs
import xxhash

PACKAGE_DIR = Path(__file__).parent.parent

_REMEMBER_ABOVE_BYTES = 4_000_000  # smaller files are hashed within a millisecond or two
_BLOCK_BYTES = 1 << 20
# Parsing the code would add a tenth of a second to every start.
_PROSE = re.compile(rb'^ *(?:"{3}[\w`(](?s:.*?)"{3}|#.*)?\r?\n', re.MULTILINE)


def cache_dir() -> Path:
    chosen = os.environ.get("ROUTING_CACHE_DIR")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("osm-routing")


def content_digest(content: bytes | memoryview) -> str:
    return xxhash.xxh3_128_hexdigest(content)


def text_digest(*parts: object) -> str:
    return content_digest(ascii(parts).encode())


@functools.cache
def code_digest(*names: str) -> str:
    """Changes with what these modules and subpackages do, so that nothing they built outlives it.

    Docstrings, lines of comment and blank lines do not count.
    """
    paths = (PACKAGE_DIR / name for name in names)
    files = [
        file
        for path in paths
        for file in (sorted(path.rglob("*.py")) + sorted(path.rglob("*.toml")) or [path])
    ]
    return text_digest(*(without_prose(file.read_bytes()) for file in files))


def without_prose(source: bytes) -> bytes:
    """Source code without its docstrings, lines of comment and blank lines."""
    return _PROSE.sub(b"", source)


def file_digest(path: Path, *, skip_last_bytes: int = 0) -> str:
    """The digest of a file's content, remembered for a large file until it is next written."""
    status = path.stat()
    size = status.st_size - skip_last_bytes
    if size < _REMEMBER_ABOVE_BYTES or os.name == "nt":  # Windows has no change time
        return _hash(path, size)

    def settled_hash() -> str:
        # A write within the same tick of the file system's clock would leave the stamp as it is.
        tick_s = 0.02 if status.st_ctime_ns % 10**9 else 2.0
        time.sleep(min(tick_s, max(0, status.st_ctime + tick_s - time.time())))
        return _hash(path, size)

    return _remembered(_memo(status, size), settled_hash)


def forget_digest(path: Path, *, skip_last_bytes: int = 0) -> None:
    """Remove what `file_digest` remembered, before the file is deleted."""
    status = path.stat()
    with contextlib.suppress(OSError):
        _memo(status, status.st_size - skip_last_bytes).unlink()


def _memo(status: os.stat_result, size: int) -> Path:
    # The change time moves on every write, and unlike the modification time cannot be set back.
    stamp = text_digest(status.st_dev, status.st_ino, size, status.st_mtime_ns, status.st_ctime_ns)
    return cache_dir() / "digests" / stamp


def _remembered(memo: Path, work_out: Callable[[], str]) -> str:
    with contextlib.suppress(OSError):
        digest, _, check = memo.read_text(errors="replace").partition(" ")
        if check == text_digest(digest):
            return digest
    digest = work_out()
    with contextlib.suppress(OSError):
        memo.parent.mkdir(parents=True, exist_ok=True)
        memo.write_text(f"{digest} {text_digest(digest)}")
    return digest


def _hash(path: Path, size: int) -> str:
    hasher = xxhash.xxh3_128()
    with path.open("rb") as stream:
        for start in range(0, size, _BLOCK_BYTES):
            hasher.update(stream.read(min(_BLOCK_BYTES, size - start)))
    return hasher.hexdigest()
