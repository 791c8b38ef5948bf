"""Suggestions corrected by what people decided, with no need of the training corpus.

The model stays as it is. A memory of reviewed documents adds candidates, and shifts each
candidate's log-odds by a weighted sum of the evidence in `_WEIGHTS`.
"""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import islice, tee
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, vstack

from asiasana.corpus.document import Document
from asiasana.indexer import Indexer, batched
from asiasana.model import DIGITS, Model, Ranking
from asiasana.plumbing.storage import Arrays, nest, unnest
from asiasana.ranking.ranker import Calibration
from asiasana.signals.observing import Observed
from asiasana.signals.pairs import best_first, concepts_of, distinct, documents_of, find, keys_of
from asiasana.signals.sparse import from_arrays, indicator, rows_of, to_arrays, top_product
from asiasana.signals.weighting import Weighting
from asiasana.vocabulary.links import as_pairs

# The weights before any review. Each is then fitted to the reviews.
_WEIGHTS = {
    "shift": 0.0,
    "odds": 0.0,  # the model's own log-odds, over again
    "habit": 0.7,  # how much oftener the concept was chosen than the model expected
    "use": 0.0,  # in how many documents it was chosen
    "votes": 10.0,  # similar documents where it was chosen
    "share": 0.0,  # their part of all the similar documents
    "doubts": -6.0,  # similar documents where it was suggested and not chosen
}
_START = np.array(list(_WEIGHTS.values()))
_FIRMNESS = np.array([30, 300, 30, 30, 3, 10, 3])  # against moving on the word of a few documents
_NEIGHBOURS = 30
_SHARPNESS = 3
_PROPOSALS = 20
_UNLISTED = 0.002  # the chance of a concept that the model did not think of
_NOTICED = 0.02  # a candidate below this is neither seen nor passed over
_FITTED_ON = 2000  # documents


class Lesson(NamedTuple):
    """A document whose subjects are all that a person chose, and the URIs turned down."""

    document: Document
    rejected: Sequence[str] = ()
    finished_at: str | None = None


class Memory:
    """Reviewed documents as term vectors, with what was chosen and passed over in each."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self.weighting = Weighting(unnest("weighting", arrays))
        self.postings, self.chosen, self.passed = (
            from_arrays(unnest(name, arrays)) for name in ("postings", "chosen", "passed")
        )

    def __len__(self) -> int:
        return self.chosen.shape[0]

    def __reduce__(self) -> tuple[Any, ...]:
        return Memory, (self.arrays,)

    @classmethod
    def learn(cls, indexer: Indexer, lessons: Iterable[Lesson]) -> "Memory | None":
        """None if there is no lesson."""
        if (studied := _study(indexer, lessons)) is None:
            return None
        terms, expected, chosen, rejected, new = studied
        weighting = Weighting.learn(terms, terms[:0]).including(terms)
        vectors = weighting.vectors(terms)
        noticed = expected.multiply(expected >= _NOTICED).tocsr()
        passed = (noticed - noticed.multiply(chosen)).maximum(rejected).tocsr()
        # For each concept: how often it was chosen, how often expected, and the variance of that.
        parts = chosen, expected, expected - expected.power(2)
        arrays = nest("weighting", weighting.arrays) | {
            "totals": np.array([part.sum(axis=0).A1 for part in parts], np.float32)
        }
        for name, table in ("postings", vectors.T.tocsr()), ("chosen", chosen), ("passed", passed):
            arrays |= nest(name, to_arrays(table.astype(np.float32)))
        memory = cls(arrays)
        # The model may have been trained on older reviews, and would look too good on them.
        rows = new.nonzero()[0][:_FITTED_ON]
        weights = (
            memory._fit(rows, vectors[rows], expected[rows], chosen[rows]) if len(rows) else _START
        )
        memory.arrays["weights"] = weights
        return memory

    def revise(self, ranking: Ranking, terms: csr_matrix, allowed: np.ndarray) -> Ranking:
        nearest = top_product(self.weighting.vectors(terms), self.postings, _NEIGHBOURS)
        keys, chances, votes = self._candidates(ranking, nearest)
        totals = self.arrays["totals"][:, concepts_of(keys)]
        odds = Calibration.log_odds(chances)
        odds += self.arrays["weights"] @ _evidence(odds, totals, votes)
        scores = (0.5 + np.tanh(odds / 2) / 2).round(DIGITS)
        order = best_first(documents_of(keys), scores)
        revised = Ranking(documents_of(keys[order]), concepts_of(keys[order]), scores[order])
        return revised.where(allowed[revised.concepts])

    def _candidates(
        self, ranking: Ranking, nearest: csr_matrix
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The model's candidates and the neighbours': keys, the model's chances, and the votes."""
        nearest.data **= _SHARPNESS
        listed = keys_of(ranking.documents, ranking.concepts)
        voted, votes = _entries(top_product(nearest, self.chosen, _PROPOSALS))
        keys = distinct(np.concatenate([listed, voted]))
        chances = _at(keys, listed, ranking.scores).clip(_UNLISTED)
        everyone = np.bincount(rows_of(nearest), nearest.data, nearest.shape[0])
        rows = [
            _at(keys, voted, votes),
            everyone[documents_of(keys)],
            _at(keys, *_entries(nearest @ self.passed)),
        ]
        return keys, chances, np.array(rows)

    def _fit(
        self, rows: np.ndarray, vectors: csr_matrix, expected: csr_matrix, chosen: csr_matrix
    ) -> np.ndarray:
        """Logistic regression on these documents, each judged as if it were not remembered."""
        nearest = top_product(vectors, self.postings, _NEIGHBOURS + 1)
        nearest.data[nearest.indices == rows[rows_of(nearest)]] = 0
        nearest.eliminate_zeros()
        listed, scores = _entries(expected)
        ranking = Ranking(documents_of(listed), concepts_of(listed), scores)
        keys, chances, votes = self._candidates(ranking, nearest)
        right, own = _at(keys, *_entries(chosen)), _at(keys, listed, scores)
        others = self.arrays["totals"][:, concepts_of(keys)] - [right, own, own - own**2]
        odds = Calibration.log_odds(chances)
        evidence = _evidence(odds, others.clip(0), votes)
        return _regress(odds, evidence, right)


@dataclass(frozen=True)
class Taught(Model):
    """A model with a memory. Saving it saves the model alone."""

    memory: Memory

    def __reduce__(self) -> tuple[Any, ...]:
        return _with_memory, (Model(*_parts(self)), self.memory)

    def rank(self, observed: Observed) -> Ranking:
        return self.memory.revise(super().rank(observed), observed.terms, self.signals.allowed)


def taught(indexer: Indexer, memory: Memory | None) -> Indexer:
    if memory is None:
        return indexer
    twin = copy(indexer)
    twin.model = _with_memory(indexer.model, memory)
    return twin


def learn(indexer: Indexer, lessons: Iterable[Lesson | Document]) -> Indexer:
    """A new indexer that also heeds these reviews. The given one is not changed."""
    given = (Lesson(each) if isinstance(each, Document) else each for each in lessons)
    return taught(indexer, Memory.learn(indexer, given))


def _with_memory(model: Model, memory: Memory) -> Taught:
    return Taught(*_parts(model), memory)  # type: ignore[call-arg]


def _parts(model: Model) -> list[Any]:
    return [getattr(model, name) for name in Model.__dataclass_fields__]


def _study(indexer: Indexer, lessons: Iterable[Lesson]) -> list[csr_matrix] | None:
    """A row for each lesson: its terms, the model's chances, the chosen, the rejected, and
    whether it is newer than the model.
    """
    vocabulary, trained, parts = indexer.vocabulary, indexer.info.get("trained") or "", []

    def marks(rows: list[Iterable[str | None]]) -> csr_matrix:
        pairs = {
            (row, concept)
            for row, uris in enumerate(rows)
            for uri in uris
            for concept in vocabulary.successors(uri or "")
        }
        owners, concepts = as_pairs(list(pairs)).T
        return indicator(owners, concepts, (len(rows), len(vocabulary)))

    lessons, ahead = tee(lessons)
    for documents in batched(lesson.document for lesson in ahead):
        shape = len(documents), len(vocabulary)
        observed = indexer.model.observer.observe(indexer.read(documents))
        ranking = Model.rank(indexer.model, observed)
        expected = csr_matrix((ranking.scores, (ranking.documents, ranking.concepts)), shape)
        chosen = marks([[subject.uri for subject in each.subjects] for each in documents])
        batch = list(islice(lessons, len(documents)))
        rejected = marks([lesson.rejected for lesson in batch])
        new = csr_matrix([[not each.finished_at or each.finished_at > trained] for each in batch])
        parts.append((observed.terms, expected, chosen, rejected, new))
    return [vstack(column, "csr") for column in zip(*parts, strict=True)] or None


def _evidence(odds: np.ndarray, totals: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    (chosen, expected, variance), (votes, everyone, doubts) = totals, neighbours
    rows = {
        "shift": np.ones(len(odds)),
        "odds": odds,
        "habit": ((chosen - expected) / (variance + 1.5)).clip(-3, 3),
        "use": np.log1p(chosen),
        "votes": np.sqrt(votes),
        "share": np.sqrt(votes / (everyone + 1e-3)),
        "doubts": np.sqrt(doubts),
    }
    return np.array([rows[name] for name in _WEIGHTS])


def _regress(odds: np.ndarray, evidence: np.ndarray, right: np.ndarray) -> np.ndarray:
    from scipy.optimize import minimize
    from scipy.special import expit

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores, pull = odds + weights @ evidence, _FIRMNESS * (weights - _START)
        total = (np.logaddexp(0, scores) - right * scores).sum() + pull @ (weights - _START) / 2
        return total, evidence @ (expit(scores) - right) + pull

    return minimize(loss, _START, jac=True, method="L-BFGS-B").x


def _entries(table: csr_matrix) -> tuple[np.ndarray, np.ndarray]:
    return keys_of(rows_of(table), table.indices[: table.nnz]), table.data[: table.nnz]


def _at(keys: np.ndarray, known: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The known values at the sorted keys, and zero elsewhere."""
    which, places = find(keys, known)
    found = np.zeros(len(keys))
    found[places] = values[which]
    return found
