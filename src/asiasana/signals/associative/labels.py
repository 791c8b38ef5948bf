"""How like a concept's labels the text is: partial matches, derivations and misspellings."""

from typing import Self

from scipy.sparse import csr_matrix

from asiasana.signals.associative.signal import LARGE, Lesson, WeightTable
from asiasana.signals.sparse import strongest, unit_rows

_CONCEPTS_PER_TERM = 30


class Labels(WeightTable):
    name = "labels"
    proposals = 8

    @classmethod
    def suits(cls, documents: int) -> bool:
        return not 0 < documents < LARGE  # the linear signal has the labels too

    @classmethod
    def learn(cls, lesson: Lesson) -> Self:
        return cls.of(label_weights(lesson.labels, lesson.label_concepts))


def label_weights(labels: csr_matrix, concepts: csr_matrix) -> csr_matrix:
    return strongest(unit_rows(concepts.T.tocsr() @ labels).T.tocsr(), _CONCEPTS_PER_TERM)
