"""Candidates with named features."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from asiasana.signals.pairs import bounds, concepts_of, expand, find, keys_of


class Features(NamedTuple):
    """A row of `values` for each name, a column for each of the sorted (document, concept) keys."""

    keys: np.ndarray
    names: tuple[str, ...]
    values: np.ndarray

    @classmethod
    def of(cls, keys: np.ndarray, rows: Mapping[str, np.ndarray]) -> "Features":
        values = np.array(list(rows.values()), np.float32).reshape(len(rows), len(keys))
        return cls(keys, tuple(rows), values)

    @classmethod
    def joined(cls, parts: Sequence["Features"]) -> "Features":
        """The features of several signals on the same candidates."""
        names = tuple(name for part in parts for name in part.names)
        return cls(parts[0].keys, names, np.concatenate([part.values for part in parts]))

    @classmethod
    def chained(cls, parts: Sequence["Features"], sizes: Iterable[int]) -> "Features":
        """The candidates of several batches, of so many documents each, as one batch."""
        starts = np.cumsum([0, *sizes])
        keys = [keys_of(start, 0) + part.keys for part, start in zip(parts, starts, strict=False)]
        values = np.concatenate([part.values for part in parts], axis=1)
        return cls(np.concatenate(keys), parts[0].names, values)

    def row(self, name: str) -> np.ndarray:
        return self.values[self.names.index(name)]

    def only(self, names: Sequence[str]) -> "Features":
        return Features(self.keys, tuple(names), self.values[list(map(self.names.index, names))])

    def take(self, columns: np.ndarray) -> "Features":
        return Features(self.keys[columns], self.names, self.values.take(columns, axis=1))

    def at(self, keys: np.ndarray) -> "Features":
        """The features of these candidates; zeros for those that were not found."""
        which, places = find(self.keys, keys)
        values = np.zeros((len(self.names), len(keys)), np.float32)
        values[:, which] = self.values.take(places, axis=1)
        return Features(keys, self.names, values)

    def of_documents(self, documents: np.ndarray) -> "Features":
        """These documents' candidates, with the documents numbered anew from 0."""
        owners, columns = expand(bounds(self.keys, documents.max(initial=0) + 1), documents)
        part = self.take(columns)
        return part._replace(keys=keys_of(owners, concepts_of(part.keys)))
