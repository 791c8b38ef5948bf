"""Statistics for ordinal ratings. A missing rating is NaN, and so is an undefined result."""

import numpy as np

NAN = float("nan")


def both(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    known = ~np.isnan(a + b)
    return a[known], b[known]


def spearman(a: np.ndarray, b: np.ndarray) -> tuple[float, float]:
    """The rank correlation and its p-value."""
    from scipy.stats import spearmanr

    a, b = both(a, b)
    if len(a) < 3 or not np.ptp(a) or not np.ptp(b):
        return NAN, NAN
    rho, p = spearmanr(a, b)
    return float(rho), float(p)


def mann_whitney(a: np.ndarray, b: np.ndarray) -> tuple[float, float]:
    """The chance that a rating of `a` beats one of `b`, ties counting half, and its p-value."""
    from scipy.stats import mannwhitneyu

    if not len(a) or not len(b):
        return NAN, NAN
    if not np.ptp(np.concatenate([a, b])):
        return 0.5, 1.0
    u, p = mannwhitneyu(a, b)
    return float(u) / (len(a) * len(b)), float(p)


def weighted_kappa(a: np.ndarray, b: np.ndarray) -> float:
    """Cohen's kappa with quadratic weights."""
    a, b = both(a, b)
    expected = a.var() + b.var() + (a.mean() - b.mean()) ** 2 if len(a) else 0
    return float(1 - np.mean((a - b) ** 2) / expected) if expected else NAN


def krippendorff_alpha(ratings: np.ndarray, points: int) -> float:
    """Ordinal alpha of raters × items."""
    counts = (ratings[..., None] == np.arange(1, points + 1)).sum(axis=0)
    counts = counts[counts.sum(axis=1) > 1]
    totals = counts.sum(axis=0)
    middle_ranks = totals.cumsum() - totals / 2
    distances = (middle_ranks[:, None] - middle_ranks) ** 2
    coincidences = counts.T @ (counts / (counts.sum(axis=1, keepdims=True) - 1))
    expected = totals @ distances @ totals
    if not expected:
        return NAN
    return float(1 - (totals.sum() - 1) * (coincidences * distances).sum() / expected)
