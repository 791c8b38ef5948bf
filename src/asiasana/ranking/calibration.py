"""Make scores mean what they say: Platt's scaling, a straight line through the log-odds."""

from typing import Self

import numpy as np

from asiasana.ranking.stage import Stage, Step, Supervision, Trace, log_odds, logistic
from asiasana.signals.pairs import documents_of, ranks

_SEEN = 10  # candidates of a document; it is fitted to those that users get to see
_L2_PENALTY = 10  # against moving far on the word of a few documents


class Calibration(Stage):
    name, for_keyphrases = "calibration", True

    @classmethod
    def of(cls, slope: float = 1, shift: float = 0) -> Self:
        return cls({"line": np.array([slope, shift], np.float64)})

    @classmethod
    def fit(cls, trace: Trace, supervision: Supervision) -> Self:
        keys, scores, _ = trace.last
        seen = ranks(documents_of(keys), scores)[0] < _SEEN
        rows = np.array([log_odds(scores[seen]), np.ones(seen.sum())])
        right, start = supervision.right(keys[seen]), np.array([1, 0])
        line = regress(rows, right, start, _L2_PENALTY, bounds=[(0.1, 5), (-5, 5)])
        return cls.of(*line.round(4))

    @property
    def line(self) -> dict[str, float]:
        return dict(zip(("slope", "shift"), self.arrays["line"].tolist(), strict=True))

    def apply(self, trace: Trace) -> Step:
        slope, shift = self.arrays["line"]
        return Step(trace.last.keys, logistic(slope * log_odds(trace.last.scores) + shift))


def regress(
    rows: np.ndarray,
    right: np.ndarray,
    start: np.ndarray,
    penalty: np.ndarray | float,
    offset: np.ndarray | float = 0,
    bounds: list[tuple[float, float]] | None = None,
) -> np.ndarray:
    """Logistic regression with an L2 penalty that draws the weights to `start`, not to zero."""
    from scipy.optimize import minimize

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds, pull = offset + weights @ rows, penalty * (weights - start)
        total = (np.logaddexp(0, odds) - right * odds).sum() + pull @ (weights - start) / 2
        return total, rows @ (logistic(odds) - right) + pull

    return minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
