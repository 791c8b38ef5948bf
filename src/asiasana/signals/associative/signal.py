"""What every associative signal is given and must do."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_matrix

from asiasana.plumbing.storage import Arrays
from asiasana.signals.sparse import from_arrays, to_arrays, top_product

SCORED = 60  # concepts for each document; the rest count as 0
LARGE = 30_000  # documents; past this, the embedding knows all that the linear signal would


class Lesson(NamedTuple):
    """Vectors of documents and of labels, each with a row that marks its concepts."""

    documents: csr_matrix
    subjects: csr_matrix
    labels: csr_matrix
    label_concepts: csr_matrix
    links: csr_matrix  # from each concept to its broader and related ones
    seed: int


class Revision(NamedTuple):
    """How terms and concepts are renumbered when the vocabulary changes."""

    terms: csr_matrix  # new × old
    concepts: csr_matrix  # old × new
    labels: csr_matrix  # terms × concepts: the vector of each new concept's labels


class Signal(ABC):
    name: ClassVar[str]
    proposals: ClassVar[int]  # how many of its best concepts become candidates
    in_background: ClassVar[bool] = False  # whether it also helps when learned from another corpus

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays

    @classmethod
    def suits(cls, documents: int) -> bool:
        return documents > 0

    @classmethod
    @abstractmethod
    def learn(cls, lesson: Lesson) -> Self: ...

    @abstractmethod
    def scores(self, vectors: csr_matrix, named: np.ndarray) -> csr_matrix:
        """Documents × their best concepts; a row depends on that document alone.

        `named` has the keys of the lexical candidates, for a signal that can score any concept.
        """

    @abstractmethod
    def influence(self, vector: csr_matrix, concept: int) -> np.ndarray:
        """What each stored term of one document adds to its score for the concept."""

    @abstractmethod
    def revised(self, revision: Revision) -> Self: ...


class WeightTable(Signal):
    """A signal that is one table of weights, terms × concepts."""

    label_weight: ClassVar[float] = 1  # of its labels in a concept that has no documents

    def __init__(self, arrays: Arrays) -> None:
        super().__init__(arrays)
        self.weights = from_arrays(arrays)

    @classmethod
    def of(cls, weights: csr_matrix) -> Self:
        return cls(to_arrays(weights))

    def scores(self, vectors: csr_matrix, named: np.ndarray) -> csr_matrix:
        return top_product(vectors, self.weights, SCORED)

    def influence(self, vector: csr_matrix, concept: int) -> np.ndarray:
        return vector.data * self.weights[vector.indices][:, concept].toarray().ravel()

    def revised(self, revision: Revision) -> Self:
        moved = revision.terms @ self.weights @ revision.concepts
        return self.of(moved + revision.labels * np.float32(self.label_weight))
