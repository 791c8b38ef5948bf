"""A real Dask scheduler and real workers, as processes on the loopback interface."""

import json
import socket
import subprocess
import sys
from itertools import islice

import batch_work as work
import pytest

from asiasana import Document, annotate
from asiasana.errors import InputError
from asiasana.plumbing.parallel import WorkerError, ordered_map

distributed = pytest.importorskip("distributed")


class Cluster:
    def __init__(self, folder, environment):
        self.folder, self.environment, self.processes = folder, environment, []
        file = folder / "scheduler.json"
        self.scheduler = self.start("dask_scheduler", "--port", "0", "--scheduler-file", file)
        work.wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def start(self, program, *arguments):
        command = [sys.executable, "-m", f"distributed.cli.{program}", *arguments]
        command += ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        with (self.folder / "log").open("a") as log:
            process = subprocess.Popen(command, env=self.environment, stderr=log, cwd=self.folder)
        self.processes.append(process)
        return process

    def add_worker(self):
        return self.start("dask_worker", self.address, "--nthreads", "1", "--no-nanny")

    def ask(self, question):
        with distributed.Client(self.address, set_as_default=False) as client:
            return question(client)

    def fill(self, size):
        """Have this many workers, and give their processes."""
        alive = [process for process in self.processes[1:] if process.poll() is None]
        alive += [self.add_worker() for _ in range(size - len(alive))]
        self.ask(lambda client: client.wait_for_workers(size, timeout=120))
        return alive

    def jobs(self):
        plugins = self.ask(
            lambda c: c.run_on_scheduler(lambda dask_scheduler: [*dask_scheduler.worker_plugins])
        )
        return [name for name in plugins if name.startswith("asiasana/")]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, environment):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"), environment)
    yield cluster
    for process in cluster.processes:
        process.kill()
        process.wait()


def test_each_worker_gets_shared_once_and_lets_it_go(cluster, tmp_path):
    workers, log = {worker.pid for worker in cluster.fill(2)}, tmp_path / "arrivals"
    pids = ordered_map(work.process_id, work.Traveller(log), range(30), scheduler=cluster.address)
    assert set(pids) == workers
    assert sorted(map(int, log.read_text().split())) == sorted(workers)
    assert cluster.jobs() == []


def test_what_workers_log_is_told_here(cluster, caplog):
    cluster.fill(2)
    list(ordered_map(work.warn, None, range(6), scheduler=cluster.address))
    assert caplog.messages == [f"{n}% done" for n in range(6)]


def test_an_error_comes_whole_and_in_its_turn(cluster):
    cluster.fill(2)
    results = ordered_map(work.refuse, 7, range(20), scheduler=cluster.address)
    assert list(islice(results, 7)) == list(range(7))
    with pytest.raises(InputError, match=r"numbers\.txt, line 7: unwanted"):
        next(results)


def test_annotation_survives_a_killed_worker(cluster, example_indexer, tmp_path, monkeypatch):
    monkeypatch.setattr("asiasana.suggesting._BATCH_CHARACTERS", 620)
    words = ["Koira ja kissa", "Metsä ja järvi", "Kirjasto lainaa kirjoja"]
    documents = [Document(f"{words[n % 3]} {n}", str(n)) for n in range(150)]
    victim = cluster.fill(2)[0]

    def with_a_killing():
        yield from documents[:75]
        victim.kill()
        victim.wait()
        yield from documents[75:]

    here, there = tmp_path / "here.ttl", tmp_path / "there.ttl"
    annotate(example_indexer, documents, here, jobs=1, limit=3)
    summary = annotate(example_indexer, with_a_killing(), there, limit=3, scheduler=cluster.address)
    assert summary.documents == 150
    assert there.read_bytes() == here.read_bytes()


def test_a_run_waits_for_a_new_worker_when_all_are_lost(cluster):
    results = ordered_map(work.multiply, 2, range(30), scheduler=cluster.address)
    workers = cluster.fill(1)
    first = list(islice(results, 5))
    for worker in workers:
        worker.kill()
        worker.wait()
    cluster.add_worker()
    assert first + list(results) == list(range(0, 60, 2))


def test_the_model_of_a_killed_run_is_dropped_by_the_next(cluster, script):
    cluster.fill(1)
    code = """
        import os, sys, batch_work
        from asiasana.plumbing.parallel import ordered_map
        for _ in ordered_map(batch_work.echo, None, range(9), scheduler=sys.argv[1]):
            os.kill(os.getpid(), 9)
    """
    script(code, cluster.address).wait(120)
    assert len(cluster.jobs()) == 1
    assert list(ordered_map(work.echo, None, [1], scheduler=cluster.address)) == [1]
    assert cluster.jobs() == []


def test_a_lost_scheduler_is_one_message(cluster, script):
    cluster.fill(1)
    code = """
        import sys, batch_work
        from asiasana.plumbing.parallel import WorkerError, cluster, ordered_map
        cluster._CONNECT_SECONDS = 3
        try:
            for _ in ordered_map(batch_work.multiply, 2, range(10**6), scheduler=sys.argv[1]):
                print(flush=True)
        except WorkerError as error:
            sys.exit(str(error))
    """
    process = script(code, cluster.address)
    process.stdout.readline()
    cluster.scheduler.kill()
    _, errors = process.communicate(timeout=120)
    assert errors == f"the Dask scheduler at {cluster.address} was lost. Start it again.\n"


def test_no_scheduler_is_an_error(monkeypatch):
    monkeypatch.setattr("asiasana.plumbing.parallel.cluster._CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(WorkerError, match="no Dask scheduler answers"):
            list(ordered_map(work.echo, None, [1], scheduler=address))
