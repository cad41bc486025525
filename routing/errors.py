"""The errors that users see. Each names its cause, and most say what to try."""

import errno
from collections.abc import Collection, Sequence
from typing import Any, Self

from routing.place import Place

_MAX_QUOTED_CHARACTERS = 120
_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)


class RoutingError(Exception):
    """Base of every error that this package raises on purpose.

    Its message is the `cause` followed by the `hint`, in the same words in every interface.
    """

    status = "failed"
    """What a table of many trips, or a reply of the server, calls this kind of error."""
    cause: str
    """What went wrong, in whole sentences."""
    hint: str
    """What to try. It is empty if there is nothing to suggest."""
    stops: tuple[int, ...] = ()
    """The stops that it is about, by position among a route's origin, via points and target.

    There is one for a stop that cannot be used, two for a leg that has no route, and otherwise
    none.
    """

    def __init__(self, cause: str = "", hint: str = "") -> None:
        super().__init__(cause, hint)
        self.cause, self.hint = cause, hint

    def __str__(self) -> str:
        return f"{self.cause} {self.hint}" if self.hint else self.cause

    def about_stops(self, *positions: int) -> Self:
        """Set `stops` to these `positions`, and return this error."""
        self.stops = positions
        return self

    def to_dict(self) -> dict[str, Any]:
        """The `status`, `message`, `cause`, `hint` and `stops`, as values that JSON can hold."""
        return {
            "status": self.status,
            "message": str(self),
            "cause": self.cause,
            "hint": self.hint,
            "stops": list(self.stops),
        }


class InputError(RoutingError, ValueError):
    """A file, option or value cannot be used."""

    status = "bad_input"


class ServiceError(RoutingError):
    """An outside server or a cluster is down, busy or at fault. The same call may work later."""

    status = "service_unavailable"


class StorageError(RoutingError):
    """A disk is full or failing, or a build would not fit in memory. Nothing is half written."""

    status = "storage_failed"


class _AddressError(RoutingError):
    def __init__(self, cause: str, hint: str = "", *, candidates: Sequence[Place] = ()) -> None:
        super().__init__(cause, hint)
        self.candidates = tuple(candidates)


class AddressNotFoundError(_AddressError):
    """Nothing in the data matches the text. `candidates` holds the near matches."""

    status = "address_not_found"


class AmbiguousAddressError(_AddressError):
    """The text fits several places. `candidates` holds them."""

    status = "ambiguous_address"


class OffNetworkError(RoutingError):
    """A point is too far from every usable road."""

    status = "off_network"


class NoRouteError(RoutingError):
    """No permitted route joins the two ends."""

    status = "no_route"


class SearchAbandonedError(RoutingError):
    """A search gave up, so a route may exist all the same."""

    status = "search_abandoned"

    @classmethod
    def beam_ran_dry(cls, beam_width: int, settled: int) -> "SearchAbandonedError":
        """For a beam of this `beam_width` whose open list was empty after `settled` states."""
        return cls(
            f"The beam of width {beam_width} ran dry after {settled:,} states.",
            "A route may exist all the same: widen the beam, or use an exact algorithm.",
        )


def file_error(message: str, cause: OSError) -> RoutingError:
    """The error for a file that could not be used: the disk's fault, or else that of its name."""
    return (StorageError if cause.errno in _DISK_FAULTS else InputError)(message)


def quoted(value: object) -> str:
    """A user's value, fit for a message: short, and with control characters escaped."""
    text = repr(value)
    return text if len(text) <= _MAX_QUOTED_CHARACTERS else text[:_MAX_QUOTED_CHARACTERS] + "…"


def one_of(what: str, value: object, choices: Collection[str]) -> str:
    """The choice that `value` names, in any letter case."""
    name = value.strip().lower() if isinstance(value, str) else None
    if name is None or name not in choices:
        raise InputError(f"Unknown {what} {quoted(value)}.", f"Choose from: {', '.join(choices)}.")
    return name
