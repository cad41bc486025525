"""A heading or a side of the road, carried by the location that it is for."""

from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any, Literal

from routing.errors import InputError, quoted


@dataclass(frozen=True, slots=True)
class Approach:
    """A location, with the way in which a trip must start, pass or end there.

    Args:
        location: Any other kind of location.
        heading_deg: The direction of travel, clockwise from north. The trip uses the nearest road
            that can be travelled that way.
        tolerance_deg: How far that road's direction may be from the heading, to either side.
        side: "kerb" has the location on the side that traffic keeps to, so that nobody need cross
            the road, and "opposite" on the other. It does not bear on one-way roads or walkers.
        any_road: Take the nearest road even if it is a tunnel, bridge, motorway or ferry, or is
            not the street of an address.

    Raises:
        InputError: One of these is out of range.
    """

    location: Any
    heading_deg: float | None = None
    _: KW_ONLY
    tolerance_deg: float = 45
    side: Literal["kerb", "opposite"] | None = None
    any_road: bool = False

    def __post_init__(self) -> None:
        if isinstance(self.location, Approach):
            raise InputError(
                "An Approach cannot hold another.", "Give the heading and the side to one."
            )
        if self.heading_deg is not None:
            _require_degrees("The heading", self.heading_deg, 360)
        _require_degrees("The tolerance of a heading", self.tolerance_deg, 180)
        if self.any_road not in (True, False):
            raise InputError(f"any_road is {quoted(self.any_road)}.", "Give True or False.")
        if self.side not in (None, "kerb", "opposite"):
            raise InputError(f"The side is {quoted(self.side)}.", "Give kerb or opposite.")


def _require_degrees(what: str, value: object, most: int) -> None:
    if not (isinstance(value, Real) and not isinstance(value, bool) and 0 <= float(value) <= most):
        raise InputError(f"{what} is {quoted(value)}.", f"Give degrees from 0 to {most}.")
