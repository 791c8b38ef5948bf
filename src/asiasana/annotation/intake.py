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
from asiasana.export.batches import batches
from asiasana.files import AnyPath

Inputs = AnyPath | Iterable[AnyPath] | Iterable[Document]
Place = list[Any]  # how many documents, and their digest

log = logging.getLogger(__name__)


class Intake:
    def __init__(self, inputs: Inputs, reading: dict[str, Any]) -> None:
        self.count = self.failures = 0
        self.places: deque[Place] = deque()  # after each batch that is under way
        self.paths: list[Any] = []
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

    def skip(self, count: int) -> Place:
        deque(islice(self._documents, count), maxlen=0)
        return self._place()

    def batches(self, with_subjects: bool) -> Iterator[list[Document]]:
        for batch in batches(self._documents):
            self.places.append(self._place())
            # Subjects would be half of what there is to send to a worker.
            yield (
                batch if with_subjects else [Document(d.text, d.id, (), d.metadata) for d in batch]
            )

    def _place(self) -> Place:
        return [self.count, self._digest.hexdigest()]

    def _noted(self, document: Document) -> Document:
        self.count += 1
        fields = [document.id, document.text, *chain(*document.metadata.items())]
        fields += [f"{uri} {label}" for uri, label in document.subjects]
        self._digest.update("\0".join(fields).encode(errors="replace") + (document.marc or b"\n"))
        return document

    def _report(self, error: AsiasanaError) -> None:
        if not self._started:
            raise error  # a mistyped path is no reason to replace the output with less
        self.failures += 1
        log.error("%s", error)
