"""All that is known of how a set of suggestions fared."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from asiasana.corpus.document import Document
from asiasana.evaluation import metrics, near_misses
from asiasana.evaluation.metrics import Columns, Counts
from asiasana.evaluation.rankings import Rankings
from asiasana.evaluation.statistics import Interval, interval, resampled_means
from asiasana.evaluation.terms import Cut, Terms

Row = dict[str, Any]

_TITLE_LENGTH = 100
_BRIEF = ("precision", "recall", "f1", "f1@5", "ndcg@5", "ndcg@10")


def title_of_document(document: Document) -> str:
    """Its title, or else its first words."""
    title = " ".join(
        (document.metadata.get("title") or document.text[: 10 * _TITLE_LENGTH]).split()
    )
    return title if len(title) <= _TITLE_LENGTH else title[:_TITLE_LENGTH].rsplit(" ", 1)[0] + " …"


def rows_of(columns: dict[str, Any]) -> list[Row]:
    lists = (
        np.asarray(column).tolist() if isinstance(column, np.ndarray) else column
        for column in columns.values()
    )
    return [dict(zip(columns, values, strict=True)) for values in zip(*lists, strict=True)]


@dataclass(frozen=True, repr=False)
class Evaluation:
    """Suggestions scored against gold subjects. Each part is computed when first asked for.

    `setup` says what was evaluated; `folds` gives each document's fold in a cross-validation.
    With `repeats`, the rankings and the folds hold all documents once for each seed in turn. A
    document's score is then its mean, so that repeating never passes for more documents.
    """

    rankings: Rankings
    terms: Terms
    setup: dict[str, Any] = field(default_factory=dict)
    folds: np.ndarray | None = None
    seed: int = 0
    cuts: Sequence[Cut] = ((None, None),)  # the one in use, or each fold's
    repeats: int = 1

    def __repr__(self) -> str:
        return f"<Evaluation of {len(self.documents)} documents, F1@5 {self.metrics['f1@5']:.3f}>"

    @property
    def documents(self) -> list[str]:
        return self.rankings.documents[: len(self.rankings) // self.repeats]

    def by_seed(self, column: np.ndarray) -> np.ndarray:
        """A value for each of the rankings, as seeds × documents."""
        return column.reshape(self.repeats, -1)

    def seed_scores(self, metric: str) -> np.ndarray:
        return self.by_seed(self._columns[metric])

    @cached_property
    def scores(self) -> Columns:
        """Each document's value of every measure that is a mean over documents."""
        return {name: self._mean(column) for name, column in self._columns.items()}

    @cached_property
    def _columns(self) -> Columns:
        columns = metrics.document_scores(self.rankings)
        vocabulary = self.terms.vocabulary
        if vocabulary is not None and len(vocabulary.broader.indices):
            counts = near_misses.hierarchical(self.rankings, vocabulary, len(self.terms))
            columns |= counts.scores("{}_hierarchical")
        if self.terms.has_labels:
            containing, overlapping = near_misses.partial(self.rankings, self.terms.stems)
            columns |= containing.scores("{}_partial") | overlapping.scores("{}_overlap")
        return columns

    @cached_property
    def metrics(self) -> dict[str, float]:
        """Every measure by name; docs/evaluation.md defines them."""
        columns = self.scores | metrics.by_document(self.rankings).pooled().scores("{}_micro")
        columns |= metrics.by_term(self.rankings)[1].scores("{}_concept")
        means = {name: float(column.mean()) for name, column in columns.items()}
        if self.rankings.has_probabilities:
            means["calibration_error"] = metrics.calibration(self.rankings).error
        return means

    @cached_property
    def intervals(self) -> dict[str, Interval]:
        """95% bootstrap intervals.

        Averages by concept and the calibration error have none: resampling biases both.
        """
        values = np.column_stack([*self.scores.values(), *self._counts])
        *means, right, given, gold = resampled_means(values, self.seed).T
        samples = dict(zip(self.scores, means, strict=True))
        samples |= Counts(right, given, gold).scores("{}_micro")
        return {name: interval(sample) for name, sample in samples.items()}

    @cached_property
    def thresholds(self) -> list[Row]:
        """Precision, recall and F1 at thresholds 0, 0.025 … 1, if the scores are probabilities."""
        return rows_of(metrics.sweep(self.rankings)) if self.rankings.has_probabilities else []

    @cached_property
    def calibration(self) -> list[Row]:
        if not self.rankings.has_probabilities:
            return []
        edges = np.arange(metrics.CALIBRATION_BINS + 1) / metrics.CALIBRATION_BINS
        bins = {"from": edges[:-1], "to": edges[1:]} | metrics.calibration(self.rankings)._asdict()
        return [row for row in rows_of(bins) if row["count"]]

    def per_document(self) -> list[Row]:
        fold = {} if self.folds is None or self.repeats > 1 else {"fold": self.folds + 1}
        return rows_of({"document_id": self.documents} | fold | _tally(self._counts) | self.scores)

    def per_concept(self) -> list[Row]:
        """The concepts that are gold or suggested somewhere, the commonest first."""
        terms, counts = metrics.by_term(self.rankings)
        if self.repeats > 1:
            counts = Counts(*(part / self.repeats for part in counts))
        names = {
            "uri": [self.terms.uri(term) for term in terms.tolist()],
            "label": [self.terms.label(term) for term in terms.tolist()],
        }
        rows = rows_of(names | _tally(counts) | counts.scores())
        return sorted(rows, key=lambda row: (-row["gold"], -row["wrong"], row["label"]))

    def per_fold(self) -> list[Row]:
        if self.folds is None:
            return []
        rows = []
        for run, folds in enumerate(self.by_seed(self.folds)):
            sizes = np.bincount(folds)
            means = {
                name: np.bincount(folds, self.seed_scores(name)[run]) / sizes for name in _BRIEF
            }
            seed = {"seed": [self.seed + run] * len(sizes)} if self.repeats > 1 else {}
            rows += rows_of(seed | {"fold": np.arange(len(sizes)) + 1, "documents": sizes} | means)
        return rows

    def per_seed(self) -> list[Row]:
        means = {name: self.seed_scores(name).mean(axis=1) for name in _BRIEF}
        return rows_of({"seed": self.seed + np.arange(self.repeats)} | means)

    def as_json(self) -> dict[str, Any]:
        return {
            "documents": len(self.documents),
            "setup": self.setup,
            "metrics": self.metrics,
            "intervals": self.intervals,
            **({} if self.folds is None else {"folds": self.per_fold()}),
            **({"seeds": self.per_seed()} if self.repeats > 1 else {}),
            "thresholds": self.thresholds,
            "calibration": self.calibration,
        }

    @property
    def _counts(self) -> Counts:
        return Counts(*map(self._mean, metrics.by_document(self.rankings)))

    def _mean(self, column: np.ndarray) -> np.ndarray:
        return self.by_seed(column).mean(axis=0) if self.repeats > 1 else column


def _tally(counts: Counts) -> Columns:
    right, given, gold = counts
    return {"gold": gold, "right": right, "wrong": given - right, "missed": gold - right}
