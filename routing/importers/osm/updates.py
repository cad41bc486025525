"""An OSM file, brought up to date with OsmChange files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import osmium

from routing.errors import InputError
from routing.importers.osm.reader import close_writer, open_osm, scratch_folder, translating_errors

_CHANGE_FORMATS = "osc", "osc.gz", "osc.bz2"


@contextmanager
def updated_file(path: Path, updates: Sequence[Path]) -> Iterator[Path]:
    """Yield a temporary copy of an OSM file with these changes, or the file itself without any.

    Of each element the highest version counts, so the order of the changes matters only among
    equal versions, where the last one does.
    """
    if not updates:
        yield path
        return
    change_formats = [_change_format(update) for update in updates]
    with scratch_folder(path) as folder:
        copy = Path(folder, f"{path.name}.pbf")
        with open_osm(path) as osm:
            if osm.has_deletion_marks:
                raise InputError(
                    f"{path} has an editor's deletions, so changes cannot be applied to it.",
                    "Apply them to the extract as it was downloaded.",
                )
            merger = osmium.MergeInputReader()
            pbf = osmium.io.File(str(osm.pbf_path), "pbf")
            with translating_errors(path), osmium.io.Reader(pbf) as reader:
                # Only a sorted file can be streamed. Any other is sorted in memory.
                is_sorted = reader.header().get("sorting") == "Type_then_ID"
                if not is_sorted:
                    merger.add_buffer(osm.pbf_path.read_bytes(), "pbf")
                for update, file_format in zip(updates, change_formats, strict=True):
                    with translating_errors(update):
                        merger.add_buffer(update.read_bytes(), file_format)
                nothing = osmium.io.Reader(osmium.io.FileBuffer(b"", "opl"))
                # The copy is compressed as usual, since the memory for a build is estimated from a
                # file's size.
                writer = osmium.io.Writer(osmium.io.File(str(copy), "pbf,add_metadata=version"))
                try:
                    merger.apply_to_reader(reader if is_sorted else nothing, writer)
                finally:
                    close_writer(writer)
        yield copy


def _change_format(path: Path) -> str:
    """What osmium calls the format of a file of changes."""
    for name in _CHANGE_FORMATS:
        if path.name.lower().endswith(f".{name}"):
            return name
    raise InputError(
        f"{path} is not a file of changes.", "Give OsmChange files: .osc, .osc.gz or .osc.bz2."
    )
