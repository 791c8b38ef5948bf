"""Confidence intervals and significance tests that treat the document as the unit."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

SIGNIFICANT = 0.05
RESAMPLES = 2_000
PERMUTATIONS = 9_999
_CELLS = 2_000_000  # random numbers held at once

Interval = tuple[float, float]


def resampled_means(values: np.ndarray, seed: int = 0) -> np.ndarray:
    """The column means of documents × measures in each bootstrap sample of the documents."""
    random, n = np.random.default_rng(seed), len(values)
    means = []
    for size in _blocks(RESAMPLES, n):
        drawn = random.integers(n, size=(size, n)) + n * np.arange(size)[:, None]
        means.append(np.bincount(drawn.ravel(), minlength=size * n).reshape(size, n) @ values / n)
    return np.concatenate(means)


def interval(samples: np.ndarray) -> Interval:
    """The 95% percentile interval."""
    low, high = np.percentile(samples, [2.5, 97.5])
    return float(low), float(high)


def paired_p_values(differences: np.ndarray, seed: int = 0) -> np.ndarray:
    """Two-sided randomisation tests of a zero mean, one a column of documents × comparisons."""
    random, n = np.random.default_rng(seed), len(differences)
    observed = np.abs(differences.sum(axis=0)) - 1e-9  # ties must not hang on rounding
    as_extreme = np.zeros(differences.shape[1])
    for size in _blocks(PERMUTATIONS, n):
        signs = random.integers(2, size=(size, n), dtype=np.int8) * 2.0 - 1
        as_extreme += (np.abs(signs @ differences) >= observed).sum(axis=0)
    return (as_extreme + 1) / (PERMUTATIONS + 1)


def paired_tests(differences: np.ndarray, seed: int = 0) -> list[dict[str, Any]]:
    """Each column's mean, interval and p-value, and that corrected for the number of columns."""
    samples, p_values = resampled_means(differences, seed), paired_p_values(differences, seed)
    columns = differences.mean(axis=0).tolist(), samples.T, p_values.tolist(), holm(p_values)
    return [
        {"difference": mean, "interval": interval(own), "p": p, "p_holm": float(adjusted)}
        for mean, own, p, adjusted in zip(*columns, strict=True)
    ]


def holm(p_values: Sequence[float] | np.ndarray) -> np.ndarray:
    """P-values adjusted for the number of tests made."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)


def _blocks(total: int, width: int) -> Iterator[int]:
    step = max(1, _CELLS // width)
    return (min(step, total - start) for start in range(0, total, step))
