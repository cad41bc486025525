"""Telling weights from time limits, in a call of `Router.accessibility`."""

import functools
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from routing.errors import InputError, quoted
from routing.services.time_limits import could_be_minutes

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

_ARGUMENTS_UP_TO_WEIGHTS = 4  # These are the router, the origins, the places and the weights.


def refusing_minutes_as_weights(
    method: Callable[Parameters, Result],
) -> Callable[Parameters, Result]:
    """Refuse `accessibility(homes, places, [5, 10, 15])`, whose list has two readings.

    Only a wrapper can see whether an argument was given by its position or by its name.
    """

    @functools.wraps(method)
    def checked(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        if len(arguments) == _ARGUMENTS_UP_TO_WEIGHTS and "minutes" not in keywords:
            numbers = arguments[-1]
            if (
                hasattr(numbers, "__len__")
                and not hasattr(numbers, "iloc")
                and could_be_minutes(numbers)
            ):
                raise InputError(
                    f"{quoted(numbers)} could be the time limits or the places' weights.",
                    "Name it: minutes= for limits, or weights= for a number for each place.",
                )
        return method(*arguments, **keywords)

    return checked
