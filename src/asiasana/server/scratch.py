"""Private temporary folders, also when the disk is full."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_IN_MEMORY = Path("/dev/shm")  # on Linux
_AMPLE = 1_000_000_000  # bytes


def scratch_folder() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix="asiasana-", dir=_place(), ignore_cleanup_errors=True)


@contextmanager
def all_scratch_in(folder: str) -> Iterator[None]:
    """Libraries' temporary files too. Only for a process that does one thing at a time."""
    usual, tempfile.tempdir = tempfile.tempdir, folder
    try:
        yield
    finally:
        tempfile.tempdir = usual


def _place() -> str | None:
    """The system's own, unless it is running out and there is more room in memory."""
    free = 0
    with suppress(OSError):  # with no room at all, the system names no place
        free = shutil.disk_usage(tempfile.gettempdir()).free
    if free < _AMPLE and _IN_MEMORY.is_dir() and shutil.disk_usage(_IN_MEMORY).free > free:
        return str(_IN_MEMORY)
    return None
