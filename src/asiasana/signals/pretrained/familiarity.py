"""Whether a text is of the kind that the model was trained on.

The measure is the mean log-likelihood ratio of its words, in the user's corpus against in Finna.
"""

from typing import Self

import numpy as np
from scipy.sparse import csr_matrix

from asiasana.signals.associative.signal import LARGE
from asiasana.signals.batch import Reader
from asiasana.signals.features import Feature, Origin
from asiasana.signals.lexical import LENGTH
from asiasana.signals.observed import Observe
from asiasana.signals.pairs import documents_of, find
from asiasana.signals.pretrained.knowledge import known_concepts, shipped
from asiasana.signals.signal import Evidence, Learning, Rows, Signal, TrainingSet
from asiasana.signals.sparse import rows_of
from asiasana.signals.terms import View, document_terms, only_view

FAMILIARITY = "pretrained_familiarity"
_SMOOTHING = 200  # documents' worth of Finna's frequencies in the corpus's own


class Familiarity(Signal):
    kind, group, learning, origins = "familiarity", LENGTH, Learning.NONE, (Origin.PRETRAINED,)
    declared = (Feature("familiarity", LENGTH, "how like the training documents the text is"),)

    @classmethod
    def start(cls, reader: Reader, origin: Origin) -> Self | None:
        return None if known_concepts(reader) is None else cls(reader.vocabulary, None, origin)

    @classmethod
    def suits(cls, documents: int) -> bool:
        return 0 < documents < LARGE

    def observers(self) -> dict[str, Observe]:
        return {"terms": document_terms}

    def fitted(self, corpus: TrainingSet) -> Self:
        words, known = only_view(corpus.observed["terms"], View.WORD), shipped()
        terms, documents = np.unique(words.indices, return_counts=True)
        idf = np.full(len(terms), known["idf"].max(), np.float32)
        which, places = find(known["hashes"], terms)
        idf[which] = known["idf"][places]

        def ratios(counts: np.ndarray) -> np.ndarray:
            return np.log1p(counts * (counts > 1) * np.exp(idf) / _SMOOTHING).astype(np.float32)

        # Each training document is measured against the others alone.
        low, usual = np.quantile(_means(words, terms, ratios(documents - 1)), [0.1, 0.5])
        kept, bounds = documents > 1, np.array([2 * low - usual, 1.2 * low - 0.2 * usual])
        return self.knowing(
            {"terms": terms[kept], "ratios": ratios(documents)[kept], "bounds": bounds}
        )

    def describe(self, evidence: Evidence, keys: np.ndarray, earlier: Rows) -> Rows:
        words = only_view(evidence.observed["terms"], View.WORD)
        means = _means(words, self.arrays["terms"], self.arrays["ratios"])
        return {"familiarity": np.interp(means, self.arrays["bounds"], (0, 1))[documents_of(keys)]}


def _means(words: csr_matrix, terms: np.ndarray, ratios: np.ndarray) -> np.ndarray:
    which, places = find(terms, words.indices)
    sums = np.bincount(rows_of(words)[which], ratios[places], words.shape[0])
    return sums / np.diff(words.indptr).clip(1)
