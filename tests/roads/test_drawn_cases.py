import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import routing
from tests.drawn import EXACT, Drawing

CASES = tomllib.loads(Path(__file__).with_name("cases.toml").read_text())


@pytest.mark.parametrize(
    ("name", "trip"), [(name, trip) for name, case in CASES.items() for trip in case["trips"]]
)
def test_trip(name, trip, tmp_path):
    drawing = Drawing(**{key: value for key, value in CASES[name].items() if key != "trips"})
    question, _, answer = trip.partition(" = ")
    words = question.split()
    profile = words.pop(0) if words[0] in ("bike", "foot") else "car"
    metric = words.pop(0) if words[0] == "distance" else "time"
    stops = [drawing[mark] for mark in (words if answer else (words[0][0], words[0][-1]))]
    router = drawing.router(tmp_path, profile, metric)

    for algorithm in EXACT:
        if answer.endswith("Error"):
            with pytest.raises(getattr(routing, answer)):
                router.route(stops[0], stops[-1], algorithm)
            continue
        route = router.route(stops[0], stops[-1], algorithm, via=stops[1:-1])
        path = answer or words[0]
        assert route.distance_m == pytest.approx(drawing.length_m(path), abs=0.5), algorithm
        assert route.coordinates[0] == pytest.approx(drawing[path[0]], abs=1e-6)
        assert route.coordinates[-1] == pytest.approx(drawing[path[-1]], abs=1e-6)
        assert sum(step.distance_m for step in route.steps) == pytest.approx(route.distance_m)
        assert sum(step.duration_s for step in route.steps) == pytest.approx(route.duration_s)


def test_the_reference_cases(shared):
    command = [sys.executable, shared / "tools/check_roads.py", shared / "cases/roads.toml"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
