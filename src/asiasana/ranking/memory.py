"""Scores corrected by what people decided, with no need of the training corpus.

A memory of reviewed documents adds candidates, and shifts each candidate's log-odds by a
weighted sum of the evidence in `_WEIGHTS`.
"""

from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_matrix

from asiasana.plumbing.storage import Arrays, nest, unnest
from asiasana.ranking.calibration import regress
from asiasana.ranking.stage import UNLISTED, Stage, Step, Supervision, Trace, log_odds, logistic
from asiasana.signals.associative.neighbours import votes
from asiasana.signals.features import Group
from asiasana.signals.observed import Observe
from asiasana.signals.pairs import concepts_of, distinct, documents_of, find
from asiasana.signals.signal import Revision
from asiasana.signals.sparse import entries, from_arrays, rows_of, to_arrays, top_product
from asiasana.signals.terms import document_terms
from asiasana.signals.weighting import Weighting

# Each weight before any review, and the L2 penalty against moving it on the word of a few.
_WEIGHTS = {
    "shift": (0.0, 30),
    "odds": (0.0, 300),  # the model's own log-odds, over again
    "habit": (0.7, 30),  # how much oftener the concept was chosen than the model expected
    "use": (0.0, 30),  # in how many documents it was chosen
    "votes": (10.0, 3),  # similar documents where it was chosen
    "share": (0.0, 10),  # their part of all the similar documents
    "doubts": (-6.0, 3),  # similar documents where it was suggested and not chosen
}
_START, _L2_PENALTY = np.array(list(_WEIGHTS.values())).T
_NEIGHBOURS = 30
_PROPOSALS = 20
_NOTICED = 0.02  # a candidate below this is neither seen nor passed over
_FITTED_ON = 2000  # documents


class Reviewed(NamedTuple):
    """A row for each reviewed document."""

    terms: csr_matrix
    expected: csr_matrix  # the model's scores
    chosen: csr_matrix
    rejected: csr_matrix
    texts: np.ndarray  # hashes
    new: np.ndarray  # whether it is newer than the model, which may have been trained on the others


class Memory(Stage):
    name = "memory"
    group = Group(
        name,
        "what reviews have taught speaks for it",
        "what reviews have taught speaks against it",
    )

    def __len__(self) -> int:
        return len(self.arrays["texts"])

    @classmethod
    def fit(cls, trace: Trace, supervision: Supervision) -> None:
        """Reviews make it, and training does not."""

    @classmethod
    def of(cls, reviewed: Reviewed) -> Self:
        terms, expected, chosen, rejected, texts, new = reviewed
        weighting = Weighting.learn(terms, terms[:0]).including(terms)
        vectors = weighting.vectors(terms)
        noticed = expected.multiply(expected >= _NOTICED).tocsr()
        passed = (noticed - noticed.multiply(chosen)).maximum(rejected).tocsr()
        # For each concept: how often it was chosen, how often expected, and the variance of that.
        parts = chosen, expected, expected - expected.power(2)
        totals = np.array([part.sum(axis=0).A1 for part in parts], np.float32)
        arrays: Arrays = {"totals": totals, "texts": texts, "new": new, "weights": _START}
        arrays |= nest("weighting", weighting.arrays) | nest("terms", to_arrays(terms))
        tables = {"expected": expected, "chosen": chosen, "rejected": rejected, "passed": passed}
        for name, table in (tables | {"postings": vectors.T.tocsr()}).items():
            arrays |= nest(name, to_arrays(table.astype(np.float32)))
        memory, rows = cls(arrays), new.nonzero()[0][:_FITTED_ON]
        if len(rows):
            arrays["weights"] = memory._weigh(rows, vectors[rows], expected[rows], chosen[rows])
        return memory

    @property
    def reviewed(self) -> Reviewed:
        tables = (self._tables[name] for name in Reviewed._fields[:4])
        return Reviewed._make([*tables, self.arrays["texts"], self.arrays["new"]])

    def observers(self) -> dict[str, Observe]:
        return {"terms": document_terms}

    def apply(self, trace: Trace) -> Step:
        assert trace.evidence is not None
        vectors = self._weighting.vectors(trace.evidence.observed["terms"])
        nearest = votes(vectors, self._tables["postings"], _NEIGHBOURS)
        keys, odds, around = self._candidates(trace.last.keys, trace.last.scores, nearest)
        totals = self.arrays["totals"][:, concepts_of(keys)]
        odds += self.arrays["weights"] @ _evidence(odds, totals, around)
        kept = trace.evidence.allowed[concepts_of(keys)]
        return Step(keys[kept], logistic(odds[kept]))

    def revised(self, revision: Revision) -> Self:
        old, moves = self.reviewed, revision.concepts
        return self.of(
            old._replace(
                expected=(old.expected @ moves).minimum(1),
                chosen=(old.chosen @ moves).sign(),
                rejected=(old.rejected @ moves).sign(),
            )
        )

    @cached_property
    def _weighting(self) -> Weighting:
        return Weighting(unnest("weighting", self.arrays))

    @cached_property
    def _tables(self) -> dict[str, csr_matrix]:
        names = *Reviewed._fields[:4], "passed", "postings"
        return {name: from_arrays(unnest(name, self.arrays)) for name in names}

    def _candidates(
        self, listed: np.ndarray, scores: np.ndarray, nearest: csr_matrix
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The model's candidates and the neighbours': keys, the model's odds, and the votes."""
        voted, amounts = entries(top_product(nearest, self._tables["chosen"], _PROPOSALS))
        keys = distinct(np.concatenate([listed, voted]))
        everyone = np.bincount(rows_of(nearest), nearest.data, nearest.shape[0])
        rows = [
            _at(keys, voted, amounts),
            everyone[documents_of(keys)],
            _at(keys, *entries(nearest @ self._tables["passed"])),
        ]
        return keys, log_odds(_at(keys, listed, scores).clip(UNLISTED)), np.array(rows)

    def _weigh(
        self, rows: np.ndarray, vectors: csr_matrix, expected: csr_matrix, chosen: csr_matrix
    ) -> np.ndarray:
        """Logistic regression on these documents, each judged as if it were not remembered."""
        nearest = votes(vectors, self._tables["postings"], _NEIGHBOURS + 1)
        nearest.data[nearest.indices == rows[rows_of(nearest)]] = 0
        nearest.eliminate_zeros()
        listed, scores = entries(expected)
        keys, odds, around = self._candidates(listed, scores, nearest)
        right, own = _at(keys, *entries(chosen)), _at(keys, listed, scores)
        others = self.arrays["totals"][:, concepts_of(keys)] - [right, own, own - own**2]
        return regress(_evidence(odds, others.clip(0), around), right, _START, _L2_PENALTY, odds)


def _evidence(odds: np.ndarray, totals: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    (chosen, expected, variance), (voted, everyone, doubts) = totals, neighbours
    rows = {
        "shift": np.ones(len(odds)),
        "odds": odds,
        "habit": ((chosen - expected) / (variance + 1.5)).clip(-3, 3),
        "use": np.log1p(chosen),
        "votes": np.sqrt(voted),
        "share": np.sqrt(voted / (everyone + 1e-3)),
        "doubts": np.sqrt(doubts),
    }
    return np.array([rows[name] for name in _WEIGHTS])


def _at(keys: np.ndarray, known: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The known values at the sorted keys, and zero elsewhere."""
    which, places = find(keys, known)
    found = np.zeros(len(keys))
    found[places] = values[which]
    return found
