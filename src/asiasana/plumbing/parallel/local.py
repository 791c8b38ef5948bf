"""Worker processes on this machine.

Each has a pipe of its own, so that the death of either side shows as the pipe's end. The
standard library's pools share one pipe, and hang when a worker is killed while writing to it.
"""

import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from multiprocessing.connection import Connection, wait
from queue import SimpleQueue
from types import ModuleType
from typing import Any

from threadpoolctl import threadpool_limits

from asiasana.plumbing.parallel.mapping import AHEAD, R, S, T, WorkerError
from asiasana.plumbing.parallel.parcel import packed, unpack
from asiasana.plumbing.parallel.relay import held_back, tell

# One item in hand and one waiting: a worker neither idles nor hoards.
_QUEUE = 2


def local_map(work: Callable[[S, T], R], shared: S, items: Iterator[T], jobs: int) -> Iterator[R]:
    numbered = enumerate(items)
    answers: dict[int, bytes] = {}
    sent = given = 0
    with _workers(jobs, work, shared) as workers:
        while True:
            room = min(
                sum(_QUEUE - len(worker.queue) for worker in workers),
                given + AHEAD * jobs - sent,
            )
            for number, item in islice(numbered, room):
                worker = min(workers, key=lambda worker: len(worker.queue))
                worker.queue.append(number)
                worker.send(pickle.dumps(item))
                sent += 1
            if given == sent:
                return
            busy = {worker.pipe: worker for worker in workers if worker.queue}
            ready = wait(busy, timeout=0 if given in answers else None)
            for worker in (busy[pipe] for pipe in busy if pipe in ready):
                answers[worker.queue.popleft()] = worker.receive()
            if given in answers and not ready:
                result, error, messages = pickle.loads(answers.pop(given))
                tell(messages)
                if error is not None:
                    raise error
                given += 1
                yield result


class _Worker:
    def __init__(self, context: Any, job: Any, siblings: "list[_Worker]") -> None:
        self.queue: deque[int] = deque()
        self.pipe, theirs = context.Pipe()
        inherited = [self.pipe, *(sibling.pipe for sibling in siblings)] if job else []
        self.process = context.Process(target=_serve, args=(theirs, job, inherited), daemon=True)
        self.process.start()
        theirs.close()

    def send(self, message: bytes) -> None:
        with suppress(OSError):  # `receive` reports a dead worker
            self.pipe.send_bytes(message)

    def receive(self) -> bytes:
        try:
            return self.pipe.recv_bytes()
        except (EOFError, OSError):
            self.process.join(5)
            code = self.process.exitcode or 0
            how = f"was stopped by signal {-code}" if code < 0 else f"ended with status {code}"
            raise WorkerError(
                f"a worker process {how} before its work was done",
                remedy="If memory ran out, try fewer --jobs.",
            ) from None

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


@contextmanager
def _workers(jobs: int, work: Callable[..., Any], shared: Any) -> Iterator[list[_Worker]]:
    forks, job = _can_fork(), (work, shared)
    context = multiprocessing.get_context("fork" if forks else "spawn")
    workers: list[_Worker] = []
    with ExitStack() as stack:
        message = None if forks else stack.enter_context(packed(job))
        with _script_hidden(unless=forks or getattr(work, "__module__", None) == "__main__"):
            for _ in range(jobs):
                workers.append(_Worker(context, job if forks else None, workers))
                stack.callback(workers[-1].stop)
        if message:
            for worker in workers:
                worker.send(message)
        yield workers


def _can_fork() -> bool:
    """A fork is instant and shares memory, but inherits the locks that other threads hold."""
    threads = [thread for thread in threading.enumerate() if thread.name != "tqdm_monitor"]
    return sys.platform == "linux" and len(threads) == 1


@contextmanager
def _script_hidden(unless: bool) -> Iterator[None]:
    """Keep spawned processes from running the caller's script again, guarded or not."""
    script = sys.modules["__main__"]
    sys.modules["__main__"] = script if unless else ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = script


def _serve(pipe: Connection, job: Any, inherited: list[Connection]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    gc.freeze()  # collecting would copy the pages shared with the parent
    for end in inherited:
        end.close()
    inbox: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(pipe, inbox), daemon=True).start()
    # One thread each: the cores are taken, and an OpenMP team does not survive a fork.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    threadpool_limits(1)
    work, shared = job or unpack(inbox.get())
    while True:
        with held_back() as messages:
            try:
                answer = pickle.dumps((work(shared, pickle.loads(inbox.get())), None, messages))
            except Exception as error:
                error.add_note(f"In a worker process:\n{traceback.format_exc()}")
                answer = pickle.dumps((None, error, messages))
        with suppress(OSError):  # `_listen` is ending this process
            pipe.send_bytes(answer)


def _listen(pipe: Connection, inbox: SimpleQueue[bytes]) -> None:
    """Take items in while the work runs, and end the process when the parent is gone."""
    try:
        while True:
            inbox.put(pipe.recv_bytes())
    finally:
        os._exit(1)
