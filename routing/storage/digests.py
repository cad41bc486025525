"""Where the cache lives, and the content digests that key and protect it."""

import contextlib
import functools
import os
import time
from pathlib import Path

import platformdirs
import xxhash

PACKAGE_DIR = Path(__file__).parent.parent

_REMEMBER_ABOVE_BYTES = 4_000_000  # smaller files are hashed within a millisecond or two
_BLOCK_BYTES = 1 << 20


def cache_dir() -> Path:
    chosen = os.environ.get("ROUTING_CACHE_DIR")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("osm-routing")


def text_digest(*parts: object) -> str:
    return xxhash.xxh3_128_hexdigest(ascii(parts).encode())


@functools.cache
def code_digest(*folders: str) -> str:
    """Changes with the code in these subpackages, so that nothing it built outlives it."""
    files = list(PACKAGE_DIR.glob("*.py"))
    for folder in folders:
        files += [file for file in (PACKAGE_DIR / folder).glob("*.*") if file.is_file()]
    return xxhash.xxh3_128_hexdigest(b"".join(file.read_bytes() for file in sorted(files)))


def file_digest(path: Path, *, skip_last_bytes: int = 0) -> str:
    """The digest of a file's content, remembered for a large file until it is next written."""
    status = path.stat()
    size = status.st_size - skip_last_bytes
    if size < _REMEMBER_ABOVE_BYTES or os.name == "nt":  # Windows has no change time
        return _hash(path, size)

    # The change time moves on every write, and unlike the modification time cannot be set back.
    stamp = text_digest(status.st_dev, status.st_ino, size, status.st_mtime_ns, status.st_ctime_ns)
    memo = cache_dir() / "digests" / stamp
    with contextlib.suppress(OSError):
        digest, _, check = memo.read_text(errors="replace").partition(" ")
        if check == text_digest(digest):
            return digest

    # A write within the same tick of the file system's clock would leave the stamp as it is.
    tick_s = 0.02 if status.st_ctime_ns % 10**9 else 2.0
    time.sleep(min(tick_s, max(0, status.st_ctime + tick_s - time.time())))
    digest = _hash(path, size)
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
