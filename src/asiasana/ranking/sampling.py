"""Spend training time on the candidates that are in doubt."""

import numpy as np
from sklearn.tree import DecisionTreeClassifier

_SAMPLE = 30_000


def sampling_odds(rows: np.ndarray, right: np.ndarray, seed: int) -> np.ndarray:
    """How likely to draw each candidate. One that is drawn must weigh the inverse of this.

    Most candidates are plainly wrong, and a few of those teach as much as all.
    """
    if len(right) <= _SAMPLE:
        return np.ones(len(right))
    drawn = np.random.default_rng(seed).choice(len(right), _SAMPLE, replace=False)
    rough = DecisionTreeClassifier(criterion="entropy", max_depth=5, min_samples_leaf=100)
    rough.set_params(random_state=seed).fit(rows[:, drawn].T, right[drawn])
    guess = 1 - rough.predict_proba(rows.T)[:, 0]
    return np.where(right, 1, (5 * guess).clip(0.04, 1))
