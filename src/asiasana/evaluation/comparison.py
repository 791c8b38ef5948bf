"""Which of several models and tools is better on the same documents, and where they differ."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from asiasana.corpus.document import Document
from asiasana.errors import InputError
from asiasana.evaluation.metrics import PAIRED, by_term
from asiasana.evaluation.panel import Models, Panel, SuggestionFiles
from asiasana.evaluation.rankings import Rankings
from asiasana.evaluation.results import Evaluation, Row, rows_of, title_of_document
from asiasana.evaluation.scoring import describe
from asiasana.evaluation.statistics import paired_tests

# These take no cut, which one tool has tuned and another may lack.
DEFAULT_METRICS = ("f1@5", "ndcg@5")
_MOST = 5  # documents or concepts in each direction
_TIE = 1e-9


def compare(
    documents: Iterable[Document],
    models: Models = (),
    suggestions: SuggestionFiles = (),
    *,
    vocabulary: Any = None,
    language: str | None = None,
    metrics: str | Sequence[str] = DEFAULT_METRICS,
    limit: int | None = None,
    threshold: float | None = None,
    jobs: int | None = None,
    seed: int = 0,
) -> "Comparison":
    """Score indexers and files of suggestions on the same documents, and test each pair.

    Give either as a mapping to name them. `vocabulary` decides which subjects are the same; by
    default it is the first model's. Documents that any model has learned from are left out.
    """
    metrics = list(dict.fromkeys([metrics] if isinstance(metrics, str) else metrics))
    if not metrics or set(metrics) - set(PAIRED):
        remedy = f"Use some of {', '.join(PAIRED)}."
        raise InputError(f"{metrics} are not measures to compare", remedy=remedy)
    panel = Panel(documents, models, suggestions, vocabulary, language)
    if len(panel.names) < 2:
        raise InputError("a comparison needs two", remedy="Add a model or a file of suggestions.")
    graded, results = list(panel.graded()), {}
    for name in panel.names:
        cut = panel.cut(name, limit, threshold)
        rankings = panel.rankings(name, graded, cut, jobs=jobs)
        results[name] = Evaluation(rankings, panel.terms, describe(cut), seed=seed, cuts=[cut])
    best_first = sorted(results.items(), key=lambda item: -item[1].metrics[metrics[0]])
    titles = [title_of_document(document) for document, _ in graded]
    setup = panel.setup | {"seed": seed, "vocabularies_differ": not panel.one_vocabulary}
    return Comparison(dict(best_first), metrics, titles, setup)


@dataclass(frozen=True, repr=False)
class Comparison:
    """`results` has each one's evaluation by name, from best to worst by the first of `metrics`."""

    results: dict[str, Evaluation]
    metrics: list[str]
    titles: list[str]
    setup: dict[str, Any]

    @property
    def depth(self) -> int | None:
        """How many suggestions the first measure looks at, if it takes no cut."""
        _, _, depth = self.metrics[0].partition("@")
        return int(depth) if depth else None

    @cached_property
    def differences(self) -> list[Row]:
        """The first less the second, for each pair and measure."""
        pairs, rows = list(combinations(self.results, 2)), []
        for metric in self.metrics:
            gaps = np.column_stack([self.gaps(*pair, metric) for pair in pairs])
            tests = paired_tests(gaps, self.setup["seed"])
            rows += [
                {"first": first, "second": second, "metric": metric} | test
                for (first, second), test in zip(pairs, tests, strict=True)
            ]
        return rows

    @cached_property
    def wins(self) -> list[Row]:
        """For each pair, in how many documents and concepts the first wins, loses and ties."""
        return [
            {"first": first, "second": second}
            | {"documents": _outcomes(self.gaps(first, second))}
            | {"concepts": _outcomes(self._concept_gaps(first, second)[1])}
            for first, second in combinations(self.results, 2)
        ]

    def gaps(self, first: str, second: str, metric: str | None = None) -> np.ndarray:
        """Each document's score for the first, less its score for the second."""
        metric = metric or self.metrics[0]
        return self.results[first].scores[metric] - self.results[second].scores[metric]

    def differing_documents(self, first: str, second: str, most: int = _MOST) -> list[Row]:
        """Those where the first is furthest ahead, and then those where it is furthest behind."""
        gaps, terms = self.gaps(first, second), self.results[first].terms
        rows = []
        for at in _extremes(gaps, most):
            row: Row = {"document_id": self.results[first].documents[at], "title": self.titles[at]}
            row["difference"] = float(gaps[at])
            for side, name in ("first", first), ("second", second):
                gold, given = self._sets[name][at]
                row["gold"] = list(map(terms.label, gold))
                row[side] = [{"label": terms.label(t), "right": t in gold} for t in given]
            rows.append(row)
        return rows

    def differing_concepts(self, first: str, second: str, most: int = _MOST) -> list[Row]:
        """`difference` is how many fewer errors, misses or wrong suggestions, the first makes."""
        (numbers, gaps), terms = self._concept_gaps(first, second), self.results[first].terms
        rows = []
        for at in _extremes(gaps, most):
            term = int(numbers[at])
            row: Row = {"uri": terms.uri(term), "label": terms.label(term)}
            for side, name in ("first", first), ("second", second):
                row["gold"], right, wrong = self._tallies[name][:, term].tolist()
                row[side] = {"right": right, "wrong": wrong}
            rows.append(row | {"difference": int(gaps[at])})
        return rows

    def per_document(self) -> list[Row]:
        scores = {
            f"{name} {metric}": result.scores[metric]
            for metric in self.metrics
            for name, result in self.results.items()
        }
        return rows_of({"document_id": next(iter(self.results.values())).documents} | scores)

    def per_concept(self) -> list[Row]:
        """Each one's right and wrong suggestions of every concept, the commonest first."""
        terms = next(iter(self.results.values())).terms
        gold = next(iter(self._tallies.values()))[0]
        used = np.flatnonzero(sum(own.any(axis=0) for own in self._tallies.values()))
        used = used[np.argsort(-gold[used], kind="stable")].tolist()
        columns = {"uri": list(map(terms.uri, used)), "label": list(map(terms.label, used))}
        counts = {
            f"{name} {kind}": own[row, used]
            for name, own in self._tallies.items()
            for row, kind in enumerate(("right", "wrong"), 1)
        }
        return rows_of(columns | {"gold": gold[used]} | counts)

    def as_json(self) -> dict[str, Any]:
        best, *others = self.results
        return {
            "documents": len(self.titles),
            "setup": self.setup,
            "systems": [
                {"name": name, **own.setup, "metrics": own.metrics, "intervals": own.intervals}
                for name, own in self.results.items()
            ],
            "differences": self.differences,
            "wins": self.wins,
            "most_different": [
                {"first": best, "second": other}
                | {"documents": self.differing_documents(best, other)}
                | {"concepts": self.differing_concepts(best, other)}
                for other in others
            ],
        }

    @cached_property
    def _counted(self) -> dict[str, Rankings]:
        """The rankings, cut where the first measure stops looking."""
        rankings = {name: result.rankings for name, result in self.results.items()}
        if self.depth is None:
            return rankings
        return {n: replace(r, kept=r.lengths.clip(max=self.depth)) for n, r in rankings.items()}

    @cached_property
    def _sets(self) -> dict[str, list[tuple[list[int], list[int]]]]:
        return {name: list(rankings.sets()) for name, rankings in self._counted.items()}

    @cached_property
    def _tallies(self) -> dict[str, np.ndarray]:
        """Rows of gold subjects, right suggestions and wrong ones, with a column for each term."""
        tallies = {}
        for name, rankings in self._counted.items():
            terms, (right, given, gold) = by_term(rankings)
            tallies[name] = np.zeros((3, len(self.results[name].terms)), int)
            tallies[name][:, terms] = gold, right, given - right
        return tallies

    def _concept_gaps(self, first: str, second: str) -> tuple[np.ndarray, np.ndarray]:
        a, b = self._tallies[first], self._tallies[second]
        terms = np.flatnonzero((a + b).any(axis=0))
        return terms, ((a[1] - a[2]) - (b[1] - b[2]))[terms]


def _outcomes(gaps: np.ndarray) -> dict[str, int]:
    wins, losses = int((gaps > _TIE).sum()), int((gaps < -_TIE).sum())
    return {"wins": wins, "losses": losses, "ties": len(gaps) - wins - losses}


def _extremes(gaps: np.ndarray, most: int) -> list[int]:
    ends = (
        np.argsort(-signed, kind="stable")[: min(most, (signed > _TIE).sum())]
        for signed in (gaps, -gaps)
    )
    return np.concatenate(list(ends)).tolist()
