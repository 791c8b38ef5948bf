"""Work spread over processes."""

from asiasana.plumbing.parallel.mapping import WorkerError, ordered_map, worker_count

__all__ = ["WorkerError", "ordered_map", "worker_count"]
