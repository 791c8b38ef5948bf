"""Train vectors for terms so that a document lies near its subjects.

The loss is a sampled softmax over cosines, with the log-Q correction, and the optimiser AdaGrad.
A document is the sum of its terms' vectors. A concept is the sum of its labels' terms, of a
vector of its own and of its neighbours', so one with few documents borrows from the rest.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from asiasana.signals.associative.descent import descend_rows, sum_rows
from asiasana.signals.pairs import expand, find

SHARPNESS = 17  # turns a cosine into a logit
_DROPOUT = 25  # of 256 terms
_DIMENSIONS = 256
_DAMPING = 1e-3


class Schedule(NamedTuple):
    passes: int
    batch: int
    rivals: int  # drawn at random, beside the batch's own subjects
    start: float  # the length of a term's random vector
    rate: float


# By the most documents. A small corpus should keep much of the random start, in which texts that
# share words are already near; a huge one must be cheap.
_SCHEDULES = {
    1000: Schedule(4, 64, 512, 0.5, 0.06),
    5000: Schedule(4, 128, 512, 0.5, 0.06),
    30_000: Schedule(6, 512, 512, 0.35, 0.1),
    150_000: Schedule(8, 1024, 1536, 0.2, 0.17),
    500_000: Schedule(3, 1024, 1536, 0.2, 0.17),
    np.inf: Schedule(2, 512, 512, 0.2, 0.17),
}


def train_vectors(
    documents: csr_matrix,
    subjects: csr_matrix,
    concepts: csr_matrix,
    bias: np.ndarray,
    *,
    seed: int,
    schedule: Schedule | None = None,
    unjudged: csr_matrix | None = None,
) -> np.ndarray:
    """A vector for each column of `concepts`; the first columns are those of `documents`.

    `unjudged` marks concepts that may be subjects though not listed, and are not pushed away.
    """
    size, choices = subjects.shape
    schedule = schedule or _SCHEDULES[min(most for most in _SCHEDULES if size <= most)]
    passes, batch, draws, length, rate = schedule
    random = np.random.default_rng(seed)
    table = np.zeros((concepts.shape[1], _DIMENSIONS), np.float32)
    random.standard_normal(dtype=np.float32, out=table[: documents.shape[1]])
    table *= length / _DIMENSIONS**0.5
    squares = np.full(len(table), _DAMPING, np.float32)
    texts, names = ((side.indptr, side.indices, side.data) for side in (documents, concepts))
    # The rivals are the batch's other subjects, so common concepts come up too often.
    drawn = subjects.getnnz(axis=0) * batch / size + draws / choices
    offsets = (bias - np.log(-np.expm1(-drawn))).astype(np.float32)
    for salt in range(passes):
        order = random.permutation(size)
        for start in range(0, size, batch):
            rows = order[start : start + batch]
            owners, places = expand(subjects.indptr, rows)
            gold = subjects.indices[places]
            rivals = np.union1d(gold, random.integers(choices, size=draws))
            left, left_lengths = unit(sum_rows(texts, rows, table, _DROPOUT, salt))
            right, right_lengths = unit(sum_rows(names, rivals, table, 0, salt))
            logits = (left * SHARPNESS) @ right.T
            logits += offsets[rivals]
            right_ones = owners, rivals.searchsorted(gold)
            if unjudged is not None:
                kept, (doubters, doubts) = logits[right_ones], expand(unjudged.indptr, rows)
                which, columns = find(rivals, unjudged.indices[doubts])
                logits[doubters[which], columns] = -np.inf
                logits[right_ones] = kept
            errors = _errors(logits, *right_ones)
            to_left = _across(errors @ right, left) / left_lengths
            to_right = _across(errors.T @ left, right) / right_lengths
            descend_rows(texts, rows, table, _DROPOUT, salt, to_left, squares, rate)
            descend_rows(names, rivals, table, 0, salt, to_right, squares, rate)
    return table


def unit(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None] + np.float32(1e-6)
    return vectors / lengths, lengths


def _errors(logits: np.ndarray, owners: np.ndarray, gold: np.ndarray) -> np.ndarray:
    """The gradient of a softmax in which a subject competes with wrong concepts only."""
    odds = np.exp(logits, out=logits)
    right = odds[owners, gold]
    odds[owners, gold] = 0
    totals = right + odds.sum(axis=1)[owners]
    weights = np.bincount(owners)[owners] ** -0.7
    odds *= np.bincount(owners, weights / totals, len(odds)).astype(np.float32)[:, None]
    odds[owners, gold] = (right / totals - 1) * weights
    return odds


def _across(slopes: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """The part of a gradient that turns a unit vector."""
    slopes -= directions * np.einsum("ij,ij->i", slopes, directions)[:, None]
    return slopes
