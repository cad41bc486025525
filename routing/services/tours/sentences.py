"""Sentences about a plan that are put into a language only once a reader asks for them."""

import math
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from routing.languages import Wording, translatable
from routing.services.tours.problem import TourProblem
from routing.services.tours.schedule import TOLERANCE_S

_MAX_DECIMALS = 6


class Sentence(NamedTuple):
    """A message of the catalogues, with the values of its placeholders."""

    message: str
    values: dict[str, Any]
    """Texts, or things that have a method `text` like this class's."""

    @classmethod
    def of(cls, message: str, **values: Any) -> "Sentence":
        return cls(message, values)

    @classmethod
    def untranslated(cls, words: str) -> "Sentence":
        """For the message of an error, which is in English only."""
        return cls("{words}", {"words": words})

    def text(self, wording: Wording) -> str:
        values = {
            name: value if isinstance(value, str) else value.text(wording)
            for name, value in self.values.items()
        }
        # A sentence may end with an abbreviated unit, whose full stop then serves for both.
        return re.sub(r"(?<=\w)\.\.$", ".", wording.text(self.message, **values))


class Listed(NamedTuple):
    """Several sentences, or the items of a list."""

    items: Iterable[Sentence]
    separator: str = " "

    def text(self, wording: Wording) -> str:
        return self.separator.join(dict.fromkeys(item.text(wording) for item in self.items))


class Amount(NamedTuple):
    """A load, and the name of its kind if it has one."""

    value: float
    name: str = ""

    def text(self, wording: Wording) -> str:
        decimals = len(f"{self.value:.{_MAX_DECIMALS}f}".rstrip("0").partition(".")[2])
        return f"{wording.number(self.value, decimals)} {self.name}".rstrip()


class Minutes(NamedTuple):
    """A duration. It is rounded up, so that a limit which is raised by it is no longer broken."""

    duration_s: float

    def text(self, wording: Wording) -> str:
        whole_s = 60 * math.ceil((self.duration_s - TOLERANCE_S) / 60)
        return wording.duration(whole_s, with_seconds=False)


def moment(problem: TourProblem, time_s: float) -> Sentence:
    """A time by the clock if the departure is known, or else in minutes."""
    if problem.departure is None:
        return Sentence.of(translatable("minute {number}"), number=Amount(round(time_s / 60, 1)))
    return Sentence.untranslated(problem.describe_time(time_s))


def vehicle_title(name: str | None, number: int) -> Sentence:
    """A vehicle's name, or else its number."""
    if name:
        return Sentence.untranslated(name)
    return Sentence.of(translatable("Vehicle {number}"), number=str(number))
