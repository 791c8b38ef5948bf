"""The same work on many items: here, in worker processes, or on a Dask cluster."""

import os
import sys
from collections.abc import Callable, Generator, Iterable
from itertools import chain, islice
from typing import TypeVar

from asiasana.errors import AsiasanaError, InputError

S = TypeVar("S")
T = TypeVar("T")
R = TypeVar("R")

# Items under way for each worker: enough to ride out a slow one, few enough to bound memory.
AHEAD = 4


class WorkerError(AsiasanaError):
    """A worker or the scheduler was lost."""


def ordered_map(
    work: Callable[[S, T], R],
    shared: S,
    items: Iterable[T],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Generator[R, None, None]:
    """Yield `work(shared, item)` for each item, in order, reading only a few items ahead.

    `shared` reaches each worker once. `work` is a module-level function, and everything
    pickles. What `work` raises is raised here, in its turn. One job, a single item, or a call
    from inside a worker runs in this process. `scheduler` is the address of a Dask cluster.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs is {jobs}", remedy="Give 1 or more, or none for all cores.")
    if scheduler is not None:
        from asiasana.plumbing.parallel.cluster import cluster_map

        yield from cluster_map(work, shared, items, scheduler)
        return
    items = iter(items)
    first = list(islice(items, worker_count(jobs)))
    workers, items = len(first), chain(iter(first), items)
    del first
    if workers > 1:
        from asiasana.plumbing.parallel.local import local_map

        yield from local_map(work, shared, items, workers)
    else:
        yield from (work(shared, item) for item in items)


def worker_count(jobs: int | None = None) -> int:
    """How many processes `ordered_map` would use here."""
    processes = sys.modules.get("multiprocessing")
    if processes and processes.parent_process():
        return 1  # the cores are taken, and a daemonic process may have no children
    if jobs:
        return jobs
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
