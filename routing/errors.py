"""The errors that users see. Each message names the input, the cause and what to try."""

import errno
from collections.abc import Collection, Sequence

from routing.place import Place

_MAX_QUOTED_CHARACTERS = 120
_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)


class RoutingError(Exception):
    """Base of every error that this package raises on purpose."""

    status = "failed"
    """What a table of many trips calls it."""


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
    def __init__(self, message: str, candidates: Sequence[Place] = ()) -> None:
        super().__init__(message)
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
        return cls(
            f"The beam of width {beam_width} ran dry after {settled:,} states. A route may exist "
            "all the same: widen the beam, or use an exact algorithm."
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
        raise InputError(f"Unknown {what} {quoted(value)}. Choose from: {', '.join(choices)}.")
    return name
