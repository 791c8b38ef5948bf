"""A sparse softmax regression from terms to concepts.

It starts from the centroids and may change only their weights, so its size and its cost for a
document do not grow with the vocabulary.
"""

from typing import Self

import numpy as np
from scipy.sparse import csr_matrix, diags, vstack

from asiasana.signals.associative.signal import LARGE, Lesson, WeightTable
from asiasana.signals.sparse import top_product

_CONCEPTS_PER_TERM = 25
_START = 16
_RATE = 0.5
_PASSES = 2
_BLOCK = 2000  # concepts


class Linear(WeightTable):
    name = "linear"
    proposals = 15
    label_weight = _START

    @classmethod
    def suits(cls, documents: int) -> bool:
        return 0 < documents < LARGE

    @classmethod
    def learn(cls, lesson: Lesson) -> Self:
        from asiasana.signals.associative.descent import descend_softmax

        texts = vstack([lesson.documents, lesson.labels], "csr")
        subjects = vstack([lesson.subjects, lesson.label_concepts], "csr")
        weights = centroid_weights(texts, subjects, _CONCEPTS_PER_TERM)
        weights.data *= _START
        random = np.random.default_rng(lesson.seed)
        order = np.concatenate([random.permutation(texts.shape[0]) for _ in range(_PASSES)])
        descend_softmax(
            (texts.indptr, texts.indices, texts.data),
            (subjects.indptr, subjects.indices),
            (weights.indptr, weights.indices, weights.data),
            order,
            subjects.shape[1],
            _RATE,
        )
        return cls.of(weights)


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
