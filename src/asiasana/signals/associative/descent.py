"""The inner loops of gradient descent, compiled by Numba. Only training imports this."""

import os
from pathlib import Path

import numpy as np
from numba import config, njit

from asiasana.plumbing.files import cache_folder

Rows = tuple[np.ndarray, np.ndarray, np.ndarray]  # bounds, columns and values of a sparse table

_NEGLIGIBLE = 0.002
_DAMPING = 0.01

# Numba refuses to cache, and so to compile, when it has nowhere to write.
_FOLDER = Path(vars(config)["CACHE_DIR"] or cache_folder() / "numba").absolute()
_NEAREST = next(path for path in (_FOLDER, *_FOLDER.parents) if path.exists())
_CACHE = _NEAREST.is_dir() and os.access(_NEAREST, os.W_OK)
vars(config)["CACHE_DIR"] = str(_FOLDER)


@njit(cache=_CACHE, nogil=True, fastmath=True)
def descend_softmax(
    texts: Rows,
    subjects: tuple[np.ndarray, np.ndarray],
    weights: Rows,
    order: np.ndarray,
    concepts: int,
    rate: float,
) -> None:
    """AdaGrad on the stored weights, one text at a time."""
    text_bounds, terms, amounts = texts
    subject_bounds, subject_concepts = subjects
    bounds, targets, values = weights
    squares = np.full(len(values), _DAMPING, np.float32)
    scores = np.zeros(concepts, np.float32)
    seen = np.zeros(concepts, np.uint8)
    touched = np.empty(concepts + 1, np.uint32)
    for text in order:
        count = 0
        for at in range(text_bounds[text], text_bounds[text + 1]):
            amount = amounts[at]
            for place in range(np.uint64(bounds[terms[at]]), np.uint64(bounds[terms[at] + 1])):
                concept = np.uint32(targets[place])
                touched[count] = concept
                count += 1 - seen[concept]
                seen[concept] = 1
                scores[concept] += amount * values[place]
        best = np.float32(0)
        for concept in touched[:count]:
            best = max(best, scores[concept])
        total = (concepts - count) * np.exp(-best)  # the untouched concepts score 0
        for concept in touched[:count]:
            scores[concept] = np.exp(scores[concept] - best)
            total += scores[concept]
        gold = subject_concepts[subject_bounds[text] : subject_bounds[text + 1]]
        scale = np.float32(len(gold) / total)
        for concept in touched[:count]:
            expected = scores[concept] * scale
            scores[concept] = expected if expected > _NEGLIGIBLE else 0
        for concept in gold:
            scores[concept] -= seen[concept]
        for at in range(text_bounds[text], text_bounds[text + 1]):
            for place in range(np.uint64(bounds[terms[at]]), np.uint64(bounds[terms[at] + 1])):
                error = scores[np.uint32(targets[place])]
                if error != 0:
                    slope = error * amounts[at]
                    squares[place] += slope * slope
                    values[place] -= np.float32(rate) * slope / np.sqrt(squares[place])
        for concept in touched[:count]:
            scores[concept] = 0
            seen[concept] = 0


@njit(cache=_CACHE, nogil=True, fastmath=True)
def sum_rows(
    texts: Rows, chosen: np.ndarray, table: np.ndarray, dropout: int, salt: int
) -> np.ndarray:
    """The weighted sum of each chosen text's rows of the table, less dropouts and terms of -1."""
    bounds, terms, amounts = texts
    sums = np.zeros((len(chosen), table.shape[1]), np.float32)
    for number, text in enumerate(chosen):
        total = sums[number]
        for at in range(bounds[text], bounds[text + 1]):
            if terms[at] >= 0 and _dropout_draw(at, salt) >= dropout:
                row, amount = table[terms[at]], amounts[at]
                for axis in range(len(total)):
                    total[axis] += amount * row[axis]
    return sums


@njit(cache=_CACHE, nogil=True, fastmath=True)
def descend_rows(
    texts: Rows,
    chosen: np.ndarray,
    table: np.ndarray,
    dropout: int,
    salt: int,
    slopes: np.ndarray,
    squares: np.ndarray,
    rate: float,
) -> None:
    """AdaGrad on the rows that `sum_rows` summed, with one step size for each row."""
    bounds, terms, amounts = texts
    for number, text in enumerate(chosen):
        slope = slopes[number]
        square = np.float32(0)
        for axis in range(len(slope)):
            square += slope[axis] * slope[axis]
        for at in range(bounds[text], bounds[text + 1]):
            if terms[at] >= 0 and _dropout_draw(at, salt) >= dropout:
                row, amount = table[terms[at]], amounts[at]
                squares[terms[at]] += square * amount * amount
                step = np.float32(rate * amount / np.sqrt(squares[terms[at]]))
                for axis in range(len(slope)):
                    row[axis] -= step * slope[axis]


@njit(cache=_CACHE, nogil=True)
def _dropout_draw(place: int, salt: int) -> int:
    """A hash from 0 to 255, the same on the way forward and back."""
    return ((place * 2654435761 + salt * 40503) * 2246822519 >> 24) & 255
