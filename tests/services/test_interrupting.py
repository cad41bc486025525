"""Ctrl-C does not wait for the rest of a long query."""

import time
from concurrent.futures import CancelledError
from threading import Event

import highspy
import numpy as np
import pytest

from routing import Router
from routing.engine.executors import ThreadExecutor
from routing.services.best_sites import program
from routing.support.cancellation import raise_if_cancelled, run_cancellable
from routing.trips.many_to_many import bounded_search, driver


def test_blocks_that_are_running_are_told_of_an_interruption():
    has_started, outcomes = Event(), []

    def run_block(_context, is_interrupted):
        if is_interrupted:
            has_started.wait(30)
            raise KeyboardInterrupt
        has_started.set()
        try:
            for _ in range(3000):
                raise_if_cancelled()
                time.sleep(0.01)
            outcomes.append("finished")
        except CancelledError:
            outcomes.append("stopped")

    executor = ThreadExecutor()
    executor.thread_count = 2
    with pytest.raises(KeyboardInterrupt):
        list(executor.map(run_block, None, [(True,), (False,)]))
    assert outcomes == ["stopped"]


def test_accessibility_stops_after_the_slice_that_it_is_in(monkeypatch):
    router = Router.sample("foot")
    points = np.random.default_rng(0).uniform((60.166, 24.938), (60.172, 24.95), (200, 2))
    abandoned, ends_done = Event(), []
    reduce_by_groups = bounded_search.reduce_by_groups

    def reduce_and_abandon(*arguments):
        ends_done.append(reduce_by_groups(*arguments))
        abandoned.set()
        return ends_done[-1]

    monkeypatch.setattr(driver, "SEARCHERS", [bounded_search.BoundedSearcher])
    monkeypatch.setattr(bounded_search, "_WORK_PER_SLICE", 1)
    monkeypatch.setattr(bounded_search, "_rows_per_block", lambda row_count, *_: row_count)
    monkeypatch.setattr(bounded_search, "reduce_by_groups", reduce_and_abandon)
    with pytest.raises(CancelledError):
        run_cancellable(abandoned, lambda: router.accessibility(points, points, minutes=5))
    assert len(ends_done) == 1
    assert ends_done[0] < len(points)


@pytest.mark.slow
def test_the_solver_of_best_sites_stops_when_it_is_interrupted(monkeypatch):
    """Random coverage is so hard that HiGHS would use all of its time."""
    costs = (np.random.default_rng(0).random((600, 150)) > 0.05).astype(float)
    sites = program.Program(costs, np.ones(len(costs)), 15)
    sites.add_cuts(np.full(150, 1 / 150), np.zeros(len(costs)))

    def press_ctrl_c(run):
        while not (run.running() or run.done()):  # One that has not begun is simply cancelled.
            time.sleep(0.001)
        raise KeyboardInterrupt

    monkeypatch.setattr(program, "wait_unless_cancelled", press_ctrl_c)
    with pytest.raises(KeyboardInterrupt):
        sites.solve(is_integer=True, time_limit_s=60)
    assert sites._highs.getModelStatus() == highspy.HighsModelStatus.kInterrupt
