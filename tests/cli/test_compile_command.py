"""After `routing compile`, nothing compiles. And no first use goes unexplained."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from routing import InputError, Router
from routing.cli import compile
from routing.cli.warmup import WARMUPS
from routing.support.jit import notices
from tests.support.kernel_coverage import kernels

ROOT = Path(__file__).parents[2]


@pytest.mark.slow
def test_the_warm_ups_cover_every_kernel_and_every_kind_of_network(tmp_path):
    """In a new process, since only there do the variants in memory show what was needed."""
    result = subprocess.run(
        [sys.executable, "-m", "tests.support.kernel_coverage", tmp_path],
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout.splitlines()[-1]) == {"never warmed up": [], "new variants": []}


@pytest.mark.slow
def test_the_command_says_when_it_is_done_and_leaves_the_cache_alone(run, monkeypatch, tmp_path):
    monkeypatch.setenv("ROUTING_CACHE_DIR", str(tmp_path / "cache"))
    status, out, err = run("compile")
    assert (status, err) == (0, "")
    assert out.startswith("Every feature is compiled.")
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_it_fails_if_nothing_can_be_saved(tmp_path):
    (blocked := tmp_path / "a file").touch()
    folders = {
        "NUMBA_CACHE_DIR": str(blocked),
        "XDG_CACHE_HOME": str(blocked),
        "HOME": str(blocked),
    }
    command = [sys.executable, "-m", "routing", "compile", "--only", "nearest-road"]
    result = subprocess.run(command, cwd=ROOT, env=os.environ | folders, capture_output=True)
    assert (result.returncode, b"Set NUMBA_CACHE_DIR" in result.stderr) == (3, True)


@pytest.mark.parametrize("command", ["serve", "compare"])
@pytest.mark.parametrize("misses", [0, 2])
def test_a_command_gets_help_once_if_it_compiles(run, monkeypatch, command, misses):
    started = []

    def load(*_, **__):
        for _ in range(misses):
            notices.announce_compiling("routing.trips.one_to_one_kernels")
        raise InputError("That is far enough.")

    monkeypatch.setattr(Router, "from_file", load)
    monkeypatch.setattr("routing.support.threads.core_count", lambda: 2)
    monkeypatch.setattr(compile, "_start", lambda names, _: started.append(names))
    assert "far enough" in run(command, *["--port=0"] * (command == "serve")).refusal
    assert len(started) == bool(misses)
    assert all(name in WARMUPS for names in started for name in names)


def test_the_notice_names_each_purpose_once(monkeypatch, caplog):
    monkeypatch.setattr(notices, "_announced", set())
    for module in (
        "routing.trips.many_to_many.bucket_kernels",
        "routing.trips.many_to_many.nearest_kernels",
        "routing.guidance.squares",
    ):
        notices.announce_compiling(module)
    first, second = caplog.messages
    assert all(
        words in first for words in ("for trips between many points", "once", "`routing compile`")
    )
    assert second == "Compiling the code for directions."
    for kernel in kernels().values():
        notices.announce_compiling(kernel.py_func.__module__)
    assert "this feature" not in caplog.text
