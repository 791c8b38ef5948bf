"""Train on some rows of a corpus and rank others. A learner is sent to each worker once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from asiasana.corpus.document import Document
from asiasana.errors import InputError
from asiasana.evaluation.terms import Cut
from asiasana.evaluation.variants import Variant
from asiasana.signals.knowledge import Knowledge
from asiasana.signals.observing import Observer
from asiasana.training.examples import Examples
from asiasana.training.fitting import fit, learn_background
from asiasana.training.settings import Settings

_BLOCK = 500  # documents ranked at once


class Trial(NamedTuple):
    variant: Variant
    seed: int
    train: np.ndarray
    test: np.ndarray


def settings_of(variant: Variant, seed: int) -> Settings:
    return Settings(variant.method, variant.pruning, variant.hierarchy, variant.without, seed=seed)


@dataclass(frozen=True)
class ConceptLearner:
    """The texts are analysed once; analysis looks at one document at a time and learns nothing."""

    examples: Examples
    background: Knowledge | None = None

    @classmethod
    def of(
        cls, documents: Sequence[Document], observer: Observer, jobs: int | None
    ) -> "ConceptLearner":
        return cls(Examples.prepare(documents, observer, jobs=jobs))

    def informed(
        self, background: Iterable[Document], settings: Settings, jobs: int | None
    ) -> "ConceptLearner":
        """With what a background corpus teaches, less its copies of this corpus's texts."""
        if settings.method != "auto":
            raise InputError(f"{settings.method} uses no background", remedy="Use the method auto.")
        wider = Examples.prepare(background, self.examples.observer, describe=1, jobs=jobs)
        wider = wider.take(np.flatnonzero(~np.isin(wider.texts, self.examples.texts)))
        return ConceptLearner(self.examples, learn_background(wider, settings))

    def run(self, trial: Trial) -> tuple[Cut, list[tuple[np.ndarray, np.ndarray]]]:
        """The cut that training chose, and each test document's concepts and scores."""
        settings = settings_of(trial.variant, trial.seed)
        model = fit(self.examples.take(trial.train), settings, self.background, jobs=1)
        answers = []
        for start in range(0, len(trial.test), _BLOCK):
            rows = trial.test[start : start + _BLOCK]
            documents, concepts, scores = model.rank(self.examples.observed.take(rows))
            bounds = documents.searchsorted(np.arange(len(rows) + 1))
            answers += [(concepts[a:b], scores[a:b]) for a, b in pairwise(bounds)]
        return (model.info["cut"]["limit"], model.info["cut"]["threshold"]), answers
