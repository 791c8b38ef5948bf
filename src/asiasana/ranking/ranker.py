"""From a table of candidates to their probabilities."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from asiasana.plumbing.storage import Arrays, nest, unnest
from asiasana.ranking.forest import Forest
from asiasana.signals.features import Features
from asiasana.signals.pairs import documents_of, ranks

SHORTLIST = 30  # candidates of a document

Context = Callable[[Features, np.ndarray], Features]


class Calibration(NamedTuple):
    """A straight line through the log-odds."""

    slope: float = 1
    shift: float = 0

    @staticmethod
    def log_odds(chances: np.ndarray) -> np.ndarray:
        chances = chances.clip(1e-6, 1 - 1e-6)
        return np.log(chances / (1 - chances))

    def __call__(self, chances: np.ndarray) -> np.ndarray:
        return 1 / (1 + np.exp(-self.slope * self.log_odds(chances) - self.shift))


class Ranker(NamedTuple):
    """A forest, and perhaps a small one before it that spares it the hopeless candidates."""

    forest: Forest
    screen: Forest | None = None

    @classmethod
    def stored(cls, arrays: Arrays) -> "Ranker":
        screen = unnest("screen", arrays)
        return cls(Forest(unnest("forest", arrays)), Forest(screen) if screen else None)

    @classmethod
    def mixed(cls, parts: Sequence[tuple[float, "Ranker"]]) -> "Ranker":
        """The weighted sum of boosted rankers, stage by stage."""
        forests = [(weight, ranker.forest) for weight, ranker in parts]
        screens = [(weight, ranker.screen) for weight, ranker in parts if ranker.screen]
        return cls(Forest.mixed(forests), Forest.mixed(screens))

    @property
    def arrays(self) -> Arrays:
        screen = self.screen.arrays if self.screen else {}
        return nest("forest", self.forest.arrays) | nest("screen", screen)

    def probabilities(self, candidates: Features, context: Context) -> np.ndarray:
        """A candidate that is screened out keeps the screen's estimate."""
        if self.screen is None:
            return estimate(self.forest, candidates)
        chances = estimate(self.screen, candidates)
        kept, finalists = shortlist(candidates, chances, context)
        chances[kept] = estimate(self.forest, finalists)
        return chances


def estimate(forest: Forest, candidates: Features) -> np.ndarray:
    return forest.probabilities(forest.select(candidates.names, candidates.values))


def shortlist(
    candidates: Features, chances: np.ndarray, context: Context
) -> tuple[np.ndarray, Features]:
    """The positions of each document's likeliest candidates, and their features in context."""
    kept = (ranks(documents_of(candidates.keys), chances)[0] < SHORTLIST).nonzero()[0]
    finalists = candidates.take(kept)
    return kept, Features.joined([finalists, context(finalists, chances[kept])])
