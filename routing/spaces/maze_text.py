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
_KEY = "Draw walls as '#', floor as '.' or a space, the start as 'S' and the goal as 'G'."


class Maze(NamedTuple):
    walls: Array
    start: Cell
    goal: Cell


def read_text(path: FilePath) -> str:
    file = existing_file(path)
    with file.open("rb") as stream:
        data = stream.read(_MAX_FILE_BYTES + 1)
    if len(data) > _MAX_FILE_BYTES:
        raise InputError(f"{path} is too large for a maze, which has at most {MAX_CELLS:,} cells.")
    return data.decode(json.detect_encoding(data), "replace")


def parse_maze(text: str) -> Maze:
    """The maze is the least rectangle around what is visible. Blanks beyond it are margin."""
    if not isinstance(text, str):
        raise InputError(f"{quoted(text)} is not text. To read a file, use Grid.from_file.")
    # Normalising undoes what word processors do: no-break spaces, and "…" for three dots.
    lines = unicodedata.normalize("NFKC", text.removeprefix("\ufeff")).splitlines()
    rows = textwrap.dedent("\n".join(line.rstrip() for line in lines)).split("\n")
    for number, line in enumerate(lines, 1):
        if stray := re.search(r"[^#.SGsg ]", line.rstrip()):
            raise InputError(
                f"The maze has {quoted(stray[0])} in line {number}, column {stray.end()}. {_KEY}"
            )
    if not any(rows):
        raise InputError(f"The maze is empty. {_KEY}")
    rows = _dotted(rows) if any("." in row for row in rows) else _spaced(rows, lines)
    height, width = len(rows), max(map(len, rows))
    require_size(height, width)
    letters = "".join(row.ljust(width) for row in rows).upper().encode()
    cells = np.frombuffer(letters, "S1").reshape(height, width)
    return Maze(cells == b"#", _only(cells, "S", "start"), _only(cells, "G", "goal"))


def require_size(height: int, width: int) -> None:
    if height * width > MAX_CELLS:
        raise InputError(f"The maze is {height:,} by {width:,}. The limit is {MAX_CELLS:,} cells.")


def _dotted(rows: list[str]) -> list[str]:
    """With dots for floor every cell is visible, so a gap is a mistake and a blank line no row."""
    numbered = [(number, row) for number, row in enumerate(rows, 1) if row]
    first_number, first = numbered[0]
    for number, row in numbered:
        if " " in row:
            raise InputError(
                f"Line {number} of the maze has a space, but its floor is drawn with '.'. "
                "Remove the spaces, or use only one of the two for floor."
            )
        if len(row) != len(first):
            raise InputError(
                f"Line {number} of the maze has {len(row)} cells, but line {first_number} has "
                f"{len(first)}. Fill the shorter with '.' or '#'."
            )
    return [row for _, row in numbered]


def _spaced(rows: list[str], lines: list[str]) -> list[str]:
    """Where spaces are floor, a short row has lost the spaces at its end."""
    rows = "\n".join(rows).strip("\n").split("\n")
    if len(rows) > 1 and not any(rows[1::2]):
        raise InputError(
            "Every second line of the maze is blank. Remove those lines, or if they are floor, "
            "draw the floor with '.'."
        )
    is_rectangle = len(set(map(len, lines))) == 1
    if is_rectangle and (len(lines), len(lines[0])) != (len(rows), max(map(len, rows))):
        notice(
            "The blanks around the maze are read as margin. If they are floor, draw it with '.'."
        )
    return rows


def _only(cells: Array, letter: str, role: str) -> Cell:
    found = np.argwhere(cells == letter.encode())
    if len(found) != 1:
        count = f"{len(found):,} {role}s" if len(found) else f"no {role}"
        raise InputError(f"The maze has {count}. Mark exactly one cell with '{letter}'.")
    return int(found[0, 0]), int(found[0, 1])
