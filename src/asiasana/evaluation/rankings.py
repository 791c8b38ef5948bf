"""Gold subjects and ranked suggestions of many documents, as flat arrays of term numbers."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple

import numpy as np


class RankedTerms(NamedTuple):
    """One document. Terms are distinct and best first; the first `kept` pass the cut."""

    document: str
    gold: Sequence[int] | np.ndarray
    terms: Sequence[int] | np.ndarray
    scores: Sequence[float] | np.ndarray
    kept: int


def passing(
    scores: Sequence[float] | np.ndarray, limit: int | None, threshold: float | None
) -> int:
    """How many of a ranking's first suggestions a cut lets through."""
    return int(np.count_nonzero(~(np.asarray(scores[:limit]) < (threshold or -np.inf))))


@dataclass(frozen=True)
class Rankings:
    """The documents' rankings end to end. A score that a tool did not give is NaN."""

    documents: list[str]
    gold_counts: np.ndarray
    gold: np.ndarray
    lengths: np.ndarray
    terms: np.ndarray
    scores: np.ndarray
    kept: np.ndarray

    @classmethod
    def of(cls, rankings: Iterable[RankedTerms]) -> "Rankings":
        documents = []
        gold_counts, gold, lengths, terms, kept = (array("i") for _ in range(5))
        scores = array("d")
        for ranking in rankings:
            documents.append(ranking.document)
            gold_counts.append(len(ranking.gold))
            gold.extend(ranking.gold)
            lengths.append(len(ranking.terms))
            terms.frombytes(np.asarray(ranking.terms, np.intc).tobytes())
            scores.frombytes(np.asarray(ranking.scores, np.float64).tobytes())
            kept.append(ranking.kept)
        return cls(documents, *map(np.asarray, (gold_counts, gold, lengths, terms, scores, kept)))

    def repeated(self, times: int) -> "Rankings":
        arrays = (np.tile(getattr(self, field.name), times) for field in fields(self)[1:])
        return Rankings(self.documents * times, *arrays)

    def __len__(self) -> int:
        return len(self.documents)

    @cached_property
    def rows(self) -> np.ndarray:
        """The document of each suggestion."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    @cached_property
    def gold_rows(self) -> np.ndarray:
        return np.repeat(np.arange(len(self), dtype=np.int32), self.gold_counts)

    @cached_property
    def ranks(self) -> np.ndarray:
        """Each suggestion's place in its document, from 0."""
        starts = np.cumsum(self.lengths) - self.lengths
        return (np.arange(len(self.terms)) - starts[self.rows]).astype(np.int32)

    @cached_property
    def hits(self) -> np.ndarray:
        """Which suggestions are gold subjects."""
        gold = np.sort(self.gold_rows.astype(np.int64) << 32 | self.gold)
        given = self.rows.astype(np.int64) << 32 | self.terms
        return gold[np.searchsorted(gold, given).clip(max=len(gold) - 1)] == given

    @cached_property
    def given(self) -> np.ndarray:
        """Which suggestions pass the cut."""
        return self.ranks < self.kept[self.rows]

    @property
    def has_probabilities(self) -> bool:
        return bool(len(self.scores) and np.all((self.scores >= 0) & (self.scores <= 1)))

    def count(self, chosen: np.ndarray) -> np.ndarray:
        """The number of chosen suggestions in each document."""
        return np.bincount(self.rows[chosen], minlength=len(self))

    def sets(self) -> Iterable[tuple[list[int], list[int]]]:
        """Each document's gold terms, and the terms that pass the cut."""
        gold = np.split(self.gold, np.cumsum(self.gold_counts)[:-1])
        given = np.split(self.terms[self.given], np.cumsum(self.kept)[:-1])
        return ((a.tolist(), b.tolist()) for a, b in zip(gold, given, strict=True))
