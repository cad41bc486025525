"""Tables for the generated pages of the reference."""

from collections.abc import Iterable, Sequence


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return _line(header) + "|---" * len(header) + "|\n" + "".join(map(_line, rows))


def _line(cells: Sequence[str]) -> str:
    texts = (" ".join(cell.split()).replace("|", r"\|") for cell in cells)
    return f"| {' | '.join(texts)} |\n"
