"""The documents going in: counted, and digested so that a resumed run can tell they are alike."""

import logging
import os
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, cast

from xxhash import xxh3_128

from asiasana.corpus import Document, read_corpus
from asiasana.errors import AsiasanaError
from asiasana.export.draft import changed_since
from asiasana.plumbing.files import AnyPath
from asiasana.plumbing.progress import progress
from asiasana.suggesting import batched

Inputs = AnyPath | Iterable[AnyPath] | Iterable[Document]
Position = tuple[int, str, int]  # documents done, their digest, and those refused

log = logging.getLogger(__name__)


class Intake:
    def __init__(self, inputs: Inputs, reading: dict[str, Any]) -> None:
        self.count = self.unreadable = self.refused = 0
        self.paths: list[Any] = []
        self._batch_ends: deque[tuple[int, str]] = deque()
        self._digest = xxh3_128()
        self._started = False
        rest = iter([inputs] if isinstance(inputs, str | os.PathLike) else inputs)
        first = list(islice(rest, 1))
        if first and isinstance(first[0], Document):
            documents = cast(Iterator[Document], chain(first, rest))
        else:
            self.paths = [*first, *rest]
            documents = read_corpus(self.paths, on_error=self._report, **reading)
        self._started = True
        self._documents = map(self._noted, documents)

    def sizes(self) -> list[int | None]:
        return [path.stat().st_size if path.is_file() else None for path in map(Path, self.paths)]

    def resume(self, position: Position, output: Path) -> int:
        """Read past the documents that are done, which reports unreadable ones again."""
        count, digest, self.refused = position
        log.info("Resuming after %s documents.", f"{count:,}")
        deque(progress(islice(self._documents, count), "Checking", total=count), maxlen=0)
        if (self.count, self._digest.hexdigest()) != (count, digest):
            raise changed_since(output, "input")
        return count

    def batches(self, with_subjects: bool) -> Iterator[list[Document]]:
        for batch in batched(self._documents):
            self._batch_ends.append((self.count, self._digest.hexdigest()))
            # Subjects would be half of what there is to send to a worker.
            yield (
                batch if with_subjects else [Document(d.text, d.id, (), d.metadata) for d in batch]
            )

    def finish_batch(self, refusals: list[str]) -> Position:
        for refusal in refusals:
            log.error("%s", refusal)
        self.refused += len(refusals)
        return (*self._batch_ends.popleft(), self.refused)

    def _noted(self, document: Document) -> Document:
        self.count += 1
        fields = [document.id, document.text, *chain(*document.metadata.items())]
        fields += [f"{uri} {label}" for uri, label in document.subjects]
        fields.append(repr(document.marc))
        self._digest.update("\0".join(fields).encode(errors="replace"))
        return document

    def _report(self, error: AsiasanaError) -> None:
        if not self._started:
            raise error  # a mistyped path is no reason to replace the output with less
        self.unreadable += 1
        log.error("%s", error)
