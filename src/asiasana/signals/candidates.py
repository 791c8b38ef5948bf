"""All signals' candidates in one table."""

from typing import NamedTuple

import numpy as np

from asiasana.signals import ontology
from asiasana.signals.features import Features
from asiasana.signals.knowledge import Knowledge
from asiasana.signals.lexical import named_whole
from asiasana.signals.observing import Observed
from asiasana.signals.pairs import concepts_of, distinct, documents_of, keys_of, ranks
from asiasana.signals.terms import View, only_view
from asiasana.vocabulary import Vocabulary

BACKGROUND, TITLE = "background_", "title_"
_COUNTS = "strength", "count", "verbatim", "inflected", "in_compound", "scattered", "listed"
CONTEXT = (
    "expected_subjects",
    *("rivals", "broader", "narrower", "related"),
)


class Signals(NamedTuple):
    vocabulary: Vocabulary
    allowed: np.ndarray  # a mask of the concepts that may be suggested
    own: Knowledge
    background: Knowledge | None = None
    titles: bool = False  # whether the title alone is scored too

    def candidates(self, observed: Observed) -> Features:
        sources = {"": self.own} | ({BACKGROUND: self.background} if self.background else {})
        scores = [
            knowledge.associations.scores(observed.terms, observed.mentions.keys, prefix)
            for prefix, knowledge in sources.items()
            if knowledge.associations
        ]
        named = observed.mentions
        if self.own.associations and self.titles:
            title = only_view(observed.terms, View.TITLE)
            scores.append(self.own.associations.scores(title, named.keys, TITLE))
        proposed = [named.keys, *(score.proposed for score in scores)]
        if scores:  # the lexical methods suggest only what the text names
            promise = _promise(named, self.own.usage.at(named.keys))
            proposed.append(ontology.proposals(named.keys, promise, self.vocabulary))
        keys = distinct(np.concatenate(proposed))
        keys = keys[self.allowed[concepts_of(keys)]]
        mentions = observed.mentions.at(keys)
        # To a ranker that knows only abstracts, every word of a thesis would seem to be stressed.
        shrinkage = self.own.usage.shrinkage(observed.lengths[documents_of(keys)])
        mentions.values[[mentions.names.index(name) for name in _COUNTS]] *= shrinkage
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
        around = ontology.support(candidates.keys, chances[None], self.vocabulary)
        # Homonyms, and other concepts that were read into the same word, share its chances.
        first_word = candidates.row("first_word").astype(np.int64)
        words = keys_of(documents, first_word)
        word = np.sort(words).searchsorted(words)
        rows = (
            np.bincount(documents, chances)[documents],
            (np.bincount(word, chances)[word] / chances - 1) * (first_word > 0),
            *np.concatenate(around),
        )
        return Features.of(candidates.keys, dict(zip(CONTEXT, rows, strict=True)))

    def _salience(self, mentions: Features, usage: Features, lengths: np.ndarray) -> Features:
        keys, promise = mentions.keys, _promise(mentions, usage)
        documents = documents_of(keys)
        rank, best = ranks(documents, promise)
        named = named_whole(mentions)
        degree, support = np.sum(
            ontology.support(keys, np.array([named, promise]), self.vocabulary), axis=0
        )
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


def _promise(mentions: Features, usage: Features) -> np.ndarray:
    """A rough guess at how good a named concept is."""
    return np.log1p(mentions.row("strength")) * usage.row("keyphraseness")
