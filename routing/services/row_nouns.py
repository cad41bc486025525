"""What a user's table calls its rows, such as clinics, so that a map can say so too."""

from collections.abc import Iterator
from typing import Any

from routing.io.tables.coordinate_names import words_of
from routing.io.tables.locations import TABLE_NAME
from routing.maps.nouns import Noun, noun_among

_KIND_COLUMNS = frozenset({"amenity", "shop", "leisure", "healthcare", "type", "kind", "category"})


def noun_of_rows(table: Any) -> Noun | None:
    """For a DataFrame or a Series. Anything else has none."""
    if not hasattr(table, "iloc"):
        return None
    return next(filter(None, (noun_among(words_of(str(name))) for name in _names(table))), None)


def _names(table: Any) -> Iterator[Any]:
    """Texts that may say what a table's rows are, the likeliest first."""
    yield table.index.name
    if table.ndim == 2 and not table.empty:
        if _is_label_column(table.iloc[:, 0]):
            yield table.columns[0]
        for name, kinds in table.items():
            if name in _KIND_COLUMNS and kinds.notna().all():
                if kinds.astype(str).nunique() == 1:
                    yield kinds.iloc[0]
                yield name
    yield table.attrs.get(TABLE_NAME)


def _is_label_column(column: Any) -> bool:
    """Whether it tells the rows apart, as clinic_id does, and is no amount such as the doctors."""
    is_text = isinstance(column.iloc[0], str) and any(map(str.isalpha, column.iloc[0]))
    return (is_text or "id" in words_of(str(column.name))) and column.astype(str).is_unique
