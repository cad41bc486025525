"""Time and peak memory of the whole batch and matrix commands: python -m benchmarks.batch FILE"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import routing
from benchmarks.common import random_points, run_measured

BATCH_ROWS = 200, 100_000, 1_000_000
MATRIX_SIDES = 1000, 3000


def write_points(path: Path, **sides: np.ndarray) -> Path:
    """Write rows of lat, lon as CSV. Each keyword is the prefix of a pair of columns."""
    columns = {
        f"{side}_{axis}": points[:, index]
        for side, points in sides.items()
        for index, axis in enumerate(("lat", "lon"))
    }
    pd.DataFrame(columns).to_csv(path, index_label="id")
    return path


def main(source: str) -> None:
    router = routing.Router.from_file(source)
    router.prepare()

    def run_and_report(job: str, words: list[object], output: Path, remark: str = "") -> None:
        command = [sys.executable, "-m", "routing", *words, "--osm", source, "--output", output]
        seconds, peak_mb = run_measured(command)
        size_mb = output.stat().st_size / 1e6
        print(f"{job:36}{seconds:7.2f} s{peak_mb:7.0f} MB peak{size_mb:7.0f} MB out   {remark}")
        output.unlink()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        warm_up = random_points(router, 10)
        router.route_many(warm_up, warm_up[::-1])  # so that no run below compiles
        router.matrix(warm_up)
        for count in BATCH_ROWS:
            origins, targets = (random_points(router, count, seed) for seed in (1, 2))
            table = write_points(folder / "trips.csv", origin=origins, target=targets)
            start_s = time.perf_counter()
            router.route_many(origins, targets)
            alone = f"route_many alone: {time.perf_counter() - start_s:.2f} s"
            run_and_report(f"batch, {count:,} rows", ["batch", table], folder / "out.csv", alone)
        for side in MATRIX_SIDES:
            table = write_points(folder / "places.csv", origin=random_points(router, side, 3))
            for suffix in (".csv", ".parquet"):
                job = f"matrix, {side:,} x {side:,}, {suffix}"
                run_and_report(job, ["matrix", table], folder / f"out{suffix}")


if __name__ == "__main__":
    main(*sys.argv[1:])
