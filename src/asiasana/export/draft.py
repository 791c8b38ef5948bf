"""The unfinished output, kept beside the real one with a note of how far it is sound."""

import json
import logging
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from time import monotonic
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from asiasana.errors import AsiasanaError, InputError
from asiasana.plumbing.files import DISK_FULL, FREE_SPACE, replacing

log = logging.getLogger(__name__)

CHECKPOINT_SECONDS = 1.0
# The workers of a killed run hold its lock until they have noticed.
LOCK_SECONDS = 5.0


class Stream:
    """Output that goes straight out. `position` is the caller's note of how far it has come."""

    position: Any = None

    def __init__(self, file: BinaryIO) -> None:
        self.file = file

    def __enter__(self) -> None:
        pass

    def append(self, data: bytes, position: Any = None) -> None:
        self.file.write(data)
        self.file.flush()

    def note(self, data: bytes) -> None:
        """Keep something beside the output, as safe as what is appended next."""

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        pass


class Draft(Stream):
    def __init__(
        self,
        path: Path,
        publish: Callable[[Path, Path], None],
        job: dict[str, Any] | None,
        resume: bool,
    ) -> None:
        self.name, self.path = path, path.resolve()  # through a link, not over it
        if self.path.exists() and not self.path.is_file():
            raise InputError("this is not a file", path=path, remedy="Name a file to write.")
        self.publish, self.resume = publish, resume
        self.job = json.loads(json.dumps(job, default=str))
        self.folder = self.path.with_name(f".{self.path.name[:100]}.unfinished")
        self.data, self.checkpoint = self.folder / "data", self.folder / "checkpoint"
        self.notes = self.folder / "notes"
        self.size = self.noted = 0

    def __enter__(self) -> None:
        with self._explained(), ExitStack() as stack:
            self.folder.mkdir(0o700, parents=True, exist_ok=True)  # the output may be private
            stack.enter_context(FileLock(self.folder / "lock", timeout=LOCK_SECONDS))
            self._recall()
            self.file = self.data.open("ab")
            self.file.truncate(self.size)
            self.note_file = self.notes.open("ab")
            self.note_file.truncate(self.noted)
            self.held = stack.pop_all()
        self.due = monotonic() + CHECKPOINT_SECONDS

    def append(self, data: bytes, position: Any = None) -> None:
        with self._explained():
            super().append(data)
            self.size += len(data)
            if position is not None and monotonic() >= self.due:
                os.fsync(self.file.fileno())
                os.fsync(self.note_file.fileno())
                note = {"job": self.job, "sizes": [self.size, self.noted], "position": position}
                with replacing(self.checkpoint) as file:
                    file.write(json.dumps(note).encode())
                self.due = monotonic() + CHECKPOINT_SECONDS

    def note(self, data: bytes) -> None:
        with self._explained():
            self.note_file.write(data)
            self.note_file.flush()
        self.noted += len(data)

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        with self.held:
            try:
                if failure is None:
                    self._finish()
            finally:
                for file in self.file, self.note_file:
                    with suppress(OSError):  # a write that has failed once fails again here
                        file.close()
                if self.checkpoint.exists():
                    log.warning("%s is unfinished. Run again with --resume to go on.", self.name)
                else:
                    shutil.rmtree(self.folder, ignore_errors=True)

    def _finish(self) -> None:
        with self._explained():
            self.file.close()
            self.publish(self.data, self.path)
            self.checkpoint.unlink(missing_ok=True)

    def _recall(self) -> None:
        """Take up the last checkpoint when resuming; otherwise forget it."""
        try:
            note = json.loads(self.checkpoint.read_bytes())
            size, noted = note["sizes"]
            sound = self.data.stat().st_size >= size and self.notes.stat().st_size >= noted
        except (FileNotFoundError, ValueError, KeyError):
            sound = False
        if not (sound and self.resume):
            if self.resume:
                log.info("Nothing of %s is there to resume; starting from the top.", self.name)
            elif sound:
                log.warning("Discarding an unfinished %s; --resume continues one.", self.name)
            self.checkpoint.unlink(missing_ok=True)
        elif changed := [part for part in self.job if self.job[part] != note["job"].get(part)]:
            raise changed_since(self.name, " and the ".join(changed))
        else:
            self.size, self.noted, self.position = size, noted, note["position"]

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Name the output, which the user knows, and not the draft."""
        try:
            yield
        except Timeout:
            raise InputError(
                "another run is writing this", path=self.name, remedy="Wait for it to end."
            ) from None
        except OSError as error:
            raise AsiasanaError(
                f"it could not be written ({error.strerror}); any earlier file is as it was",
                path=self.name,
                remedy=FREE_SPACE
                if error.errno in DISK_FULL
                else "Name a place that you can write to.",
            ) from error


def changed_since(output: Path, what: str) -> InputError:
    return InputError(
        f"cannot resume, because the {what} changed since the run that stopped",
        path=output,
        remedy="Run as before, or leave out --resume to start over.",
    )
