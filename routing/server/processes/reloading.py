"""Reading the files of speeds, costs and new roads again when they change on disk."""

import contextlib
import gc
import hashlib
import threading
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from routing.errors import InputError, RoutingError
from routing.router import Router
from routing.server.changes import ChangeTable, notices_for, require_links_in_use, with_tables
from routing.server.processes.editions import Editions
from routing.storage.artifacts import Artifact
from routing.storage.files import as_path, existing_file
from routing.support.progress import notice

_POLL_S = 0.5  # Files are read once they have stayed the same from one poll to the next.
_TEXT_TABLE_SUFFIXES = (".csv", ".tsv", ".txt")

_Stamp = tuple[int, ...] | None
"""A file's inode, size and times, which change when it is written. None if it is missing."""


class _FileContent(NamedTuple):
    sha256: str
    ends_in_line_break: bool
    """Whether the file is a table of text that ends in a line break."""


class FilesSnapshot(NamedTuple):
    """What the files held at one moment."""

    tables: list[ChangeTable]
    stamps: list[_Stamp]
    contents: list[_FileContent]


class ChangeFiles(NamedTuple):
    """The user's files of changes, and the function that reads them all."""

    paths: Sequence[Path]
    parse: Callable[[], Sequence[tuple[Path, str, Any]]]
    """Gives the fields of a `ChangeTable` for each file."""

    def stamps(self) -> list[_Stamp]:
        return list(map(_stamp, self.paths))

    def read(self) -> FilesSnapshot:
        stamps = self.stamps()
        tables = list(map(ChangeTable._make, self.parse()))
        snapshot = FilesSnapshot(tables, stamps, list(map(_content, self.paths)))
        for path, before in zip(self.paths, stamps, strict=True):
            if _stamp(path) != before:
                raise InputError(f"{path} is still being written.")
        return snapshot


class Reloader:
    """Publishes a new edition whenever the files have changed.

    It runs in the supervisor, so the work is done once, and no request waits for it. Only
    the default profile is prepared here, since the others are not loaded until a request needs one.

    Args:
        files: The user's files.
        base: The default profile's router, without changes.
        editions: Where to publish.
        profiles: The profiles that can also be built from the same data.
    """

    def __init__(
        self, files: ChangeFiles, base: Router, editions: Editions, profiles: Sequence[str] = ()
    ) -> None:
        self._files, self._base, self._editions = files, base, editions
        self._other_profiles = [name for name in profiles if name != base.profile]
        self._notices: list[str] = []
        self._contents_in_use: list[_FileContent] = []
        self._published: dict[str, Artifact] = {}
        self._tried_stamps = self._polled_stamps = files.stamps()

    def publish(self, snapshot: FilesSnapshot) -> None:
        tables = snapshot.tables
        require_links_in_use(self._base, self._other_profiles, tables)
        changed = with_tables(self._base, tables, self._base)
        changed.router.prepare("ch")
        notices = list(changed.notices)
        for profile in self._other_profiles:
            notices += notices_for(profile, tables, self._base.profile)
        about = {
            "loaded_at": datetime.now(UTC).isoformat(timespec="seconds"),
            "sha256": [content.sha256 for content in snapshot.contents],
            "notices": notices,
        }
        self._published = self._editions.publish(self._base, changed, tables, about)
        for text in notices:
            if text not in self._notices:  # Live speeds would otherwise repeat them every minute.
                notice(text)
        self._notices = notices
        self._contents_in_use, self._tried_stamps = snapshot.contents, snapshot.stamps

    def watch(self, stopping: threading.Event) -> None:
        while not stopping.wait(_POLL_S):
            self.poll()

    def poll(self) -> None:
        """Reload the files if they are new, and have not changed since the last poll."""
        with contextlib.suppress(RoutingError, OSError):  # The next poll tries again.
            self._editions.restore(self._published)
        before, self._polled_stamps = self._polled_stamps, self._files.stamps()
        if self._polled_stamps != before or self._polled_stamps == self._tried_stamps:
            return
        self._tried_stamps = self._polled_stamps
        try:
            self._reload()
        except Exception as error:  # Whatever the files hold, the next ones must still be read.
            cause = str(error) if isinstance(error, RoutingError) else repr(error)
            notice(f"Edition {self._editions.latest} of the changes stays in use. {cause}")
        gc.collect()  # This process makes too few objects for a collection to start by itself.

    def _reload(self) -> None:
        snapshot = self._files.read()
        if snapshot.contents == self._contents_in_use:
            return
        for path, old, new in zip(
            self._files.paths, self._contents_in_use, snapshot.contents, strict=True
        ):
            # A table that is cut short within a number is still a table.
            if old.ends_in_line_break and not new.ends_in_line_break:
                raise InputError(f"{path} seems half written: it no longer ends in a line break.")
        self.publish(snapshot)
        notice(f"Loaded edition {self._editions.latest} of the changes.")


def _stamp(path: Path) -> _Stamp:
    try:
        status = as_path(path).stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _content(path: Path) -> _FileContent:
    data = existing_file(path).read_bytes()
    is_text = path.suffix.lower() in _TEXT_TABLE_SUFFIXES
    return _FileContent(hashlib.sha256(data).hexdigest(), is_text and data.endswith(b"\n"))
