"""The cases in this folder's TOML files, whose syntax the head of cases.toml explains."""

import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import routing
from tests.support.drawings import EXACT_ALGORITHMS, Drawing

CASES = {
    name: case
    for file in sorted(Path(__file__).parent.glob("*.toml"))
    for name, case in tomllib.loads(file.read_text()).items()
}


@pytest.mark.sampled(every=10)
@pytest.mark.parametrize(
    ("name", "trip"), [(name, trip) for name, case in CASES.items() for trip in case["trips"]]
)
def test_trip(name, trip, tmp_path):
    drawing = Drawing(**{key: value for key, value in CASES[name].items() if key != "trips"})
    question, _, answer = trip.partition(" = ")
    words = question.split()
    profile = words.pop(0) if words[0] in ("bike", "foot", "truck") else "car"
    metric = words.pop(0) if words[0] == "distance" else "time"
    depart_at = "2027-" + words.pop(0)[1:] if words[0].startswith("@") else None
    stops = [drawing[mark] for mark in (words if answer else (words[0][0], words[0][-1]))]
    router = drawing.router(tmp_path, profile, metric)

    for algorithm in EXACT_ALGORITHMS:
        if answer.endswith("Error"):
            with pytest.raises(getattr(routing, answer)):
                router.route(stops[0], stops[-1], algorithm, depart_at=depart_at)
            continue
        route = router.route(stops[0], stops[-1], algorithm, via=stops[1:-1], depart_at=depart_at)
        path = answer or words[0]
        assert route.distance_m == pytest.approx(drawing.length_m(path), abs=0.5), algorithm
        assert route.coordinates[0] == pytest.approx(drawing[path[0]], abs=1e-6)
        assert route.coordinates[-1] == pytest.approx(drawing[path[-1]], abs=1e-6)
        assert sum(step.distance_m for step in route.steps) == pytest.approx(route.distance_m)
        assert sum(step.duration_s for step in route.steps) == pytest.approx(route.duration_s)


@pytest.mark.parametrize("cases", ["roads.toml", "roads-reported.toml"])
def test_the_reference_cases(shared, cases):
    command = [
        sys.executable,
        shared / "tools/check_roads.py",
        shared / "cases" / cases,
        *EXACT_ALGORITHMS,
    ]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize(
    "script", ["ferry_times", "place_under_viaduct", "road_split_at_180", "square_multipolygon"]
)
def test_the_reported_cases(shared, script):
    command = [sys.executable, "-B", shared / "cases/reported" / f"{script}.py"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
