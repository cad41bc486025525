"""What stops need of their vehicle, from lists of names or from columns of yes and no."""

import re
from collections.abc import Iterable
from typing import Any

from routing.io.tables.time_cells import BadValueError, is_blank
from routing.services.tours.amounts import yes_or_no
from routing.services.tours.stop_values import StopTable, StopValues, plain_name
from routing.support.arguments import is_number


def read_skills(value: Any) -> frozenset[str]:
    """The names in a collection, or in a text such as "cooling, lift". Case does not count."""
    if isinstance(value, str):
        value = re.split(r"[,;|+\n]", value)
    names = list(value) if isinstance(value, Iterable) else [value]
    if not all(isinstance(name, str) or is_number(name) or name is None for name in names):
        raise BadValueError("names, such as 'cooling, lift'")
    return frozenset(_skill(name) for name in names if not is_blank(name))


def read_needed_skills(
    table: StopTable, argument: Any, fleet_skills: frozenset[str]
) -> dict[int, frozenset[str]]:
    """The keyword `skills`. By default, a column that is named like a skill of the fleet counts."""
    values = table.texts("skills", argument)
    # Skills are often numbered, so a column of 0 and 1 names them if a vehicle has such a one.
    has_names = any(_skill(cell) in fleet_skills for cell in values.cells.values())
    if values.column and not has_names and not values.is_found_by_name and is_ticked(values):
        return ticked_skills(values)
    needed = values.converted(read_skills)
    if argument is None:
        for name in table.header:
            if _skill(name) in fleet_skills:
                for stop, skill in ticked_skills(table.column_as("skills", name)).items():
                    needed[stop] = needed.get(stop, frozenset()) | skill
    return needed


def ticked_skills(values: StopValues) -> dict[int, frozenset[str]]:
    """The skill that a column of yes and no is named for, in each row that says yes."""

    def says_yes(cell: Any) -> bool:
        if (answer := yes_or_no(cell)) is None:
            raise BadValueError("yes or no")
        return answer

    skill = frozenset([_skill(values.column)])
    return {row: skill for row, answer in values.converted(says_yes).items() if answer}


def is_ticked(values: StopValues) -> bool:
    """Whether a column holds nothing but yes and no."""
    return bool(values.cells) and None not in map(yes_or_no, values.cells.values())


def _skill(name: Any) -> str:
    return plain_name(name).casefold()
