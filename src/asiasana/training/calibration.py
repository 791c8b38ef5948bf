"""Make scores mean what they say, and choose where to cut the list."""

import numpy as np

from asiasana.ranking.ranker import Calibration
from asiasana.signals.pairs import ranks

_LIMITS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 30)
_THRESHOLDS = np.arange(2, 61) / 100
_FIRMNESS = 10  # against moving far on the word of a few documents


def calibrate(documents: np.ndarray, chances: np.ndarray, right: np.ndarray) -> Calibration:
    """Platt's scaling, fitted to the candidates that users get to see."""
    from scipy.optimize import minimize
    from scipy.special import expit

    seen = ranks(documents, chances)[0] < 10
    odds, right = Calibration.log_odds(chances[seen]), right[seen]

    def loss(line: np.ndarray) -> tuple[float, np.ndarray]:
        scores, moved = line[0] * odds + line[1], line - (1, 0)
        errors = expit(scores) - right
        total = (np.logaddexp(0, scores) - right * scores).sum() + _FIRMNESS * moved @ moved / 2
        return total, np.array([errors @ odds, errors.sum()]) + _FIRMNESS * moved

    slope, shift = minimize(loss, [1, 0], jac=True, bounds=[(0.1, 5), (-5, 5)]).x
    return Calibration(round(float(slope), 4), round(float(shift), 4))


def choose_cut(
    documents: np.ndarray, chances: np.ndarray, right: np.ndarray, gold: np.ndarray
) -> tuple[tuple[int, float], dict[str, float]]:
    """The limit and threshold with the best mean F1, and figures for them.

    `gold` is the number of subjects of each document, or 0 for one that does not count.
    """
    rank = ranks(documents, chances)[0]
    near = rank < _LIMITS[-1]
    documents, chances, right, rank = documents[near], chances[near], right[near], rank[near]
    counted = gold > 0

    def mean_f1(limit: int, threshold: float) -> float:
        given = (rank < limit) & (chances >= threshold)
        hits = np.bincount(documents[given & right], minlength=len(gold))[counted]
        sizes = np.bincount(documents[given], minlength=len(gold))[counted]
        return float(np.mean(2 * hits / (sizes + gold[counted])))

    cuts = [(limit, float(threshold)) for limit in _LIMITS for threshold in _THRESHOLDS]
    best = max(cuts, key=lambda cut: mean_f1(*cut))
    return best, {"f1": round(mean_f1(*best), 4), "f1@5": round(mean_f1(5, 0), 4)}
