"""How a method's score grows with the number of documents that it is trained on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from asiasana.evaluation.results import Row
from asiasana.evaluation.statistics import interval, resampled_means
from asiasana.evaluation.terms import Cut

MEASURES = ("f1@5", "ndcg@5", "f1")  # the first is the curve's own
NEARLY_ALL = 0.95
_FEWEST = 10  # documents in the smallest training set
_HALVINGS = 7


def halved_sizes(whole: int) -> list[int | None]:
    """No documents, and then each size twice the last, up to None for all."""
    halves = [round(whole / 2**times) for times in range(_HALVINGS, 0, -1)]
    return [0, *(size for size in halves if size >= _FEWEST), None]


@dataclass(frozen=True, repr=False)
class LearningCurve:
    """Each measure's `scores` are `sizes` × repeats × test documents. Size 0 is untrained."""

    sizes: list[int]
    scores: dict[str, np.ndarray]
    setup: dict[str, Any]
    cuts: Sequence[Cut]  # of the models that had all the documents

    @property
    def documents(self) -> int:
        return self.scores[MEASURES[0]].shape[-1]

    @cached_property
    def points(self) -> list[Row]:
        """The score at each size, and its gain over the size before, paired by document."""
        scores = self.scores[MEASURES[0]]
        means = scores.mean(axis=1).T
        samples = resampled_means(means, self.setup["seed"])
        rows = []
        for at, size in enumerate(self.sizes):
            row: Row = {"documents": size}
            row |= {name: float(own[at].mean()) for name, own in self.scores.items()}
            row |= {"interval": interval(samples[:, at]), "by_seed": scores[at].mean(1).tolist()}
            row["gain"] = float((means[:, at] - means[:, at - 1]).mean()) if at else None
            row["gain_interval"] = interval(samples[:, at] - samples[:, at - 1]) if at else None
            rows.append(row)
        return rows

    @property
    def enough(self) -> int:
        """The smallest size from which on the score is 95% of that with all the documents.

        It is 0 if the untrained indexer gets there, though small training sets may do worse.
        """
        values = [point[MEASURES[0]] for point in self.points]
        least = NEARLY_ALL * values[-1]
        if values[0] >= least:
            return 0
        return next(size for at, size in enumerate(self.sizes) if min(values[at:]) >= least)

    def as_json(self) -> dict[str, Any]:
        return {
            "documents": self.documents,
            "setup": self.setup,
            "points": self.points,
            "enough": self.enough,
        }
