"""The folder of a tour's sheets."""

import re
from pathlib import Path

from routing.errors import file_error
from routing.storage.files import FilePath, as_path, replacing

SUMMARY_NAME = "summary.html"
_VEHICLE_FILE = re.compile(r"vehicle-(\d+)\.(html|gpx)")


def write_sheet_files(folder: FilePath, summary: str, pages: dict[int, str]) -> list[Path]:
    """Write the summary and the page of each vehicle, by its number, and return their paths.

    The files of other vehicles are removed, so that no driver is handed those of an earlier plan.
    """
    path = as_path(folder)
    try:
        path.mkdir(exist_ok=True)
        for file in list(path.iterdir()):
            if (name := _VEHICLE_FILE.fullmatch(file.name)) and int(name[1]) not in pages:
                file.unlink()
    except OSError as error:
        raise file_error(f"Cannot write to the folder {folder}: {error.strerror}.", error) from None
    texts = {path / SUMMARY_NAME: summary}
    texts |= {path / f"vehicle-{number}.html": page for number, page in pages.items()}
    for file, text in texts.items():
        with replacing(file) as draft:
            draft.write_text(text, encoding="utf-8")
    return list(texts)
