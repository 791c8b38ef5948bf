"""Everything that turns documents into scored concepts, and its stored form."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from asiasana.plumbing.storage import Arrays, nest, unnest
from asiasana.ranking.ranker import Calibration, Ranker
from asiasana.signals.candidates import Signals
from asiasana.signals.knowledge import Knowledge
from asiasana.signals.observing import Observed, Observer
from asiasana.signals.pairs import best_first, concepts_of, documents_of
from asiasana.text.lexicon import Lexicon
from asiasana.vocabulary import Vocabulary

DIGITS = 6


class Ranking(NamedTuple):
    """Candidates by document, best first."""

    documents: np.ndarray
    concepts: np.ndarray
    scores: np.ndarray

    def where(self, kept: np.ndarray) -> "Ranking":
        return Ranking(*(column[kept] for column in self))

    def cut(self, limit: int | None, threshold: float | None) -> "Ranking":
        rank = np.arange(len(self.documents)) - self.documents.searchsorted(self.documents)
        return self.where((rank < (limit or np.inf)) & (self.scores >= (threshold or 0)))


@dataclass(frozen=True)
class Model:
    """`info` is the manifest: how the model was made, its calibration and its cut."""

    observer: Observer
    signals: Signals
    ranker: Ranker
    info: dict[str, Any]

    @classmethod
    def stored(cls, info: dict[str, Any], arrays: Mapping[str, np.ndarray]) -> "Model":
        vocabulary = Vocabulary(unnest("vocabulary", arrays))
        lexicons = [
            Lexicon(language, analyzer, unnest(f"lexicons/{language}", arrays) or None)
            for language, analyzer in zip(info["languages"], info["analyzers"], strict=True)
        ]
        background = unnest("background", arrays)
        signals = Signals(
            vocabulary,
            arrays["allowed"],
            Knowledge.stored(unnest("own", arrays)),
            Knowledge.stored(background) if background else None,
            bool(arrays["titles"][0]),
        )
        observer = Observer(vocabulary, lexicons, unnest("observer", arrays))
        return cls(observer, signals, Ranker.stored(unnest("ranker", arrays)), info)

    @property
    def arrays(self) -> Arrays:
        parts = {
            "vocabulary": self.observer.vocabulary.arrays,
            **{f"lexicons/{own.language}": own.stored or {} for own in self.observer.lexicons},
            "observer": self.observer.arrays,
            "own": self.signals.own.arrays,
            "background": self.signals.background.arrays if self.signals.background else {},
            "ranker": self.ranker.arrays,
        }
        arrays = {"allowed": self.signals.allowed, "titles": np.array([self.signals.titles])}
        for name, part in parts.items():
            arrays |= nest(name, part)
        return arrays

    def __reduce__(self) -> tuple[Any, ...]:
        return Model.stored, (self.info, self.arrays)

    @property
    def calibration(self) -> Calibration:
        return Calibration(**self.info["calibration"])

    def rank(self, observed: Observed) -> Ranking:
        candidates = self.signals.candidates(observed)
        chances = self.calibration(self.ranker.probabilities(candidates, self.signals.context))
        documents = documents_of(candidates.keys)
        order = best_first(documents, chances)
        scores = chances[order].round(DIGITS)
        return Ranking(documents[order], concepts_of(candidates.keys[order]), scores)
