"""What every stage is given and must do, and the trace that the stages leave."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from asiasana.plumbing.storage import Arrays
from asiasana.ranking.forest import Forest
from asiasana.signals.features import Feature, Features, Group
from asiasana.signals.observed import Observe
from asiasana.signals.pairs import best_first, concepts_of, documents_of, find
from asiasana.signals.signal import Evidence, Revision

DIGITS = 6
UNLISTED = 0.002  # the chance of a concept that no signal thought of

Cut = tuple[int | None, float | None]  # a limit and a threshold


class Ranking(NamedTuple):
    """Candidates by document, best first."""

    documents: np.ndarray
    concepts: np.ndarray
    scores: np.ndarray

    @classmethod
    def of(cls, keys: np.ndarray, scores: np.ndarray) -> "Ranking":
        order = best_first(documents_of(keys), scores)
        keys = keys[order]
        return cls(documents_of(keys), concepts_of(keys), scores[order].round(DIGITS))

    def where(self, kept: np.ndarray) -> "Ranking":
        return Ranking(*(column[kept] for column in self))

    def cut(self, limit: int | None, threshold: float | None) -> "Ranking":
        rank = np.arange(len(self.documents)) - self.documents.searchsorted(self.documents)
        return self.where((rank < (limit or np.inf)) & (self.scores >= (threshold or 0)))


class Step(NamedTuple):
    """The candidates after a stage, by sorted key, and the features that it judged some by."""

    keys: np.ndarray
    scores: np.ndarray
    seen: Features | None = None

    def score(self, key: int) -> float | None:
        return next(iter(self.scores[find(self.keys, np.array([key]))[1]].tolist()), None)


@dataclass
class Trace:
    """Candidates on their way through the stages. Suggesting, explaining and review read it."""

    candidates: Features
    vocabulary: Any  # None for free keyphrases
    evidence: Evidence | None = None  # training keeps none
    steps: list[tuple["Stage", Step]] = field(default_factory=list)

    def through(self, stages: Iterable["Stage"]) -> "Trace":
        for stage in stages:
            if self.evidence or stage.learned:
                self.steps.append((stage, stage.apply(self)))
        return self

    @property
    def last(self) -> Step:
        return self.steps[-1][1]

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking.of(self.last.keys, self.last.scores)


class Supervision(NamedTuple):
    """What a stage may learn from, beside the trace of the stages before it."""

    subjects: np.ndarray  # the sorted keys of the right candidates
    features: Mapping[str, bool]  # that it may use, and whether each screens
    method: str = "auto"
    seed: int = 0
    pruning: bool = True
    prior: Mapping[str, Forest] = {}  # shipped forests by stage, to steady a small corpus's
    directions: Mapping[str, int] | None = None  # features whose rise only helps (1) or harms (-1)
    stride: float = 1  # 2 boosts in half as many steps, twice as long

    def right(self, keys: np.ndarray) -> np.ndarray:
        right = np.zeros(len(keys), np.bool_)
        right[find(keys, self.subjects)[1]] = True
        return right


class Stage:
    """Scores, adds or drops candidates. `arrays` is all that it knows, and is stored."""

    name: ClassVar[str]
    group: ClassVar[Group]  # how an explanation words its change to a score
    for_keyphrases: ClassVar[bool] = False  # whether it can do without a vocabulary
    learned: ClassVar[bool] = True  # else the training documents cannot judge it, and skip it
    declared: ClassVar[tuple[Feature, ...]] = ()  # features that it works out itself

    def __init__(self, arrays: Arrays | None = None) -> None:
        self.arrays = arrays or {}

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.arrays,)

    @classmethod
    def fit(cls, trace: Trace, supervision: Supervision) -> "Stage | None":
        """None if the model is to do without it."""
        return cls()

    def observers(self) -> dict[str, Observe]:
        """What it needs of a batch, as for a signal."""
        return {}

    def apply(self, trace: Trace) -> Step:
        raise NotImplementedError

    @property
    def uses(self) -> tuple[str, ...]:
        """The features that it cannot do without."""
        return ()

    def revised(self, revision: Revision) -> Self:
        return self


def log_odds(chances: np.ndarray) -> np.ndarray:
    chances = np.clip(chances, 1e-6, 1 - 1e-6)
    return np.log(chances / (1 - chances))


def logistic(odds: np.ndarray) -> np.ndarray:
    return 0.5 + np.tanh(odds / 2) / 2
