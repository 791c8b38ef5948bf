"""How like the mean of a concept's documents the text is."""

from typing import Self

import numpy as np
from scipy.sparse import csr_matrix, diags

from asiasana.signals.associative.signal import Lesson, WeightTable
from asiasana.signals.sparse import top_product

_CONCEPTS_PER_TERM = 40
_BLOCK = 2000  # concepts


class Centroids(WeightTable):
    name = "centroids"
    proposals = 10
    label_weight = 0

    @classmethod
    def learn(cls, lesson: Lesson) -> Self:
        return cls.of(centroid_weights(lesson.documents, lesson.subjects, _CONCEPTS_PER_TERM))


def centroid_weights(documents: csr_matrix, subjects: csr_matrix, most: int) -> csr_matrix:
    """Centroids of unit length as columns, with each term kept for its likeliest concepts."""
    by_concept = subjects.T.tocsr()
    squares = [
        (by_concept[start : start + _BLOCK] @ documents).power(2).sum(axis=1).A1
        for start in range(0, by_concept.shape[0], _BLOCK)
    ]
    lengths = np.sqrt(np.concatenate(squares)) + np.float32(1e-6)
    # By its weight in the centroid alone, a term would go to the rarest concepts.
    favour = np.sqrt(np.diff(by_concept.indptr).clip(1), dtype=np.float32)
    weights = top_product(documents.T.tocsr(), subjects @ diags(favour / lengths), most)
    weights.data /= favour[weights.indices]
    return weights
