"""Signals that suggest concepts which the text need not name. Each is a module and a line here."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from asiasana.plumbing.storage import Arrays, nest, unnest
from asiasana.signals.associative.embedding import Embedding
from asiasana.signals.associative.labels import Labels, label_weights
from asiasana.signals.associative.linear import Linear
from asiasana.signals.associative.neighbours import Neighbours
from asiasana.signals.associative.signal import Lesson, Revision, Signal
from asiasana.signals.features import Features
from asiasana.signals.pairs import find, keys_of, ranks
from asiasana.signals.sparse import indicator, rows_of
from asiasana.signals.weighting import Weighting

SIGNALS: tuple[type[Signal], ...] = (Labels, Neighbours, Linear, Embedding)


class Scores(NamedTuple):
    """All signals' best concepts. A key's high half is signal × documents + document."""

    names: list[str]
    documents: int
    keys: np.ndarray
    values: np.ndarray  # score, closeness to the top in rank, and share of the best score
    proposed: np.ndarray  # plain keys of the candidates

    def at(self, keys: np.ndarray) -> Features:
        signals = len(self.names)
        wanted = (keys + keys_of(np.arange(signals)[:, None] * self.documents, 0)).ravel()
        which, places = find(self.keys, wanted)
        values = np.zeros((3, len(wanted)), np.float32)
        values[:, which] = self.values.take(places, axis=1)
        names = tuple(name + suffix for suffix in ("", "_rank", "_ratio") for name in self.names)
        return Features(keys, names, values.reshape(len(names), len(keys)))


class Associations:
    """The signals learned from one corpus, over its term weights."""

    def __init__(self, weighting: Weighting, signals: list[Signal]) -> None:
        self.weighting, self.signals = weighting, signals

    @classmethod
    def learn(
        cls, weighting: Weighting, lesson: Lesson, kinds: Iterable[type[Signal]]
    ) -> "Associations":
        return cls(weighting, [kind.learn(lesson) for kind in kinds])

    @classmethod
    def stored(cls, arrays: Arrays) -> "Associations":
        signals = [kind(own) for kind in SIGNALS if (own := unnest(kind.name, arrays))]
        return cls(Weighting(unnest("weighting", arrays)), signals)

    @property
    def arrays(self) -> Arrays:
        arrays = nest("weighting", self.weighting.arrays)
        for signal in self.signals:
            arrays |= nest(signal.name, signal.arrays)
        return arrays

    def scores(self, counts: csr_matrix, named: np.ndarray, prefix: str = "") -> Scores:
        vectors, documents = self.weighting.vectors(counts), counts.shape[0]
        tables = [signal.scores(vectors, named) for signal in self.signals]
        rows = np.concatenate([rows_of(t) + at * documents for at, t in enumerate(tables)])
        keys = keys_of(rows, np.concatenate([table.indices for table in tables]))
        order = keys.argsort()
        keys = keys[order]
        scores = np.concatenate([table.data for table in tables])[order]
        rank, best = ranks(rows, scores)
        values = np.array([scores, 1 / (rank + 1), scores / best.clip(1e-9)], np.float32)
        most = np.array([signal.proposals for signal in self.signals])
        proposed = keys[rank < most[rows // documents]] % (documents << 32)
        names = [prefix + signal.name for signal in self.signals]
        return Scores(names, documents, keys, values, proposed)

    def revised(
        self, concepts: csr_matrix, labels: csr_matrix, label_concepts: csr_matrix
    ) -> "Associations":
        """For another vocabulary. `concepts` leads from the old concepts to its concepts."""
        weighting = self.weighting.including(labels)
        old = self.weighting.terms
        shape = len(weighting.terms), len(old)
        terms = indicator(weighting.terms.searchsorted(old), np.arange(len(old)), shape)
        weights = label_weights(weighting.vectors(labels), label_concepts)
        fresh = csr_matrix(weights.multiply(concepts.getnnz(axis=0) == 0))
        fresh.eliminate_zeros()
        revision = Revision(terms, concepts, fresh)
        return Associations(
            weighting,
            [
                Labels.of(weights) if isinstance(signal, Labels) else signal.revised(revision)
                for signal in self.signals
            ],
        )
