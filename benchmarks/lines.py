"""Loading a GeoPackage of an extract's edges, beside reading it and calling momepy's gdf_to_nx.

python -m benchmarks.lines FILE
"""

import gc
import os
import statistics
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import geopandas
import momepy

from benchmarks.common import run_python, show
from routing import Router

RUNS = 3


def median_times_s(job: Callable[[], Any]) -> tuple[float, float]:
    """Wall and processor time, after a run to warm up. Freeing the result is left out."""
    times_s = []
    for _ in range(RUNS + 1):
        gc.collect()
        clock_s, processor_s = time.perf_counter(), time.process_time()
        result = job()
        times_s.append((time.perf_counter() - clock_s, time.process_time() - processor_s))
        del result
    clock_s, processor_s = map(statistics.median, zip(*times_s[1:], strict=True))
    return clock_s, processor_s


def main(source: Path) -> None:
    edges = Router.from_file(source).edges()
    print(f"{source.name}: {len(edges):,} lines")
    warnings.filterwarnings("ignore", "Geometry is in a geographic CRS")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "edges.gpkg")
        edges.to_file(path)
        del edges

        def with_empty_cache() -> Router:
            os.environ["ROUTING_CACHE_DIR"] = tempfile.mkdtemp(dir=folder)
            return Router.from_file(path)

        peer = median_times_s(lambda: momepy.gdf_to_nx(geopandas.read_file(path)))
        jobs = {
            "Loading": with_empty_cache,
            "Loading from the cache": lambda: Router.from_file(path),
        }
        for name, job in jobs.items():
            ours = median_times_s(job)
            show(name, ours[0], "momepy.gdf_to_nx", peer[0])
            show("  in processor time", ours[1], "momepy.gdf_to_nx", peer[1])
        code = f"import routing; routing.Router.from_file({str(path)!r})"
        print(f"Peak memory of a whole process: {run_python(code, cold=True)[1]:.0f} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
