"""The directions of a trip on a drawn network."""

import re

import pytest

from tests.support.drawings import Drawing


def steps_of(
    folder, picture, ways, trip="12", profile="car", nodes=None, at=(47.0, 9.5), **options
):
    drawing = Drawing(picture, ways, nodes or {}, origin=at)
    origin, *via, target = (drawing[mark] for mark in trip)
    route = drawing.router(folder, profile).route(origin, target, via=via, **options)
    assert sum(step.distance_m for step in route.steps) == pytest.approx(route.distance_m)
    assert sum(step.duration_s for step in route.steps) == pytest.approx(route.duration_s)
    return route.steps


def instructions(*arguments, **options):
    """Without the coordinates by which an arrival names its stop."""
    steps = steps_of(*arguments, **options)
    return [re.sub(r" at [\d.]+, [\d.]+", "", step.instruction) for step in steps]
