"""What the `notices`, the files and the `to_dict` of all results share."""

import dataclasses
import math
from collections.abc import Iterable
from typing import Any

from routing.errors import RoutingError
from routing.languages import ENGLISH, Sentence, Wording
from routing.network.circumstances import Result
from routing.place import Waypoint

_MAX_NOTICES = 5


def notes_of(result: Result, wording: Wording = ENGLISH) -> list[str]:
    """The lines that a result's files and figures carry: what it is for, and its notices."""
    return result.circumstances.notes(result.notices, wording)


def abridged(notices: Iterable[str]) -> list[str]:
    """The first few that differ, and the number of the others."""
    distinct = list(dict.fromkeys(notices))
    if len(distinct) > _MAX_NOTICES:
        others = f"{len(distinct) - _MAX_NOTICES:,}"
        distinct[_MAX_NOTICES:] = [Sentence("And {number} more such notices.", number=others)]
    return distinct


def without_nan(value: Any) -> Any:
    """A value with None for NaN and infinity, which JSON cannot hold.

    Lists of numbers are not looked into, since they may be long. Their makers see to them.
    """
    if isinstance(value, dict):
        return {key: without_nan(item) for key, item in value.items()}
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return [without_nan(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def end_to_dict(end: Waypoint | RoutingError) -> dict[str, Any]:
    """Where a location meets the road, or why it does not. Both have a `status`."""
    if isinstance(end, RoutingError):
        return end.to_dict()
    return {"status": "ok", **without_nan(dataclasses.asdict(end))}
