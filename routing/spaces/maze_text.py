"""Reading mazes that are drawn as text."""

import json
import re
import textwrap
import unicodedata
from typing import NamedTuple

import numpy as np

from routing.errors import InputError, quoted
from routing.storage.files import FilePath, existing_file
from routing.support.arrays import Array
from routing.support.progress import notice

Cell = tuple[int, int]

MAX_CELLS = 9_000_000
_MAX_FILE_BYTES = 8 * MAX_CELLS
_HOW_TO_DRAW = "Draw walls as '#', floor as '.' or a space, the start as 'S' and the goal as 'G'."


class DrawnMaze(NamedTuple):
    """What a drawing shows. `walls` is true, by row and column, where a cell is blocked."""

    walls: Array
    start: Cell
    goal: Cell


def read_text(path: FilePath) -> str:
    """The text of a maze file, in whichever of UTF-8, UTF-16 and UTF-32 it was saved."""
    file = existing_file(path)
    with file.open("rb") as stream:
        data = stream.read(_MAX_FILE_BYTES + 1)
    if len(data) > _MAX_FILE_BYTES:
        raise InputError(f"{path} is too large for a maze, which has at most {MAX_CELLS:,} cells.")
    return data.decode(json.detect_encoding(data), "replace")


def parse_maze(text: str) -> DrawnMaze:
    """Read a drawing. The maze is the least rectangle around what is visible.

    Blanks beyond that rectangle are margin, and not floor.
    """
    if not isinstance(text, str):
        raise InputError(f"{quoted(text)} is not text.", "To read a file, use Grid.from_file.")
    # Normalising undoes what word processors do: no-break spaces, and "…" for three dots.
    lines = unicodedata.normalize("NFKC", text.removeprefix("\ufeff")).splitlines()
    rows = textwrap.dedent("\n".join(line.rstrip() for line in lines)).split("\n")
    for number, line in enumerate(lines, 1):
        if stray := re.search(r"[^#.SGsg ]", line.rstrip()):
            raise InputError(
                f"The maze has {quoted(stray[0])} in line {number}, column {stray.end()}.",
                _HOW_TO_DRAW,
            )
    if not any(rows):
        raise InputError("The maze is empty.", _HOW_TO_DRAW)
    rows = _dotted_rows(rows) if any("." in row for row in rows) else _spaced_rows(rows, lines)
    height, width = len(rows), max(map(len, rows))
    require_size(height, width)
    letters = "".join(row.ljust(width) for row in rows).upper().encode()
    cells = np.frombuffer(letters, "S1").reshape(height, width)
    return DrawnMaze(
        cells == b"#", _marked_cell(cells, "S", "start"), _marked_cell(cells, "G", "goal")
    )


def require_size(height: int, width: int) -> None:
    if height * width > MAX_CELLS:
        raise InputError(
            f"The maze is {height:,} by {width:,}.", f"The limit is {MAX_CELLS:,} cells."
        )


def _dotted_rows(rows: list[str]) -> list[str]:
    """The rows of a maze whose floor is dots.

    Every cell is then visible, so a space is a mistake and a blank line is no row.
    """
    numbered = [(number, row) for number, row in enumerate(rows, 1) if row]
    first_number, first = numbered[0]
    for number, row in numbered:
        if " " in row:
            raise InputError(
                f"Line {number} of the maze has a space, but its floor is drawn with '.'.",
                "Remove the spaces, or use only one of the two for floor.",
            )
        if len(row) != len(first):
            raise InputError(
                f"Line {number} of the maze has {len(row)} cells, but line {first_number} has "
                f"{len(first)}.",
                "Fill the shorter with '.' or '#'.",
            )
    return [row for _, row in numbered]


def _spaced_rows(rows: list[str], lines: list[str]) -> list[str]:
    """The rows of a maze whose floor is spaces. A short row has lost the spaces at its end."""
    rows = "\n".join(rows).strip("\n").split("\n")
    if len(rows) > 1 and not any(rows[1::2]):
        raise InputError(
            "Every second line of the maze is blank.",
            "Remove those lines, or if they are floor, draw the floor with '.'.",
        )
    is_rectangle = len(set(map(len, lines))) == 1
    if is_rectangle and (len(lines), len(lines[0])) != (len(rows), max(map(len, rows))):
        notice(
            "The blanks around the maze are read as margin. If they are floor, draw it with '.'."
        )
    return rows


def _marked_cell(cells: Array, letter: str, role: str) -> Cell:
    """The one cell that is marked with `letter`."""
    marked = np.argwhere(cells == letter.encode())
    if len(marked) != 1:
        count = f"{len(marked):,} {role}s" if len(marked) else f"no {role}"
        raise InputError(f"The maze has {count}.", f"Mark exactly one cell with '{letter}'.")
    return int(marked[0, 0]), int(marked[0, 1])
