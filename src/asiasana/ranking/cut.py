"""Choose where to cut the list of suggestions."""

from itertools import product

import numpy as np

from asiasana.signals.pairs import ranks

_LIMITS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 30)
_THRESHOLDS = (np.arange(2, 61) / 100).tolist()


def choose_cut(
    documents: np.ndarray, chances: np.ndarray, right: np.ndarray, gold: np.ndarray
) -> tuple[tuple[int, float], dict[str, float]]:
    """The limit and threshold with the best mean F1, and figures for them.

    `gold` is the number of subjects of each document, or 0 for one that does not count. In the
    figure `f1`, each document is scored with the cut that the others would have chosen.
    """
    rank = ranks(documents, chances)[0]
    near = rank < _LIMITS[-1]
    documents, chances, right, rank = documents[near], chances[near], right[near], rank[near]
    counted = gold > 0

    def f1(limit: int, threshold: float) -> np.ndarray:
        given = (rank < limit) & (chances >= threshold)
        hits = np.bincount(documents[given & right], minlength=len(gold))[counted]
        sizes = np.bincount(documents[given], minlength=len(gold))[counted]
        return 2 * hits / (sizes + gold[counted])

    cuts = list(product(_LIMITS, _THRESHOLDS))
    table = np.array([f1(*cut) for cut in cuts])
    totals = table.sum(axis=1, keepdims=True)
    fair = table[(totals - table).round(9).argmax(axis=0), np.arange(table.shape[1])]
    figures = {"f1": fair.mean(), "f1@5": f1(5, 0).mean()}
    return cuts[totals.argmax()], {name: round(float(f), 4) for name, f in figures.items()}
