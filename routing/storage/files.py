"""Checking input files, and writing output files whole or not at all."""

import locale
import os
import secrets
import shutil
import stat
import sys
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from routing.errors import InputError, file_error, quoted

FilePath = str | os.PathLike[str]
PAGE_SUFFIXES = ".html", ".htm"

_ABANDONED_AFTER_S = 24 * 3600
_IS_WINDOWS = sys.platform == "win32"
_locale_lock = threading.RLock()


def as_path(path: FilePath) -> Path:
    """A user's file name as an absolute path, with ~ expanded."""
    if not isinstance(path, str | os.PathLike) or "\0" in os.fspath(path):
        raise InputError(f"{quoted(path)} is not a file name.")
    return Path(os.path.expanduser(path)).absolute()  # noqa: PTH111 (Path's raises on ~unknown)


def existing_file(path: FilePath) -> Path:
    """The absolute path of a readable file that is not empty."""
    file = as_path(path)
    try:
        with file.open("rb") as stream:
            if not stream.read(1):
                raise InputError(f"{path} is empty.", "Download or export it again.")
    except OSError as error:
        raise file_error(f"Cannot read {path}: {error.strerror}. Check the path.", error) from None
    return file


def require_suffix(path: FilePath, suffixes: Collection[str]) -> str:
    """The suffix of an output, in lower case, which must be one of these.

    The check keeps a mixed-up option from replacing a data file.
    """
    suffix = as_path(path).suffix.lower()
    if suffix not in suffixes:
        raise InputError(f"Cannot write {path}: the name must end in {' or '.join(suffixes)}.")
    return suffix


def require_writable(output: FilePath, *inputs: FilePath | None) -> None:
    """Refuse an output that has no folder to go into, or that is one of the inputs."""
    target = as_path(output)
    if not os.access(target.parent, os.W_OK):
        raise InputError(f"Cannot write {output}: its folder is missing or read-only.")
    for source in map(as_path, filter(None, inputs)):
        with suppress(OSError):
            if target.samefile(source):
                raise InputError(
                    f"The output {output} would replace an input.", "Choose another name."
                )


@contextmanager
def replacing(path: FilePath) -> Iterator[Path]:
    """Yield the path of a draft, which takes the place of `path` only if the block ends well."""
    target = as_path(path).resolve()
    try:
        if target.exists() and not target.is_file():
            raise InputError(
                f"Cannot write {path}: it is not a regular file.", "Choose another name."
            )
        _remove_abandoned_drafts(target.parent)
        # A folder of its own lets the draft keep its true name, which some writers record.
        with _folder_for_draft(target.parent) as folder:
            draft = folder / target.name
            yield draft
            with draft.open("rb+") as stream:
                os.fsync(stream.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise file_error(f"Cannot write {path}: {error.strerror or error}.", error) from error


@contextmanager
def utf8_file_names(*paths: FilePath) -> Iterator[None]:
    """Let a C library that passes file names on as UTF-8, as osmium does, open these paths.

    The C runtime of Windows reads such names in the system's code page, unless its locale is UTF-8.
    """
    if not _IS_WINDOWS or all(os.fspath(path).isascii() for path in paths):
        yield
        return
    with _locale_lock:  # The locale is the whole process's.
        previous = locale.setlocale(locale.LC_CTYPE)
        locale.setlocale(locale.LC_CTYPE, ".UTF-8")
        try:
            yield
        finally:
            # Windows cannot take back a name like Turkish_Türkiye. "" is the user's own locale.
            locale.setlocale(locale.LC_CTYPE, previous if previous.isascii() else "")


@contextmanager
def _folder_for_draft(parent: Path) -> Iterator[Path]:
    """A new folder, whose files get the permissions that they would have in its parent.

    On Windows, one from `tempfile` is for its owner alone, and so is any file moved out of it.
    """
    folder = parent / f".partial-{secrets.token_hex(4)}"
    folder.mkdir()
    try:
        # The draft may replace a private file. Unlike a mode for mkdir, this is not inherited.
        with suppress(OSError):  # Some file systems have no modes.
            folder.chmod(folder.stat().st_mode & ~(stat.S_IRWXG | stat.S_IRWXO))
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def remove_drafts(folder: Path) -> None:
    """Remove all drafts. The caller must hold the folder's lock, so that none is being written."""
    for drafts in folder.glob(".partial-*"):
        shutil.rmtree(drafts, ignore_errors=True)


def _remove_abandoned_drafts(folder: Path) -> None:
    """Remove the drafts that killed processes left. Only their age tells them from live ones."""
    for drafts in folder.glob(".partial-????????"):
        with suppress(OSError):
            written_at = max(path.lstat().st_mtime for path in (drafts, *drafts.iterdir()))
            if time.time() - written_at > _ABANDONED_AFTER_S:
                shutil.rmtree(drafts)
