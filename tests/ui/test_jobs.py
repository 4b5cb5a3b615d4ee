import asyncio
import threading
from concurrent.futures import CancelledError

import pytest

from slimtui.ui import jobs as jobs_module
from slimtui.ui.jobs import Jobs

LONG = 30


@pytest.fixture
def failures():
    return []


@pytest.fixture
def jobs(failures):
    return Jobs(failures.append, lambda: None)


async def until(condition):
    async with asyncio.timeout(LONG):
        while not condition():
            await asyncio.sleep(0.001)


def held(answer):
    """Work that returns `answer` once it is let go, with the events for its start and release."""
    started, released = threading.Event(), threading.Event()

    def work(progress):
        started.set()
        released.wait(LONG)
        return answer

    return work, started, released


async def test_work_runs_on_a_thread_and_its_answer_comes_on_the_loop(jobs):
    threads = []
    jobs.start(
        "a",
        lambda _progress: threading.current_thread(),
        lambda worker: threads.extend([worker, threading.current_thread()]),
    )
    await until(lambda: threads)
    assert threads[0] is not threads[1] is threading.current_thread()
    assert threads[0].daemon
    assert not jobs.is_busy


async def test_a_stale_answer_is_dropped_even_if_its_work_ran_to_the_end(jobs):
    answers, (old, started, released) = [], held("old")
    jobs.start("a", old, answers.append)
    await until(started.is_set)
    jobs.start("a", lambda _progress: "new", answers.append)
    released.set()
    await until(lambda: "new" in answers or not jobs.is_busy)
    assert answers == ["new"]


async def test_jobs_of_other_names_do_not_wait_or_replace_each_other(jobs):
    answers, (slow, _started, released) = [], held("slow")
    jobs.start("a", slow, answers.append)
    jobs.start("b", lambda _progress: "quick", answers.append)
    await until(lambda: answers)
    released.set()
    await until(lambda: not jobs.is_busy)
    assert answers == ["quick", "slow"]


async def test_cancelled_work_is_stopped_at_its_next_progress(jobs, failures):
    seen, (wait, started, released) = [], held(None)

    def work(progress):
        wait(progress)
        try:
            progress(1, 2)
        except CancelledError:
            seen.append("stopped")
            raise

    jobs.start("a", work, seen.append)
    await until(started.is_set)
    jobs.cancel("a")
    released.set()
    await until(lambda: seen)
    await asyncio.sleep(0.01)
    assert (seen, failures) == (["stopped"], [])


async def test_a_quick_answer_comes_before_start_returns_and_only_once(jobs):
    answers = []
    assert jobs.start("a", lambda _progress: 1, answers.append, patience=LONG)
    assert answers == [1]
    await asyncio.sleep(0.01)
    assert answers == [1]


@pytest.mark.parametrize("where", ["work", "done"])
async def test_a_failure_is_reported(jobs, failures, where):
    def divide(_argument):
        return 1 / 0

    jobs.start("a", divide if where == "work" else id, divide if where == "done" else id, LONG)
    assert [type(error) for error in failures] == [ZeroDivisionError]


async def test_slow_work_shows_its_progress_until_it_ends(jobs, monkeypatch):
    monkeypatch.setattr(jobs_module, "PROGRESS_INTERVAL", -1)
    wait, _started, released = held(None)
    jobs.start("a", lambda progress: wait(progress(1, 4)), id)
    await until(lambda: jobs.progress == {"a": 0.25})
    released.set()
    await until(lambda: not jobs.is_busy)
    assert jobs.progress == {}


async def test_idle_work_gives_way(jobs):
    order, (awaited, _started, released) = [], held("awaited")
    jobs.start("a", awaited, order.append)
    jobs.start_idle("ahead", lambda _progress: order.append("idle"))
    await asyncio.sleep(0.02)
    released.set()
    await until(lambda: len(order) == 2)
    assert order == ["awaited", "idle"]
