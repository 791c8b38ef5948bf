"""Proposes the broader and related concepts of those that a text names most strongly."""

import numpy as np

from asiasana.signals.lexical import mentioned
from asiasana.signals.ontology import SUPPORT, link_counts, linked
from asiasana.signals.pairs import concepts_of, documents_of, ranks
from asiasana.signals.signal import Evidence, Learning, Signal

_SEEDS = 2
_MOST_LINKS = 40  # of a seed: a hub says little of any one neighbour


class LinkedConcepts(Signal):
    kind, group, learning, needs = "links", SUPPORT, Learning.NONE, ("lexical", "ontology")

    def propose(self, evidence: Evidence) -> np.ndarray:
        return self._offers(evidence)[1]

    def words(self, evidence: Evidence, document: int, concept: int) -> np.ndarray | None:
        sponsor = self.sponsor(evidence, document, concept)
        return None if sponsor is None else mentioned(evidence.batch, document, sponsor)

    def sponsor(self, evidence: Evidence, document: int, concept: int) -> int | None:
        """The named concept whose link made this one a candidate, if nothing else did."""
        key = document << 32 | concept
        if [name for name, keys in evidence.proposals.items() if key in keys] != [self.name]:
            return None
        seeds, targets = self._offers(evidence)
        return int(concepts_of(seeds[targets == key])[0])

    def _offers(self, evidence: Evidence) -> tuple[np.ndarray, np.ndarray]:
        """The keys of the seeds, and of what each leads to."""
        named = evidence.observed["mentions"]
        keyphraseness = evidence.once("keyphraseness", lambda: np.ones(len(self.vocabulary)))
        weights = np.log1p(named.row("strength")) * keyphraseness[concepts_of(named.keys)]
        seeds = named.keys[ranks(documents_of(named.keys), weights)[0] < _SEEDS]
        found = []
        for links in self.vocabulary.broader, self.vocabulary.related:
            few = seeds[link_counts(links, concepts_of(seeds)) <= _MOST_LINKS]
            sources, targets = linked(few, links)
            found.append((few[sources], targets))
        seeds, targets = map(np.concatenate, zip(*found, strict=True))
        return seeds, targets
