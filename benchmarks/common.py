"""Inputs, clocks and peers that the benchmarks share."""

import logging
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import routing
from routing.support.digests import cache_dir, file_digest

logging.getLogger("routing").setLevel(logging.ERROR)

_SCATTER_DEG = 0.0002  # about 20 m, so that points lie beside edges and not on junctions
_TURN_SIZE = 20
_ID_OFFSET = 10**11

# A child starts with its parent's peak memory on record, so a small process starts it instead.
_MEASURE = """
import os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss / 1024)
sys.exit(bool(status))
"""


def random_points(router: routing.Router, count: int, seed: int = 0) -> np.ndarray:
    """Rows of lat, lon near junctions drawn at random."""
    rng = np.random.default_rng(seed)
    junctions = router.network.junctions.points_e7
    points = junctions[rng.integers(len(junctions), size=count)] / 1e7
    return (points + rng.normal(0, _SCATTER_DEG, points.shape)).round(6)


def random_trips(router: routing.Router, count: int, seed: int = 0) -> list[Any]:
    """Pairs of (lat, lon) that have a route."""
    origins, targets = random_points(router, 4 * count, seed).reshape(2, -1, 2)
    rows = np.flatnonzero(router.route_many(origins, targets)["status"] == "ok")[:count]
    return [(tuple(origins[row].tolist()), tuple(targets[row].tolist())) for row in rows]


def lon_lats(points: Iterable[Sequence[float]]) -> str:
    """As OSRM's URLs have them."""
    return ";".join(f"{lon},{lat}" for lat, lon in points)


def run_measured(command: Sequence[object], **environment: str) -> tuple[float, float]:
    """The seconds and the peak megabytes of a whole process."""
    result = subprocess.run(
        [sys.executable, "-S", "-c", _MEASURE, *map(str, command)],
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    if result.returncode:
        sys.exit(f"{command} failed:\n{result.stderr}")
    seconds, peak_mb = map(float, result.stdout.split())
    return seconds, peak_mb


def run_python(code: str, *, cold: bool = False) -> tuple[float, float]:
    """As `run_measured`. A `cold` run has an empty cache, though its kernels are compiled."""
    with tempfile.TemporaryDirectory() as empty:
        environment = {"ROUTING_CACHE_DIR": empty} if cold else {}
        return run_measured([sys.executable, "-c", code], **environment)


def side_by_side(jobs: Mapping[str, Callable[..., Any]], cases: Sequence[Any]) -> dict[str, float]:
    """The mean seconds of each job per case. Jobs take turns, so that noise falls on all alike."""
    totals = dict.fromkeys(jobs, 0.0)
    for job in jobs.values():
        job(*cases[0])
    for start in range(0, len(cases), _TURN_SIZE):
        for name, job in jobs.items():
            began = time.perf_counter()
            for case in cases[start : start + _TURN_SIZE]:
                job(*case)
            totals[name] += time.perf_counter() - began
    return {name: total / len(cases) for name, total in totals.items()}


def median_s(job: Callable[[], Any], runs: int = 5) -> float:
    """After one run to warm up."""
    job()
    return statistics.median(_time_s(job) for _ in range(runs))


def _time_s(job: Callable[[], Any]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def show(job: str, ours_s: float, peer: str, peer_s: float) -> None:
    print(f"{job:44}{seconds(ours_s):>10}   {peer:24}{seconds(peer_s):>10}{peer_s / ours_s:8.1f}x")


def seconds(value_s: float) -> str:
    unit, scale = ("s", 1) if value_s >= 1 else ("ms", 1e3) if value_s >= 1e-3 else ("µs", 1e6)
    return f"{value_s * scale:.3g} {unit}"


def osrm_tool(name: str) -> Path:
    import osrm

    return Path(osrm.__file__).parent / "bin" / f"osrm-{name}"


def build_osrm(source: Path, folder: Path, second: str = "contract") -> tuple[Path, float, float]:
    """Run osrm-extract for cars, and a second tool. Gives the dataset, seconds and peak MB."""
    profile = osrm_tool("extract").parents[1] / "share/profiles/car.lua"
    copy = folder / "roads.osm.pbf"
    copy_for_peers(source, copy)
    dataset = folder / "roads.osrm"
    stages: Iterable[list[object]] = (
        [osrm_tool("extract"), "-p", profile, copy],
        [osrm_tool(second), dataset],
    )
    times_s, peaks_mb = zip(*map(run_measured, stages), strict=True)
    return dataset, sum(times_s), max(peaks_mb)


def copy_for_peers(source: Path, copy: Path) -> None:
    """The same data, sorted and without negative ids, as OSRM and Valhalla need it."""
    import osmium

    def positive(old_id: int) -> int:
        return old_id if old_id > 0 else _ID_OFFSET - old_id

    shuffled = copy.with_name("shuffled.osm.pbf")
    with osmium.SimpleWriter(shuffled, overwrite=True) as writer:
        for item in osmium.FileProcessor(source):
            changes: dict[str, Any] = {"id": positive(item.id)}
            if item.is_way():
                changes["nodes"] = [positive(node.ref) for node in item.nodes]
            elif item.is_relation():
                changes["members"] = [(m.type, positive(m.ref), m.role) for m in item.members]
            writer.add(item.replace(**changes))
    merger = osmium.MergeInputReader()
    merger.add_file(str(shuffled))
    copy.unlink(missing_ok=True)  # overwriting would follow a link
    with osmium.SimpleWriter(copy) as writer:
        merger.apply(writer)


def osrm_dataset(source: Path) -> Path:
    """A contracted dataset, built once."""
    folder = peer_folder("osrm", source)
    if not (folder / "done").exists():
        build_osrm(Path(source), folder)
        (folder / "done").touch()
    return folder / "roads.osrm"


def peer_folder(peer: str, source: Path) -> Path:
    folder = cache_dir() / "benchmarks" / f"{peer}-{file_digest(Path(source))}"
    folder.mkdir(parents=True, exist_ok=True)
    return folder
