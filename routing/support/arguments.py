"""Checking the type and range of users' arguments. Each function returns a plain Python value."""

import math
from numbers import Integral, Real

from routing.errors import InputError, quoted


def checked_flag(name: str, value: object) -> bool:
    """True or False. Anything else is refused, since the text "no" would count as true."""
    # NumPy's own booleans are known by name, so that `routing --help` need not import it.
    if type(value).__name__ != "bool":
        raise InputError(f"{name} is {quoted(value)}.", "Give True or False.")
    return bool(value)


def checked_count(name: str, value: object, least: int = 1, most: float = math.inf) -> int:
    """A whole number from `least` to `most`."""
    if isinstance(value, bool) or not (isinstance(value, Integral) and least <= int(value) <= most):
        upper_end = "on" if most == math.inf else f"to {most:,}"
        raise InputError(
            f"{name} is {quoted(value)}.", f"Give a whole number from {least} {upper_end}."
        )
    return int(value)


def checked_text(name: str, value: object) -> str:
    """A string."""
    if not isinstance(value, str):
        raise InputError(f"{name} is {quoted(value)}.", "Give text.")
    return value


def is_number(value: object) -> bool:
    """Whether a value is a real number. To Python True is one, but no user means it so."""
    return isinstance(value, Real) and not isinstance(value, bool)
