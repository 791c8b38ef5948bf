import multiprocessing
import os
import signal
import sys
import tempfile
import threading
from itertools import count, islice

import batch_work as work
import numpy as np
import psutil
import pytest

from asiasana.errors import InputError
from asiasana.plumbing.parallel import WorkerError, local, ordered_map
from asiasana.plumbing.parallel.mapping import AHEAD


@pytest.fixture(params=["fork", "spawn"])
def start_method(request, monkeypatch):
    if request.param == "fork" and sys.platform != "linux":
        pytest.skip("forks only on Linux")
    monkeypatch.setattr(local, "_can_fork", lambda: request.param == "fork")
    yield request.param
    assert multiprocessing.active_children() == []


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_results_keep_their_order(start_method):
    assert list(ordered_map(work.multiply, 3, range(40), jobs=3)) == list(range(0, 120, 3))


@pytest.mark.parametrize(("items", "jobs"), [(0, 4), (1, 4), (5, 1)])
def test_little_work_stays_in_this_process(items, jobs):
    pids = list(ordered_map(work.process_id, None, range(items), jobs=jobs))
    assert pids == [os.getpid()] * items


def test_what_workers_log_is_told_here_once_and_in_order(start_method, caplog, capfd):
    list(ordered_map(work.warn, None, range(8), jobs=2))
    assert caplog.messages == [f"{n}% done" for n in range(8)]
    assert not capfd.readouterr().err


def test_every_worker_works(start_method):
    pids = set(ordered_map(work.process_id, None, range(6), jobs=2))
    assert len(pids - {os.getpid()}) == 2


def test_endless_input_is_read_only_a_little_ahead(start_method):
    numbers = count()
    results = ordered_map(work.multiply, 1, numbers, jobs=2)
    assert list(islice(results, 12)) == list(range(12))
    assert next(numbers) <= 12 + 2 * AHEAD
    results.close()


def test_items_and_results_larger_than_a_pipe(start_method):
    items = [bytes([n]) * 3_000_000 for n in range(8)]
    assert list(ordered_map(work.echo, None, items, jobs=2)) == items


def test_shared_reaches_each_spawned_worker_once(tmp_path, monkeypatch):
    monkeypatch.setattr(local, "_can_fork", lambda: False)
    log = tmp_path / "arrivals"
    pids = set(ordered_map(work.process_id, work.Traveller(log), range(30), jobs=2))
    assert sorted(map(int, log.read_text().split())) == sorted(pids)


def test_spawned_workers_map_large_arrays_from_one_file(tmp_path, monkeypatch):
    monkeypatch.setattr(local, "_can_fork", lambda: False)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    arrays = {"odd": np.ones(100_001, np.uint8), "wide": np.ones(50_000), "small": np.ones(3)}
    results = ordered_map(work.total, arrays, list(arrays), jobs=2)
    assert next(results) == (100_001, True)
    assert [path.stat().st_size // 1000 for path in tmp_path.glob("*/*")] == [500]
    assert list(results) == [(50_000, True), (3, True)]
    assert list(tmp_path.iterdir()) == []


def test_an_error_comes_whole_and_in_its_turn(start_method):
    results = ordered_map(work.refuse, 7, range(20), jobs=2)
    assert list(islice(results, 7)) == list(range(7))
    with pytest.raises(InputError) as raised:
        next(results)
    assert str(raised.value) == "numbers.txt, line 7: unwanted. Drop it."


def test_a_dead_worker_is_an_error(start_method):
    with pytest.raises(WorkerError, match="stopped by signal 9"):
        list(ordered_map(work.die, 5, range(100), jobs=2))


def test_a_worker_starts_no_workers(start_method):
    for outer, inner in ordered_map(work.nested, None, [3, 3], jobs=2):
        assert inner == {outer} != {os.getpid()}


def test_no_fork_while_another_thread_runs():
    answers = []
    thread = threading.Thread(target=lambda: answers.append(local._can_fork()))
    thread.start()
    thread.join()
    assert answers == [False]


def test_jobs_must_be_positive():
    with pytest.raises(InputError, match="jobs is 0"):
        list(ordered_map(work.echo, None, [1], jobs=0))


PRELUDE = """
    import sys, batch_work
    from asiasana.plumbing.parallel import local, ordered_map
    local._can_fork = lambda: sys.argv[1] == "fork"
"""
SLEEPERS = f"""{PRELUDE}
    try:
        list(ordered_map(batch_work.announce_and_sleep, None, range(9), jobs=2))
    except KeyboardInterrupt:
        sys.exit(130)
"""


def test_a_script_needs_no_main_guard(script, start_method):
    code = PRELUDE + "    print(*ordered_map(batch_work.multiply, 2, range(4), jobs=2))"
    assert script(code, start_method).communicate(timeout=60) == ("0 2 4 6\n", "")


def test_ctrl_c_is_quiet_and_leaves_no_worker(script, start_method):
    process = script(SLEEPERS, start_method)
    pids = [int(process.stdout.readline()) for _ in range(2)]
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate(timeout=60) == ("", "")
    assert process.returncode == 130
    assert all(map(is_gone, pids))


def test_workers_die_with_their_parent(script, start_method):
    process = script(SLEEPERS, start_method)
    pids = [int(process.stdout.readline()) for _ in range(2)]
    process.kill()
    assert work.wait_for(lambda: all(map(is_gone, pids)))
