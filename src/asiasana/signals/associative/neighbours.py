"""The subjects of the most similar training documents."""

from typing import Self

import numpy as np
from scipy.sparse import csr_matrix

from asiasana.plumbing.storage import Arrays, nest, unnest
from asiasana.signals.associative.signal import SCORED, Lesson, Revision, Signal
from asiasana.signals.sparse import from_arrays, strongest, to_arrays, top_product

_NEIGHBOURS = 50
_SHARPNESS = 3
_DOCUMENTS_PER_TERM = 1000


class Neighbours(Signal):
    name = "neighbours"
    proposals = 10

    def __init__(self, arrays: Arrays) -> None:
        super().__init__(arrays)
        self.postings = from_arrays(unnest("postings", arrays))
        self.subjects = from_arrays(unnest("subjects", arrays))

    @classmethod
    def of(cls, postings: csr_matrix, subjects: csr_matrix) -> Self:
        return cls(nest("postings", to_arrays(postings)) | nest("subjects", to_arrays(subjects)))

    @classmethod
    def learn(cls, lesson: Lesson) -> Self:
        return cls.of(strongest(lesson.documents.T.tocsr(), _DOCUMENTS_PER_TERM), lesson.subjects)

    def scores(self, vectors: csr_matrix, named: np.ndarray) -> csr_matrix:
        return top_product(self._votes(vectors), self.subjects, SCORED)

    def influence(self, vector: csr_matrix, concept: int) -> np.ndarray:
        votes = self._votes(vector)
        marked = self.subjects[votes.indices][:, concept].toarray().ravel()
        per_similarity = marked * votes.data ** (1 - 1 / _SHARPNESS)
        return vector.data * (self.postings[vector.indices][:, votes.indices] @ per_similarity)

    def revised(self, revision: Revision) -> Self:
        return self.of(revision.terms @ self.postings, (self.subjects @ revision.concepts).sign())

    def _votes(self, vectors: csr_matrix) -> csr_matrix:
        nearest = top_product(vectors, self.postings, _NEIGHBOURS)
        nearest.data **= _SHARPNESS
        return nearest
