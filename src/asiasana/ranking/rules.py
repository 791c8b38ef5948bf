"""The stages that a request adds after the model's own."""

import numpy as np

from asiasana.ranking.stage import Cut, Stage, Step, Trace
from asiasana.signals.lexical import named_whole
from asiasana.signals.ontology import linked
from asiasana.signals.pairs import concepts_of, documents_of, find, ranks
from asiasana.vocabulary.yso import PLACE, TIME, TOPIC, facets

MOST = {TOPIC: 10, PLACE: 3, TIME: 2}
_LEVELS = 2  # further up, a concept is no longer a mere repetition


class Selection(Stage):
    """Only the concepts that were asked for. The rules then see no others."""

    name = "selection"

    def apply(self, trace: Trace) -> Step:
        kept = self.arrays["chosen"][concepts_of(trace.last.keys)]
        return Step(trace.last.keys[kept], trace.last.scores[kept])


class CataloguingRules(Stage):
    """The most specific concept, and only so many of each kind, among those that pass the cut.

    A broader concept stays if the text names it by itself, or if it outscores the narrower one.
    """

    name = "rules"

    def __init__(self, cut: Cut) -> None:
        super().__init__()
        self.cut = cut

    def apply(self, trace: Trace) -> Step:
        keys, scores, _ = trace.last
        limit, threshold = self.cut
        listed = (ranks(documents_of(keys), scores)[0] < (limit or np.inf)) & (
            scores >= (threshold or 0)
        )
        # For each candidate, the best score of a listed concept below it.
        below, reached, theirs = np.zeros(len(keys)), keys[listed], scores[listed]
        for _ in range(_LEVELS):
            sources, reached = linked(reached, trace.vocabulary.broader)
            theirs = theirs[sources]
            which, places = find(keys, reached)
            np.maximum.at(below, places, theirs[which])
        rows = trace.candidates.at(keys).rows()
        named = named_whole(rows["match"]) & (rows["nested"] < 1) if "match" in rows else False
        kept = named | (scores >= below)
        keys, scores = keys[kept], scores[kept]
        kinds, kept = facets(trace.vocabulary)[concepts_of(keys)], np.ones(len(keys), np.bool_)
        for kind, most in (MOST | {TOPIC: limit or MOST[TOPIC]}).items():
            own = kinds == kind
            kept[own] = ranks(documents_of(keys[own]), scores[own])[0] < most
        return Step(keys[kept], scores[kept])
