import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from separatrix.core import progress, threads
from separatrix.core.threads import run_parts, serial_blas, split


def blas_threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_parts_cover_the_range_once(monkeypatch):
    monkeypatch.setenv("SEPARATRIX_THREADS", "3")
    assert [list(range(8))[part] for part in split(8, 1e9)] == [[0, 1], [2, 3, 4], [5, 6, 7]]
    assert split(8, 100) == [slice(0, 8)]


def test_parts_run_at_the_same_time():
    meeting = threading.Barrier(2, timeout=30)
    assert sorted(run_parts(lambda _: meeting.wait(), [0, 1])) == [0, 1]


def test_nested_calls_finish_in_order():
    products = run_parts(lambda a: run_parts(lambda b: a * b, [1, 2, 3]), [1, 10])
    assert products == [[1, 2, 3], [10, 20, 30]]


def test_an_error_in_any_part_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        run_parts(lambda part: 1 / part, [1, 0])


def test_blas_gets_its_threads_back_after_the_last_holder():
    with threadpool_limits(2, "blas"):
        before = blas_threads()
        with serial_blas():
            with serial_blas():
                pass
            assert 1 in blas_threads()
        assert blas_threads() == before


def test_any_thread_can_hold_blas():
    def held():
        with serial_blas():
            return blas_threads()

    with threadpool_limits(2, "blas"), ThreadPoolExecutor(1) as other:
        before = blas_threads()
        assert 1 in other.submit(held).result()
        assert blas_threads() == before


def test_long_tasks_get_a_thread_each_and_a_lone_task_gets_all(monkeypatch):
    monkeypatch.setenv("SEPARATRIX_THREADS", "2")
    found = threads.run_each(lambda item: (item, threads.thread_count()), "abc")
    assert found == [("a", 1), ("b", 1), ("c", 1)]
    assert threads.run_each(lambda _: threads.thread_count(), "a") == [2]


@pytest.mark.parametrize("failing", [0, 1])
def test_a_failed_task_ends_the_others_at_their_next_report(monkeypatch, failing):
    monkeypatch.setenv("SEPARATRIX_THREADS", "2")
    both_began, ended = threading.Barrier(2, timeout=20), threading.Event()

    def task(item):
        both_began.wait()
        if item == failing:
            raise KeyboardInterrupt
        try:
            while True:
                progress.report("working")
        finally:
            ended.set()

    with pytest.raises(KeyboardInterrupt):
        threads.run_each(task, [0, 1])
    assert ended.wait(20)
