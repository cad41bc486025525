"""The pools of threads that queries borrow."""

import multiprocessing
import threading

import pytest

from routing.support.threads import borrowed_threads, in_parallel


def squares_in_parallel(count):
    return in_parallel(pow, [(number, 2) for number in range(count)])


def test_tasks_can_borrow_threads_of_their_own():
    rows = in_parallel(squares_in_parallel, [(count,) for count in range(40)])
    assert rows == [[number**2 for number in range(count)] for count in range(40)]


def test_a_pool_is_used_again_once_its_running_task_has_ended():
    has_begun, may_end, log = threading.Event(), threading.Event(), []

    def slow_task():
        has_begun.set()
        may_end.wait(0.5)
        log.append(threading.get_ident())

    with borrowed_threads(1) as submit:
        submit(slow_task)
        has_begun.wait()
        waiting = submit(log.append, "never begun")
    assert waiting.cancelled()
    with borrowed_threads(1) as submit:
        assert log == [submit(threading.get_ident).result()]


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_forked_process_does_not_wait_for_its_parents_threads():
    expected = squares_in_parallel(20)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(squares_in_parallel, (20,)).get(timeout=60) == expected
