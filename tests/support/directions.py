"""The directions of a trip on a drawn network."""

import re

import pytest

from tests.support.drawings import Drawing


def steps_of(
    folder, picture, ways, trip="12", profile="car", nodes=None, at=(47.0, 9.5), **options
):
    """The steps of a route, after checking that they add up to its distance and duration.

    `trip` holds the marks of the stops in order, and `at` is the lat, lon of the picture's top left
    corner. `options` go to `Router.route`. `Drawing` explains the other arguments.
    """
    drawing = Drawing(picture, ways, nodes or {}, origin=at)
    origin, *via, target = (drawing[mark] for mark in trip)
    route = drawing.router(folder, profile).route(origin, target, via=via, **options)
    assert sum(step.distance_m for step in route.steps) == pytest.approx(route.distance_m)
    assert sum(step.duration_s for step in route.steps) == pytest.approx(route.duration_s)
    return route.steps


def instructions(*arguments, **options):
    """The text of each step of `steps_of`, without the coordinates that an arrival mentions."""
    steps = steps_of(*arguments, **options)
    return [re.sub(r" at [\d.]+, [\d.]+", "", step.instruction) for step in steps]
