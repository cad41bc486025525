"""Time, peak memory and file size on large extracts, for cars. Each step is a process of its own.

python -m benchmarks.country FILE [FILE ...]
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.common import run_python

_OPEN = "import numpy, routing; router = routing.Router.from_file({source!r})\n"
_ROUTES = """
points = router.network.junctions.points_e7
for trip in numpy.random.default_rng(0).choice(points, (200, 2)) / 1e7:
    router.route_many(*trip[:, None])
"""
_NEW_SPEEDS = "router = router.with_changes(speed_kph=0.6 * router.edges(geometry=False).speed_kph)"


def main(source: Path) -> None:
    def report(step: str, code: str, file: Path = source, *, cold: bool = False) -> None:
        time_s, peak_mb = run_python(_OPEN.format(source=str(file)) + code, cold=cold)
        print(f"{source.name:20}{step:44}{time_s:7.1f} s{peak_mb:7.0f} MB", flush=True)

    build = "router.prepare('ch')\n"
    report("File to hierarchy", build, cold=True)
    report(
        "The same, routes, new speeds and routes",
        build + _ROUTES + _NEW_SPEEDS + _ROUTES,
        cold=True,
    )
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder, "saved.routing")
        run_python(_OPEN.format(source=str(source)) + build)
        report("Addresses, scenery and saving", f"router.save({str(saved)!r})")
        print(f"{source.name:20}{'The saved file':53}{saved.stat().st_size / 1e6:7.0f} MB")
        report("Opening it for the first time", "", saved, cold=True)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        main(Path(name))
