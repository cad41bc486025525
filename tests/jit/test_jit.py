"""What `routing.support.jit` needs of numba beyond its documented interface."""

import importlib.util
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np
import platformdirs
import pytest
from numba.core import event

from routing.support.jit import disk_cache, kernel, pinned, singledispatch, timed, work_clock_s

MODULE = """
from routing.support.jit import helper, inline, kernel, prefetch, signed

@inline
def first(values, index):
    return values[index]

@helper
def second(values):
    return max(values[1], first(values, signed(0)), first(values, signed(1)))

@kernel
def total(values):
    prefetch(values, 1)
    return first(values, signed(0)) + second(values) + {added}

@kernel
def twice(values):
    return 2 * total(values)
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


@singledispatch
def figure_of(record):
    """A number of the record."""


@figure_of.register(Inner)
def scale_of(inner):
    return inner.scale


@figure_of.register(Outer)
def row_of(outer):
    return outer.row


@kernel
def choose(record):
    return figure_of(record)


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


@pytest.fixture
def fresh(tmp_path, monkeypatch):
    """Loads MODULE anew, as another process would. Its code is kept beside it."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda _: tmp_path / "user")
    (file := tmp_path / "fresh.py").write_text(MODULE.format(added=0))
    return lambda: load(file)


@pytest.fixture
def compiled(monkeypatch):
    """The names of the functions that were not found on disk."""
    names, save = [], disk_cache.DiskCache.save_overload

    def noting(cache, argument_types, result):
        names.append(result.fndesc.qualname)
        save(cache, argument_types, result)

    monkeypatch.setattr(disk_cache.DiskCache, "save_overload", noting)
    return names


def test_work_that_begins_during_another_threads_compiling_takes_no_negative_time():
    event.start_event("numba:compiler_lock")
    stopped_at_s = work_clock_s()
    time.sleep(0.01)
    has_stood_still = work_clock_s() == stopped_at_s
    _, time_s = timed(lambda: event.end_event("numba:compiler_lock"))
    assert has_stood_still
    assert time_s >= 0


def test_a_kernel_has_no_reference_counts_and_is_clocked(fresh):
    total, paused_s = fresh().total, -work_clock_s() + time.perf_counter()
    assert total(np.arange(2)) == 1
    assert time.perf_counter() - work_clock_s() > paused_s
    assert "NRT_incref" not in total.inspect_llvm(total.signatures[0])


def test_each_function_is_compiled_once_for_all_processes(fresh, compiled):
    assert fresh().total(np.arange(2)) == 1
    assert compiled == ["first", "second", "total"]
    assert (fresh().total(np.arange(2)), fresh().twice(np.arange(2))) == (1, 2)
    assert compiled[3:] == ["twice"]


def test_a_record_chooses_its_helper():
    inner = Inner(np.zeros((1, 1)), 0.5)
    assert (choose(pinned(inner)), choose(pinned(Outer("", (inner, inner), 7)))) == (0.5, 7)


def test_running_without_compiling_is_refused_in_a_sentence():
    command = [sys.executable, "-m", "routing", "route", "Unioninkatu 34", "Fredrikinkatu 32"]
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 2
    assert done.stderr.splitlines()[-1].endswith("so unset NUMBA_DISABLE_JIT.")
    assert "Traceback" not in done.stderr


def test_a_damaged_file_is_compiled_again(fresh, compiled, tmp_path):
    fresh().total(np.arange(2))
    (file,) = tmp_path.glob("__pycache__/fresh.total.*.jit")
    file.write_bytes(file.read_bytes()[:-9] + bytes(9))
    assert (fresh().total(np.arange(2)), compiled[3:]) == (1, ["total"])


def test_a_folder_that_cannot_be_written_is_still_read(fresh, compiled, tmp_path, monkeypatch):
    fresh().total(np.arange(2))
    write_bytes = Path.write_bytes

    def only_for_user(file, content):
        if file.parent.name == "__pycache__":
            raise PermissionError
        write_bytes(file, content)

    monkeypatch.setattr(Path, "write_bytes", only_for_user)
    assert (fresh().twice(np.arange(2)), fresh().twice(np.arange(2))) == (2, 2)
    assert compiled[3:] == ["twice"]
    assert len(list(tmp_path.glob("user/*/*.jit"))) == 1


@pytest.mark.slow
def test_the_disk_cache_follows_the_source_and_spares_importing_the_compiler(tmp_path):
    def run(before="pass"):
        code = (
            f"import sys, numpy, cached; {before};"
            "print(cached.total(numpy.arange(2)), 'numba.np.linalg' in sys.modules)"
        )
        environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
        command = [sys.executable, "-B", "-c", code]
        return subprocess.check_output(command, env=environment, text=True).split()

    (file := tmp_path / "cached.py").write_text(MODULE.format(added=0))
    assert run() == ["1", "True"]
    os.utime(file, (0, 0))  # as in a layer of a Docker image
    assert run() == ["1", "False"]
    file.write_text(MODULE.format(added=5))
    assert run() == ["6", "True"]
    upgrade = f"open({str(file)!r}, 'w').write({MODULE.format(added=9)!r})"
    assert run(upgrade) == ["6", "False"]  # it goes on with what it imported
    assert run() == ["10", "True"]
