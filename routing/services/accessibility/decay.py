"""How much a place counts, by the time that it takes to get there."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from routing.errors import InputError, one_of, quoted
from routing.support.arguments import is_number
from routing.support.arrays import Array
from routing.support.jit import inline

_NAMES = ("step", "linear", "exponential", "gaussian", "power")
STEP, _LINEAR, _EXPONENTIAL, _GAUSSIAN, _POWER = range(len(_NAMES))

_DECAYS_OF_PARAMETER = {
    "half_life_minutes": ("exponential", "gaussian"),
    "sigma_minutes": ("gaussian",),
    "exponent": ("power",),
}
# A function is tried at so many times before any search, so that its faults show at once.
_TRIAL_COUNT = 16


class Curve(NamedTuple):
    """A decay that has a name, in the form that kernels take."""

    shape: int
    """The position of its name in `_NAMES`."""
    rates: Array
    """By limit, the r of 1 - r t, exp(-r t), exp(-r t²) or t ^ -r."""
    floor: float = 0.0
    """The height of a Gaussian curve that is moved down to 0."""

    @property
    def name(self) -> str:
        return _NAMES[self.shape]

    def description(self, limit: int) -> str:
        """What tells this curve from others, for the limit at this position."""
        rate = "" if self.shape == STEP else f" at the rate {self.rates[limit]:.6g}"
        return f"{self.name} decay{rate}"

    @classmethod
    def step(cls, limits_s: Array) -> "Curve":
        return cls(STEP, np.zeros(len(limits_s)))


class CustomDecay(NamedTuple):
    """A user's function of minutes."""

    function: Callable[[Any], Any]
    name: str = "custom"

    def description(self, limit: int) -> str:
        return f"{self.name} decay"

    def shares(self, durations_s: Array) -> Array:
        minutes = durations_s / 60
        with np.errstate(all="ignore"):  # The error below says at which time the function fails.
            try:
                shares = np.broadcast_to(self.function(minutes.copy()), minutes.shape).astype(float)
            except (TypeError, ValueError):  # One with `if` or `math.exp` takes a single number.
                shares = np.array([self._share_at(minute) for minute in minutes.tolist()], float)
        if (is_bad := ~(np.isfinite(shares) & (shares >= 0))).any():
            raise _bad_share_error(shares[is_bad].item(0), minutes[is_bad].item(0))
        return shares

    def _share_at(self, minute: float) -> float:
        share = self.function(np.float64(minute))
        if not (is_number(share) or isinstance(share, bool | np.bool_)):
            raise _bad_share_error(share, minute)
        return float(share)


Decay = Curve | CustomDecay


@inline
def share_at(duration_s: float, shape: int, rate: float, floor: float) -> float:
    """How much of a place counts, at a time that is within the limit. See `Curve`."""
    if shape <= _LINEAR:
        return 1 - rate * duration_s
    if shape == _EXPONENTIAL:
        return math.exp(-rate * duration_s)
    if shape == _GAUSSIAN:
        return (math.exp(-rate * duration_s * duration_s) - floor) / (1 - floor)
    # A power has no bound near 0, so a place next door counts as one that is a minute away.
    return math.pow(max(duration_s / 60, 1.0), -rate)


def read_decay(decay: Any, limits_s: Array, **parameters: float | None) -> Decay:
    """A user's `decay`. The `parameters` are the keywords in `_DECAYS_OF_PARAMETER`."""
    is_custom = callable(decay) or isinstance(decay, Mapping)
    name = "custom" if is_custom else one_of("decay", decay, _NAMES)
    values = {keyword: value for keyword, value in parameters.items() if value is not None}
    for keyword, value in values.items():
        decays = _DECAYS_OF_PARAMETER[keyword]
        if name not in decays or not (is_number(value) and 0 < value < math.inf):
            choices = " or ".join(map(repr, decays))
            raise InputError(f"{keyword} must be above 0, and goes with decay={choices}.")
    if len(values) > 1:
        raise InputError(f"Both {' and '.join(values)} set the width of the curve.", "Give one.")
    if not is_custom:
        return _curve(_NAMES.index(name), limits_s, **values)
    custom = CustomDecay(decay) if callable(decay) else _time_bands(decay, limits_s[-1] / 60)
    custom.shares(np.linspace(0, limits_s[-1], _TRIAL_COUNT + 1)[1:])
    return custom


def _curve(
    shape: int,
    limits_s: Array,
    half_life_minutes: float | None = None,
    sigma_minutes: float | None = None,
    exponent: float = 1,
) -> Curve:
    if shape == STEP:
        return Curve.step(limits_s)
    if shape == _POWER:
        rate = float(exponent)
    elif half_life_minutes:
        rate = math.log(2) / 60 / half_life_minutes
        if shape == _GAUSSIAN:
            rate = rate / 60 / half_life_minutes
    elif sigma_minutes:
        rate = 0.5 / 60**2 / sigma_minutes / sigma_minutes
    elif shape == _GAUSSIAN:
        # This is the usual curve of Gaussian 2SFCA, which reaches 0 at the limit.
        return Curve(shape, 0.5 / limits_s**2, floor=math.exp(-0.5))
    else:
        return Curve(shape, 1 / limits_s)
    # An infinite rate times a duration of 0 would be NaN.
    return Curve(shape, np.full(len(limits_s), min(rate, np.finfo(float).max)))


def _time_bands(share_by_minutes: Mapping[Any, Any], limit_minutes: float) -> CustomDecay:
    """For a dict such as {10: 1, 20: 0.5}, whose keys are the ends of the bands."""
    if not share_by_minutes or not all(
        is_number(end) and is_number(share) and end > 0 and 0 <= share < math.inf
        for end, share in share_by_minutes.items()
    ):
        raise InputError(
            f"decay is {quoted(share_by_minutes)}.",
            "Give the minutes at which each band ends, and a share of at least 0 for it.",
        )
    ends, shares = np.array(sorted(share_by_minutes.items()), float).T
    if limit_minutes < ends[-1] < math.inf:
        raise InputError(
            f"decay has bands up to {ends[-1]:g} minutes, but the time limit is {limit_minutes:g}.",
            f"Set minutes to {ends[-1]:g}, or end the last band at the limit.",
        )
    return CustomDecay(partial(_share_of_band, ends, np.append(shares, 0)), "stepped")


def _share_of_band(ends: Array, shares: Array, minutes: Array) -> Array:
    return np.asarray(shares[ends.searchsorted(minutes)])


def _bad_share_error(share: Any, minute: float) -> InputError:
    return InputError(
        f"decay gives {quoted(share)} for a trip of {minute:g} minutes.",
        "It must give a finite number of at least 0 for every time from 0 to the limit.",
    )
