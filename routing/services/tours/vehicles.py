"""How a user describes the vehicles of a tour. The values are checked when a tour is planned."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import datetime, time, timedelta
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from routing.snapping.locations import Location

Time: TypeAlias = str | time | datetime | timedelta
"""A time by the clock, a date and time, or a timedelta after the tour's `depart_at`."""


@dataclass(frozen=True)
class Break:
    """A driver's rest, which is taken at a stop.

    A round that ends by `earliest`, or leaves at `latest` or after, does without it.
    """

    minutes: float | timedelta
    """How long it lasts."""
    earliest: Time | None = None
    """When it may begin. By default, from the start of the shift."""
    latest: Time | None = None
    """When it must have begun. By default, by the end of the shift."""


@dataclass(frozen=True)
class Vehicle:
    """A vehicle with its driver, for the `vehicles` of `Router.tour`."""

    start: "Location | None" = None
    """Where it leaves from. By default, where the tour's `start` says."""
    end: "Location | None" = None
    """Where it finishes, or "any" for its last stop. By default, where the tour's `end` says."""
    _: KW_ONLY
    name: str | None = None
    shift: tuple[Time | None, Time | None] | str | None = None
    """The earliest departure and the latest end, as ("07:00", "15:00") or "07:00-15:00"."""
    max_minutes: float | timedelta | None = None
    """The longest working time, from leaving to the end, with the breaks."""
    capacity: float | Mapping[str, float] | None = None
    """What it holds: one number, or one for each demand, as {"parcels": 90, "kg": 600}."""
    skills: Iterable[str] | str = ()
    """What it has that some stops need, such as "cooling"."""
    breaks: Sequence[Break] = ()
    reload: "bool | Location" = False
    """Where it may load again during its round. True stands for its start."""
    reload_minutes: float | timedelta = 0
    """How long that takes."""
