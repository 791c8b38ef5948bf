"""The documents going in: counted, and digested so that a later run can tell which are alike."""

import logging
import os
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import fields, replace
from itertools import chain, islice
from operator import attrgetter
from pathlib import Path
from typing import Any, cast

from xxhash import xxh3_128, xxh3_128_digest

from asiasana.annotation.ledger import file_digest
from asiasana.corpus import Document, read_corpus
from asiasana.corpus.folders import subjects_beside
from asiasana.corpus.readers.source import DOCUMENTS
from asiasana.errors import AsiasanaError, InputError
from asiasana.export.draft import changed_since
from asiasana.export.metadata import MetadataWatch
from asiasana.plumbing.files import AnyPath, ending
from asiasana.plumbing.progress import progress
from asiasana.suggesting import batched

Inputs = AnyPath | Iterable[AnyPath] | Iterable[Document]
Position = tuple[int, str, int]  # documents done, their digest, and those refused

_CONTENT = attrgetter(*(field.name for field in fields(Document)))

log = logging.getLogger(__name__)


class Intake:
    def __init__(
        self, inputs: Inputs, reading: dict[str, Any], jobs: int | None, *, with_subjects: bool
    ) -> None:
        self.count = self.unreadable = self.refused = 0
        self.paths: list[Any] = []
        self.metadata = MetadataWatch()
        self._with_subjects, self._has_mapping = with_subjects, bool(reading.get("mapping"))
        self._keys: list[bytes] = []
        self._batch_ends: deque[tuple[int, str]] = deque()
        self._digest = xxh3_128()
        self._started = False
        rest = iter([inputs] if isinstance(inputs, str | os.PathLike) else inputs)
        first = list(islice(rest, 1))
        if first and isinstance(first[0], Document):
            if given := next((name for name, value in reading.items() if value), None):
                problem = f"'{given}' has no effect on documents that have been read already"
                raise InputError(problem, remedy="Give it to read_corpus, or give paths here.")
            documents = cast(Iterator[Document], chain(first, rest))
        else:
            self.paths = [*first, *rest]
            documents = read_corpus(self.paths, on_error=self._report, jobs=jobs, **reading)
        self._started = True
        self._documents = map(self._noted, documents)

    @property
    def failures(self) -> int:
        return self.unreadable + self.refused

    def sizes(self) -> list[int | None]:
        return [path.stat().st_size if path.is_file() else None for path in map(Path, self.paths)]

    def stamp(self) -> str | None:
        """It changes whenever the documents may. None if only reading them can tell."""
        # A mapping's attachments may be anywhere.
        return None if self._has_mapping else stamp_of(list(map(Path, self.paths)))

    def resume(self, position: Position, output: Path) -> int:
        """Read past the documents that are done, which reports unreadable ones again."""
        count, digest, self.refused = position
        log.info("Resuming after %s documents.", f"{count:,}")
        for _ in progress(islice(self._documents, count), "Checking", total=count):
            self._keys.clear()
        if (self.count, self._digest.hexdigest()) != (count, digest):
            raise changed_since(output, "input")
        return count

    def batches(self) -> Iterator[tuple[list[Document], list[bytes]]]:
        """Documents, and for each a key that follows all that the output may show of it."""
        for batch in batched(self._documents):
            self._batch_ends.append((self.count, self._digest.hexdigest()))
            keys, self._keys = self._keys, []
            yield batch, keys

    def finish_batch(self, refusals: list[str]) -> Position:
        for refusal in refusals:
            log.error("%s", refusal)
        self.refused += len(refusals)
        return (*self._batch_ends.popleft(), self.refused)

    def _noted(self, document: Document) -> Document:
        self.count += 1
        self.metadata.note(document)
        if not self._with_subjects and (document.subjects or document.marc):
            document = replace(document, subjects=(), marc=None)  # half of what a worker gets
        self._keys.append(xxh3_128_digest(repr(_CONTENT(document)).encode()))
        self._digest.update(self._keys[-1])
        return document

    def _report(self, error: AsiasanaError) -> None:
        if not self._started:
            raise error  # a mistyped path is no reason to replace the output with less
        self.unreadable += 1
        log.error("%s", error)


def stamp_of(paths: list[Path]) -> str | None:
    """Named files go by their content, and what is found in a folder by its size and times."""
    digest = xxh3_128()
    try:
        for path in paths:
            if str(path) == "-" or not (path.is_file() or path.is_dir()):
                return None
            digest.update(os.fsencode(f"{path.resolve()}\0{path}\0"))
            if path.is_file():
                digest.update(file_digest(path).encode())
                digest.update(
                    repr(subjects_beside(path) if ending(path) in DOCUMENTS else ()).encode()
                )
            for top, folders, names in os.walk(path):
                folders.sort()
                if any(Path(top, name).is_symlink() for name in folders):
                    return None
                for name in sorted(names):
                    status = Path(top, name).stat()
                    facts = top, name, status.st_size, status.st_mtime_ns, status.st_ctime_ns
                    digest.update(ascii(facts).encode())
    except (OSError, AsiasanaError):  # reading will report it
        return None
    return digest.hexdigest() if paths else None
