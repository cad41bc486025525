"""Downloads in the cache folder: each is fetched once, and appears whole or not at all."""

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from routing.errors import file_error
from routing.storage.files import remove_drafts, replacing
from routing.support.digests import cache_dir
from routing.support.progress import notice

_QUIET_WAIT_S = 3  # a longer wait for a lock is announced


def folder(*names: str) -> Path:
    """A path within the cache's folder of downloads. Nothing is created."""
    return cache_dir().absolute().joinpath("downloads", *names)


def is_stored(file: Path) -> bool:
    try:
        return file.stat().st_size > 0
    except OSError:
        return False


def store_once(file: Path, download: Callable[[Path], None]) -> None:
    """Create the file unless it exists, by letting `download` write a draft that then becomes it.

    The file must have a folder to itself, since that is locked and cleared of old drafts.
    """
    with locked(file.parent):
        if is_stored(file):  # another process fetched it while this one waited
            return
        remove_drafts(file.parent)
        with replacing(file) as draft:
            download(draft)


@contextmanager
def locked(directory: Path) -> Iterator[None]:
    """Create a folder, and keep other threads and processes out of it while the block runs."""
    with ExitStack() as stack:
        try:
            directory.mkdir(parents=True, exist_ok=True)
            lock = FileLock(directory / "lock")
            try:
                stack.enter_context(lock.acquire(timeout=_QUIET_WAIT_S))
            except Timeout:
                notice(f"Waiting for another download into {directory}.")
                stack.enter_context(lock)
        except OSError as error:
            raise file_error(
                f"Cannot keep downloads in {directory}: {error.strerror}. "
                "Set ROUTING_CACHE_DIR to a folder that can be written.",
                error,
            ) from None
        yield


def read_json(file: Path) -> Any:
    """The stored value, or None if it is missing or damaged."""
    try:
        return json.loads(file.read_bytes())
    except (OSError, ValueError):
        return None


def write_json(file: Path, value: object) -> None:
    with replacing(file) as draft:
        draft.write_text(json.dumps(value))
