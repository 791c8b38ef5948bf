"""All signals' candidates in one table."""

from typing import NamedTuple

import numpy as np

from asiasana.signals import ontology
from asiasana.signals.features import Features
from asiasana.signals.knowledge import Knowledge
from asiasana.signals.matching import Match
from asiasana.signals.observing import Observed
from asiasana.signals.pairs import concepts_of, distinct, documents_of, ranks
from asiasana.vocabulary import Vocabulary

BACKGROUND = "background_"


class Signals(NamedTuple):
    vocabulary: Vocabulary
    allowed: np.ndarray  # a mask of the concepts that may be suggested
    own: Knowledge
    background: Knowledge | None = None

    def candidates(self, observed: Observed) -> Features:
        sources = {"": self.own} | ({BACKGROUND: self.background} if self.background else {})
        scores = [
            knowledge.associations.scores(observed.terms, prefix)
            for prefix, knowledge in sources.items()
            if knowledge.associations
        ]
        keys = distinct(np.concatenate([observed.mentions.keys, *(s.proposed for s in scores)]))
        keys = keys[self.allowed[concepts_of(keys)]]
        mentions = observed.mentions.at(keys)
        usage = [knowledge.usage.at(keys, prefix) for prefix, knowledge in sources.items()]
        return Features.joined(
            [
                mentions,
                *usage,
                self._salience(mentions, usage[0], observed.lengths),
                ontology.place(keys, self.vocabulary),
                *(score.at(keys) for score in scores),
            ]
        )

    def context(self, candidates: Features, chances: np.ndarray) -> Features:
        """How each candidate stands among the others, given a first estimate of each."""
        documents = documents_of(candidates.keys)
        rank, best = ranks(documents, chances)
        around = ontology.support(candidates.keys, chances[None], self.vocabulary)
        rows = {
            "estimate": chances,
            "estimate_rank": 1 / (rank + 1),
            "estimate_ratio": chances / best,
            "estimate_total": np.bincount(documents, chances)[documents],
            **dict(zip(("broader", "narrower", "related"), np.concatenate(around), strict=True)),
        }
        return Features.of(candidates.keys, rows)

    def _salience(self, mentions: Features, usage: Features, lengths: np.ndarray) -> Features:
        keys, strength = mentions.keys, mentions.row("strength")
        documents = documents_of(keys)
        promise = np.log1p(strength) * usage.row("keyphraseness")
        rank, best = ranks(documents, promise)
        named = mentions.row("match") >= len(Match) - Match.REGROUPED
        degree, support = sum(ontology.support(keys, np.array([named, promise]), self.vocabulary))
        rows = {
            "words": lengths[documents],
            "tfidf": mentions.row("tf") * usage.row("idf"),
            "promise": promise,
            "promise_rank": (promise > 0) / (rank + 1),
            "promise_ratio": promise / (best + np.float32(1e-9)),
            "degree": degree,
            "support": support,
        }
        return Features.of(keys, rows)
