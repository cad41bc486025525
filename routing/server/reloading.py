"""Reading the files of speeds, costs and new roads again when they change on disk."""

import contextlib
import gc
import hashlib
import threading
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from routing.errors import InputError, RoutingError
from routing.router import Router
from routing.server.handover import Editions
from routing.storage.artifacts import Artifact
from routing.storage.files import as_path, existing_file
from routing.support.progress import notice

_POLL_S = 0.5  # files are read once they have stayed the same from one look to the next
_TABLES_OF_TEXT = (".csv", ".tsv", ".txt")

Change = Callable[[Router], Router]
_Stamp = tuple[int, ...] | None


class _Content(NamedTuple):
    sha256: str
    ends_its_line: bool


class Reading(NamedTuple):
    """What the files held at one moment."""

    change: Change
    stamps: list[_Stamp]
    contents: list[_Content]


class ChangeFiles(NamedTuple):
    paths: Sequence[Path]
    parse: Callable[[], Change]

    def stamps(self) -> list[_Stamp]:
        return list(map(_stamp, self.paths))

    def read(self) -> Reading:
        stamps = self.stamps()
        reading = Reading(self.parse(), stamps, list(map(_content, self.paths)))
        for path, before in zip(self.paths, stamps, strict=True):
            if _stamp(path) != before:
                raise InputError(f"{path} is still being written.")
        return reading


class Reloader:
    """Runs in the supervisor, so the work is done once, and no request waits for it."""

    def __init__(self, files: ChangeFiles, base: Router, editions: Editions) -> None:
        self._files, self._base, self._editions = files, base, editions
        self._in_use: list[_Content] = []
        self._published: dict[str, Artifact] = {}
        self._tried = self._seen = files.stamps()

    def publish(self, reading: Reading) -> None:
        changed = reading.change(self._base)
        changed.prepare("ch")
        about = {
            "loaded_at": datetime.now(UTC).isoformat(timespec="seconds"),
            "sha256": [content.sha256 for content in reading.contents],
        }
        self._published = self._editions.publish(self._base, changed, about)
        self._in_use, self._tried = reading.contents, reading.stamps

    def watch(self, stopping: threading.Event) -> None:
        while not stopping.wait(_POLL_S):
            self.look()

    def look(self) -> None:
        with contextlib.suppress(RoutingError, OSError):  # it is tried again at the next look
            self._editions.restore(self._published)
        before, self._seen = self._seen, self._files.stamps()
        if self._seen != before or self._seen == self._tried:
            return
        self._tried = self._seen
        try:
            self._reload()
        except Exception as error:  # whatever the files hold, the next ones must be read
            cause = str(error) if isinstance(error, RoutingError) else repr(error)
            notice(f"Edition {self._editions.latest} of the changes stays in use. {cause}")
        gc.collect()  # this process makes too few objects for that to happen by itself

    def _reload(self) -> None:
        reading = self._files.read()
        if reading.contents == self._in_use:
            return
        for path, old, new in zip(self._files.paths, self._in_use, reading.contents, strict=True):
            # A table that is cut short within a number is still a table.
            if old.ends_its_line and not new.ends_its_line:
                raise InputError(f"{path} seems half written: it no longer ends in a line break.")
        self.publish(reading)
        notice(f"Loaded edition {self._editions.latest} of the changes.")


def _stamp(path: Path) -> _Stamp:
    try:
        status = as_path(path).stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _content(path: Path) -> _Content:
    data = existing_file(path).read_bytes()
    is_text = path.suffix.lower() in _TABLES_OF_TEXT
    return _Content(hashlib.sha256(data).hexdigest(), is_text and data.endswith(b"\n"))
