"""How a corpus uses each concept: how often it is named, and how often it is then a subject."""

import numpy as np
from scipy.sparse import csr_matrix

from asiasana.plumbing.storage import Arrays
from asiasana.signals.features import Features
from asiasana.signals.ontology import link_matrix
from asiasana.signals.pairs import concepts_of
from asiasana.vocabulary import Vocabulary

_NAMES = (
    "idf",
    "keyphraseness",
    "loose_keyphraseness",
    "subject_share",
    "unnamed_share",
    "branch_keyphraseness",
    "branch_share",
)


class Usage:
    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays

    @classmethod
    def learn(
        cls, named: csr_matrix, subjects: csr_matrix, lengths: np.ndarray, vocabulary: Vocabulary
    ) -> "Usage":
        size, chosen = len(vocabulary), named.multiply(subjects).tocsr()
        counts = [
            np.bincount(table.indices[table.data == level], minlength=size)
            for table in (named, chosen)
            for level in (2, 1)
        ]
        counts.append(np.bincount(subjects.indices, minlength=size))
        longest = np.quantile(lengths, 0.98) if len(lengths) else np.inf
        corpus = {"documents": np.array([len(lengths)]), "longest": np.array([longest])}
        return cls.of(np.array(counts, np.float32), corpus, vocabulary)

    @classmethod
    def of(cls, counts: np.ndarray, corpus: Arrays, vocabulary: Vocabulary) -> "Usage":
        [documents] = corpus["documents"]
        whole, loose, whole_hits, loose_hits, subject = counts
        near = _around(counts, vocabulary)
        usual = (whole_hits.sum() + 1) / (whole.sum() + 10)
        branch = (near[2] + 5 * usual) / (near[0] + 5)
        table = [
            np.log((documents + 1) / (whole + 1)),
            (whole_hits + 2 * usual) / (whole + 2),
            (loose_hits + 0.1) / (loose + 5),
            subject / (documents + 1),
            (subject - whole_hits - loose_hits + 0.3) / (subject + 1),
            branch,
            near[4] / (documents + 1),
        ]
        rows = np.array(table, np.float32)
        return cls(corpus | {"counts": counts, "features": rows})

    def at(self, keys: np.ndarray, prefix: str = "") -> Features:
        values = self.arrays["features"].take(concepts_of(keys), axis=1)
        return Features(keys, tuple(prefix + name for name in _NAMES), values)

    def shrinkage(self, lengths: np.ndarray) -> np.ndarray:
        """What would make a text no longer than the long ones of the corpus."""
        return np.minimum(self.arrays["longest"] / lengths, 1)

    def revised(self, concepts: csr_matrix, vocabulary: Vocabulary) -> "Usage":
        counts = np.ascontiguousarray(self.arrays["counts"] @ concepts)
        return self.of(counts, self.arrays, vocabulary)


def _around(counts: np.ndarray, vocabulary: Vocabulary) -> np.ndarray:
    """The counts of each concept's parents, children, siblings and related concepts."""
    own, links = counts.T, (vocabulary.broader, vocabulary.narrower, vocabulary.related)
    up, down, across = map(link_matrix, links)
    children = down @ own
    family = up @ (own + children) - own * vocabulary.broader.counts()[:, None]
    return (children + family + across @ own).T
