"""What signals keep of a batch. It is small, and any documents can be picked from it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from scipy.sparse import csr_matrix, vstack

from asiasana.signals.batch import Batch
from asiasana.signals.features import Features

# An array or a sparse table with a row for each document, or features of some candidates.
Observation: TypeAlias = np.ndarray | csr_matrix | Features
Observe = Callable[[Batch], Observation]


class Observed(dict[str, Any]):
    """Observations by name. `lengths` and `languages` are always there."""

    @classmethod
    def of(cls, batch: Batch, observers: Mapping[str, Observe]) -> "Observed":
        own = {name: observe(batch) for name, observe in observers.items()}
        return cls(own, lengths=batch.text.lengths, languages=batch.text.languages)

    @classmethod
    def chained(cls, parts: Sequence["Observed"]) -> "Observed":
        def chain(pieces: list[Any]) -> Observation:
            if isinstance(pieces[0], Features):
                return Features.chained(pieces, [part.documents for part in parts])
            stack = np.concatenate if isinstance(pieces[0], np.ndarray) else vstack
            return stack(pieces)

        return cls({name: chain([part[name] for part in parts]) for name in parts[0]})

    @property
    def documents(self) -> int:
        return len(self["lengths"])

    def take(self, rows: np.ndarray) -> "Observed":
        return Observed(
            (name, seen.of_documents(rows) if isinstance(seen, Features) else seen[rows])
            for name, seen in self.items()
        )
