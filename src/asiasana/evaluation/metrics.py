"""Measures of exact agreement between suggestions and gold subjects."""

from typing import NamedTuple

import numpy as np

from asiasana.evaluation.rankings import Rankings

DEPTHS = (1, 3, 5, 10)
THRESHOLDS = np.arange(41) / 40
CALIBRATION_DEPTH = 10
CALIBRATION_BINS = 10
# Those that every document has a value of, whatever the vocabulary.
PAIRED = (
    *("precision", "recall", "f1", "eleven_point_precision", "recall_ceiling"),
    *(f"{name}@{k}" for k in DEPTHS for name in ("precision", "recall", "f1", "ndcg")),
)

Columns = dict[str, np.ndarray]


class Counts(NamedTuple):
    """Right suggestions, all suggestions and gold subjects, in arrays of one shape."""

    right: np.ndarray
    given: np.ndarray
    gold: np.ndarray

    def scores(self, name: str = "{}") -> Columns:
        """Precision, recall and F1, each 0 where it is undefined."""
        return {
            name.format("precision"): ratio(self.right, self.given),
            name.format("recall"): ratio(self.right, self.gold),
            name.format("f1"): ratio(2 * self.right, self.given + self.gold),
        }

    def pooled(self) -> "Counts":
        return Counts(*(part.sum(axis=0) for part in self))


class Reliability(NamedTuple):
    """Suggestions binned by score: how many, their mean score, and the share that was right."""

    count: np.ndarray  # type: ignore[assignment]
    score: np.ndarray
    right: np.ndarray

    @property
    def error(self) -> float:
        return float(np.average(np.abs(self.score - self.right), weights=self.count))


def ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return above / np.where(below == 0, 1, below)


def by_document(rankings: Rankings) -> Counts:
    return Counts(
        rankings.count(rankings.hits & rankings.given), rankings.kept, rankings.gold_counts
    )


def by_term(rankings: Rankings) -> tuple[np.ndarray, Counts]:
    """The terms that are gold or suggested somewhere, with their counts."""
    given = rankings.terms[rankings.given]
    terms = np.union1d(given, rankings.gold)
    parts = (given[rankings.hits[rankings.given]], given, rankings.gold)
    counts = (np.bincount(np.searchsorted(terms, part), minlength=len(terms)) for part in parts)
    return terms, Counts(*counts)


def at_depth(rankings: Rankings, k: int) -> Columns:
    """Each document's measures over its k best suggestions, whatever the cut."""
    top = rankings.hits & (rankings.ranks < k)
    right = rankings.count(top)
    columns = Counts(right, np.minimum(rankings.lengths, k), rankings.gold_counts).scores(
        f"{{}}@{k}"
    )
    columns[f"precision@{k}"] = right / k  # a short list is not rewarded for its shortness
    discounts = 1 / np.log2(np.arange(k) + 2)
    gain = np.bincount(rankings.rows[top], discounts[rankings.ranks[top]], len(rankings))
    columns[f"ndcg@{k}"] = gain / np.cumsum(discounts)[np.minimum(rankings.gold_counts, k) - 1]
    return columns


def interpolated_precision(rankings: Rankings) -> np.ndarray:
    """Documents × recall levels 0, 0.1 … 1: the best precision at that recall or above."""
    rows = rankings.rows[rankings.hits]
    found = np.arange(len(rows)) - np.searchsorted(rows, rows) + 1
    best = np.zeros((len(rankings), 11))
    levels = 10 * found // rankings.gold_counts[rows]
    np.maximum.at(best, (rows, levels), found / (rankings.ranks[rankings.hits] + 1))
    return np.maximum.accumulate(best[:, ::-1], axis=1)[:, ::-1]


def document_scores(rankings: Rankings) -> Columns:
    columns = by_document(rankings).scores()
    for k in DEPTHS:
        columns |= at_depth(rankings, k)
    columns["eleven_point_precision"] = interpolated_precision(rankings).mean(axis=1)
    columns["recall_ceiling"] = rankings.count(rankings.hits) / rankings.gold_counts
    return columns


def calibration(rankings: Rankings) -> Reliability:
    top = rankings.ranks < CALIBRATION_DEPTH
    scores = rankings.scores[top]
    bins = np.minimum((scores * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    count, score, right = (
        np.bincount(bins, weights, CALIBRATION_BINS)
        for weights in (None, scores, rankings.hits[top])
    )
    return Reliability(count, ratio(score, count), ratio(right, count))


def sweep(rankings: Rankings) -> Columns:
    """The measures at each threshold, with no limit on the number of suggestions."""
    steps = len(THRESHOLDS)
    passed = np.searchsorted(THRESHOLDS, rankings.scores, side="right") - 1
    cells = rankings.rows.astype(np.int64) * steps + passed

    def at_least(chosen: np.ndarray) -> np.ndarray:
        counts = np.bincount(chosen, minlength=len(rankings) * steps).reshape(-1, steps)
        return counts[:, ::-1].cumsum(axis=1)[:, ::-1]

    counts = Counts(at_least(cells[rankings.hits]), at_least(cells), rankings.gold_counts[:, None])
    return {
        "threshold": THRESHOLDS,
        "suggestions": counts.given.mean(axis=0),
        **{name: column.mean(axis=0) for name, column in counts.scores().items()},
        **counts.pooled().scores("{}_micro"),
    }
