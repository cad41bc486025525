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

_REMEMBER_ABOVE_BYTES = 4_000_000  # Smaller files are hashed within a millisecond or two.
_BLOCK_BYTES = 1 << 20
# A docstring, a line of comment or a blank line, with the line break before it, which is quicker
# to find than the start of a line. Parsing the code would add a tenth of a second to every start.
_PROSE = re.compile(rb'\n *+(?:"{3}[\w`(][^"]*(?:"(?!"")[^"]*)*"{3}|#.*)?\r?(?=\n)')
_CODE_SUFFIXES = ".py", ".toml"


def cache_dir() -> Path:
    """The folder of the cache: ROUTING_CACHE_DIR, or else the system's usual place."""
    setting = os.environ.get("ROUTING_CACHE_DIR")
    return Path(setting).expanduser() if setting else platformdirs.user_cache_path("osm-routing")


def digests_dir() -> Path:
    """The folder in which the digests of large files are remembered."""
    return cache_dir() / "digests"


def content_digest(content: bytes | memoryview) -> str:
    """The XXH3 digest of some bytes, as 32 hexadecimal digits."""
    return xxhash.xxh3_128_hexdigest(content)


def text_digest(*values: object) -> str:
    """The digest of the `repr` of some values."""
    return content_digest(ascii(values).encode())


@functools.cache
def code_digest(*names: str) -> str:
    """A digest of some of this package's code, for the key of whatever that code builds.

    Docstrings, lines of comment and blank lines do not count.

    Args:
        *names: Files and folders within the package, such as "io/sources.py" or "network".

    Raises:
        FileNotFoundError: A name stands for no code, and so could not tell when that changes.
    """
    files = [file for name in names for file in code_files(name)]
    return text_digest(*(content_digest(without_prose(file.read_bytes())) for file in files))


def code_files(name: str) -> list[Path]:
    """The files that one name of `code_digest` stands for."""
    path = PACKAGE_DIR / name
    if path.is_file():
        return [path]
    files: list[Path] = []
    for folder, subfolders, file_names in os.walk(path):
        subfolders[:] = sorted(set(subfolders) - {"__pycache__"})
        files += [
            Path(folder, file) for file in sorted(file_names) if file.endswith(_CODE_SUFFIXES)
        ]
    if not files:
        raise FileNotFoundError(f"A cache key depends on {path}, but there is no such code.")
    return files


def without_prose(source: bytes) -> bytes:
    """Source code without its docstrings, lines of comment and blank lines."""
    return _PROSE.sub(b"", b"\n" + source)[1:]


def file_digest(path: Path, *, skip_last_bytes: int = 0) -> str:
    """The digest of a file's content, remembered for a large file until it is next written."""
    status = path.stat()
    size = status.st_size - skip_last_bytes
    if size < _REMEMBER_ABOVE_BYTES or os.name == "nt":  # Windows has no change time.
        return _hash(path, size)

    def settled_hash() -> str:
        # A write within the same tick of the file system's clock would leave the stamp as it is.
        tick_s = 0.02 if status.st_ctime_ns % 10**9 else 2.0
        time.sleep(min(tick_s, max(0, status.st_ctime + tick_s - time.time())))
        return _hash(path, size)

    return _remembered(_memo_file(status, size), settled_hash)


def forget_digest(path: Path, *, skip_last_bytes: int = 0) -> None:
    """Remove what `file_digest` remembered, before the file is deleted."""
    status = path.stat()
    with contextlib.suppress(OSError):
        _memo_file(status, status.st_size - skip_last_bytes).unlink()


def _memo_file(status: os.stat_result, size: int) -> Path:
    """The file that remembers the digest of the first `size` bytes of a file with this status."""
    # The change time moves on every write, and unlike the modification time cannot be set back.
    stamp = text_digest(status.st_dev, status.st_ino, size, status.st_mtime_ns, status.st_ctime_ns)
    return digests_dir() / stamp


def _remembered(memo: Path, compute: Callable[[], str]) -> str:
    """The digest in a memo, which is computed and written first if that is missing or damaged."""
    with contextlib.suppress(OSError):
        digest, _, check = memo.read_text(errors="replace").partition(" ")
        if check == text_digest(digest):
            return digest
    digest = compute()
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
