"""A sparse softmax regression from terms to concepts.

It starts from the centroids and may change only their weights, so its size and its cost for a
document do not grow with the vocabulary.
"""

from typing import Self

import numpy as np
from scipy.sparse import vstack

from asiasana.signals.associative.centroids import centroid_weights
from asiasana.signals.associative.signal import Lesson, WeightTable

_CONCEPTS_PER_TERM = 40
_START = 15
_RATE = 0.5
_PASSES = 2


class Linear(WeightTable):
    name = "linear"
    proposals = 20
    label_weight = _START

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
