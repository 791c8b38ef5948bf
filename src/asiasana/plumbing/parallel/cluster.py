"""Workers on a Dask cluster, which redoes the items of a worker that is lost."""

import logging
import pickle
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import cached_property
from itertools import islice
from time import monotonic
from typing import Any

from asiasana.errors import MissingExtraError
from asiasana.plumbing.parallel.mapping import AHEAD, R, S, T, WorkerError
from asiasana.plumbing.parallel.relay import held_back, tell

try:
    from distributed import Client, Future, KilledWorker, WorkerPlugin, get_worker
    from distributed.utils import silence_logging_cmgr
except ImportError as error:
    raise MissingExtraError.of("dask") from error

log = logging.getLogger(__name__)

_PREFIX = "asiasana/"
_CONNECT_SECONDS = 10
_RECOUNT_SECONDS = 2


def cluster_map(
    work: Callable[[S, T], R], shared: S, items: Iterable[T], scheduler: str
) -> Iterator[R]:
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WorkerError(
            f"no Dask scheduler answers at {scheduler} ({error})",
            remedy="Give the address that 'dask scheduler' prints, such as tcp://127.0.0.1:8786.",
        ) from error
    name = _PREFIX + client.id
    # Dask logs a traceback for each attempt to reconnect; one message of ours says it all.
    with silence_logging_cmgr(logging.CRITICAL), client:
        try:
            _drop_abandoned_jobs(client)
            client.register_plugin(_Job(pickle.dumps((work, shared))), name=name)
            yield from _results(client, name, iter(items))
        except KilledWorker as error:
            raise WorkerError(
                "the same piece of work killed several Dask workers in turn",
                remedy="See their logs; they may need more memory.",
            ) from error
        except ImportError as error:
            raise WorkerError(
                f"a Dask worker lacks a module ({error})",
                remedy="Install the same Asiasana on every worker.",
            ) from error
        except Exception as error:
            if not isinstance(error, CancelledError) and _answers(client):
                raise
            raise WorkerError(
                f"the Dask scheduler at {scheduler} was lost", remedy="Start it again."
            ) from error
        finally:
            with suppress(Exception):  # failing that, the next run drops it
                if client.status == "running":
                    client.unregister_worker_plugin(name)


def _answers(client: Client) -> bool:
    """A lost scheduler shows as one of many errors, by what the client was doing just then."""
    try:
        return client.status == "running" and client.nthreads() is not None
    except Exception:
        return False


def _results(client: Client, name: str, items: Iterator[Any]) -> Iterator[Any]:
    pending: deque[Future] = deque()
    workers, recount = 1, 0.0
    while True:
        if monotonic() > recount:  # workers come and go
            had, workers = workers, len(client.nthreads())
            recount = monotonic() + _RECOUNT_SECONDS
            if had and not workers:
                log.warning("The Dask cluster has no workers. Waiting for one to join.")
        for item in islice(items, max(0, AHEAD * (workers or 1) - len(pending))):
            # Pickled, or Dask would search the item for tasks and rebuild its containers.
            pending.append(client.submit(_run, name, pickle.dumps(item), pure=False))
        if not pending:
            return
        try:
            answer = pending[0].result(timeout=_RECOUNT_SECONDS)
        except TimeoutError:
            if pending[0].status == "error":  # the work's own
                raise
            continue
        pending.popleft()
        result, messages = pickle.loads(answer)
        tell(messages)
        yield result


class _Job(WorkerPlugin):
    """As a plugin, it goes once to every worker, those that join later too."""

    def __init__(self, packed: bytes) -> None:
        self.packed = packed

    def setup(self, worker: Any) -> None:
        self.lock = threading.Lock()

    @cached_property
    def unpacked(self) -> Any:
        # Not in `setup`, where a large model would stall the worker's heartbeat.
        job = pickle.loads(self.packed)
        del self.packed
        return job


def _run(name: str, item: bytes) -> bytes:
    job: Any = get_worker().plugins[name]
    # A worker's threads share the model, as local workers never do.
    with job.lock, held_back() as messages:
        work, shared = job.unpacked
        return pickle.dumps((work(shared, pickle.loads(item)), messages))


def _drop_abandoned_jobs(client: Client) -> None:
    """Free the models of earlier runs that were killed before they could do so."""
    plugins, clients = client.run_on_scheduler(
        lambda dask_scheduler: (list(dask_scheduler.worker_plugins), list(dask_scheduler.clients))
    )
    for name in plugins:
        if name.startswith(_PREFIX) and name.removeprefix(_PREFIX) not in clients:
            with suppress(ValueError):  # another run was quicker
                client.unregister_worker_plugin(name)
