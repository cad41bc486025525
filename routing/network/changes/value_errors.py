"""The errors that values for roads can have, whether or not they change by the hour."""

from typing import Any

from routing.errors import InputError, quoted
from routing.network.changes.columns import Quantity
from routing.network.changes.selection import describe_rows
from routing.support.arrays import Array


def missing_column_error(quantity: Quantity, table: Any, hint: str) -> InputError:
    return InputError(
        f"The table for {quantity.keyword} needs a column {next(iter(quantity.columns))}. "
        f"It has {quoted(list(table.columns))}.",
        hint,
    )


def range_error(quantity: Quantity, labels: Any, is_at_fault: Array) -> InputError:
    rows = describe_rows(labels, is_at_fault)
    return InputError(
        f"{quantity.keyword} is missing or out of range in the rows {rows}.", quantity.hint
    )


def disagreement_error(
    quantity: Quantity, labels: Any, is_at_fault: Array, subject: str
) -> InputError:
    """`subject` is what the rows disagree about, such as "the same road"."""
    rows = describe_rows(labels, is_at_fault)
    return InputError(
        f"The rows {rows} give different values of {quantity.keyword} to {subject}.",
        "Keep one for each, such as their mean.",
    )
