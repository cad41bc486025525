"""What `routing.jit` needs of numba beyond its documented interface."""

import importlib.util
import os
import subprocess
import sys
from typing import NamedTuple

import numpy as np
import pytest

from routing.jit import compile_time_s, kernel, pinned

MODULE = """
from routing.jit import kernel, prefetch

@kernel
def total(values):
    prefetch(values, 1)
    return values[0] + values[1] + {added}
"""


class Inner(NamedTuple):
    grid: np.ndarray
    scale: float


class Outer(NamedTuple):
    name: str
    pair: tuple[Inner, Inner]
    row: int


@kernel
def corner(record, side):
    inner = record.pair[side]
    return inner.grid[record.row, inner.grid.shape[1] - 1] * inner.scale


def load(file):
    spec = importlib.util.spec_from_file_location(file.stem, file)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


@pytest.mark.parametrize("dtype", ["i1", "u4", "f8"])
def test_a_pinned_record_is_read_as_what_it_holds(dtype):
    grids = np.arange(12, dtype=dtype).reshape(2, 2, 3)
    record = pinned(Outer("text", (Inner(grids[0], 1.0), pinned(Inner(grids[1], 0.5))), 1))
    assert (corner(record, 0), corner(record, 1), record.name) == (5, 5.5, "text")


def test_an_array_of_another_layout_cannot_be_pinned():
    with pytest.raises(TypeError, match="contiguous"):
        pinned(Inner(np.zeros((4, 4)).T, 1.0))


def test_kernels_have_no_reference_counts_and_are_clocked(tmp_path):
    (file := tmp_path / "fresh.py").write_text(MODULE.format(added=0))
    total, before_s = load(file).total, compile_time_s()
    assert total(np.arange(2)) == 1
    assert compile_time_s() > before_s
    assert "NRT_incref" not in total.inspect_llvm(total.signatures[0])


def test_the_disk_cache_is_ours_and_follows_the_source(tmp_path):
    """Each private name of numba's cache is needed for one of these steps."""

    def run():
        code = (
            "import sys, numpy, cached; print(cached.total(numpy.arange(2)),"
            "len(cached.total.stats.cache_hits), 'numba.np.linalg' in sys.modules,"
            "type(cached.total._cache._cache_file._source_stamp).__name__)"
        )
        environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
        command = [sys.executable, "-B", "-c", code]
        return subprocess.run(
            command, env=environment, capture_output=True, text=True
        ).stdout.split()

    (file := tmp_path / "cached.py").write_text(MODULE.format(added=0))
    assert run() == ["1", "0", "True", "str"]
    os.utime(file, (0, 0))  # numba's own stamp would be void now
    assert run() == ["1", "1", "False", "str"]
    file.write_text(MODULE.format(added=5))
    assert run() == ["6", "0", "True", "str"]
