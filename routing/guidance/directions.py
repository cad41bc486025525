"""A route's steps as a reader gets them."""

from collections.abc import Sequence

from routing.guidance.instructions import instruction_for
from routing.guidance.steps import Step
from routing.languages import Wording
from routing.support.columns import display_width, left_aligned, right_aligned

# A longer instruction pushes its figures to the right. Translations run longer than English.
_MAX_ENGLISH_WIDTH, _MAX_TRANSLATED_WIDTH = 70, 90
_MIN_DISTANCE_WIDTH, _MIN_DURATION_WIDTH = 10, 13


class Directions(list[str]):
    """A list with the sentence for each of a route's `steps`. It prints as a numbered table."""

    distances: list[str]
    """The way from each step to the next as text, such as "1,25 km". It is empty for an arrival."""
    durations: list[str]
    """The time from each step to the next, likewise."""

    def __init__(self, steps: Sequence[Step], wording: Wording) -> None:
        """Use `Route.directions`."""
        super().__init__(instruction_for(step, wording) for step in steps)
        self.distances = [
            "" if step.action == "arrive" else wording.distance(step.distance_m) for step in steps
        ]
        self.durations = [
            "" if step.action == "arrive" else wording.duration(step.duration_s) for step in steps
        ]
        self._max_width = _MAX_ENGLISH_WIDTH if wording.is_english else _MAX_TRANSLATED_WIDTH

    def lines(self) -> list[str]:
        """The rows of the table: a number, a sentence, a distance and a duration."""
        width = min(self._max_width, max(map(display_width, self)))
        distance_width = max(_MIN_DISTANCE_WIDTH, *(1 + display_width(d) for d in self.distances))
        duration_width = max(_MIN_DURATION_WIDTH, *(1 + display_width(d) for d in self.durations))
        rows = zip(self, self.distances, self.durations, strict=True)
        return [
            f"{number:3}. {left_aligned(sentence, width)}{right_aligned(distance, distance_width)}"
            f"{right_aligned(duration, duration_width)}".rstrip()
            for number, (sentence, distance, duration) in enumerate(rows, 1)
        ]

    def __str__(self) -> str:
        return "\n".join(self.lines())
