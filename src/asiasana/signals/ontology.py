"""The vocabulary's structure as evidence: a concept's place, and its neighbours in the text."""

import numpy as np

from asiasana.signals.features import Feature, Group
from asiasana.signals.lexical import named_whole
from asiasana.signals.pairs import concepts_of, documents_of, expand, find, keys_of
from asiasana.signals.signal import Evidence, Learning, Rows, Signal
from asiasana.vocabulary import Vocabulary
from asiasana.vocabulary.links import Links

HIERARCHY = ("depth", "height", "specificity")
PLACE = Group(
    "place",
    "its place in the vocabulary is typical of a subject",
    "its place in the vocabulary is untypical of a subject",
)
SUPPORT = Group(
    "support",
    "its linked concepts fit the text",
    "its linked concepts lend no support, or compete with it",
    absent="none of its linked concepts is a likely subject",
)


class Ontology(Signal):
    kind, group, learning = "ontology", PLACE, Learning.NONE
    declared = (
        Feature("depth", PLACE, "depth in the hierarchy"),
        Feature("height", PLACE, "levels below it"),
        Feature("specificity", PLACE, "how specific it is", ("depth", "height")),
        Feature("children", PLACE, "number of narrower concepts"),
        Feature("relations", PLACE, "number of related concepts"),
        Feature("degree", SUPPORT, "linked concepts that are named", ("lexical",)),
    )

    def describe(self, evidence: Evidence, keys: np.ndarray, earlier: Rows) -> Rows:
        vocabulary, concepts = self.vocabulary, concepts_of(keys)
        return {name: getattr(vocabulary, name)[concepts] for name in HIERARCHY} | {
            "children": link_counts(vocabulary.narrower, concepts),
            "relations": link_counts(vocabulary.related, concepts),
            "degree": Linkage.of(evidence, keys).totals(named_whole(earlier["match"])).sum(axis=0),
        }


class Linkage:
    """The links among each document's candidates.

    They are followed upwards only, so a concept with 100,000 children costs no more than another.
    """

    def __init__(self, keys: np.ndarray, vocabulary: Vocabulary) -> None:
        def among(links: Links) -> tuple[np.ndarray, np.ndarray]:
            sources, targets = linked(keys, links)
            which, places = find(keys, targets)
            return sources[which], places

        self.children, self.parents = among(vocabulary.broader)
        self.related = among(vocabulary.related)

    @classmethod
    def of(cls, evidence: Evidence, keys: np.ndarray) -> "Linkage":
        return evidence.once("linkage", lambda: cls(keys, evidence.vocabulary))

    def totals(self, weights: np.ndarray) -> np.ndarray:
        """For each candidate, the summed weights of its broader, narrower and related ones."""
        ways = (self.children, self.parents), (self.parents, self.children), self.related
        return np.array([np.bincount(own, weights[other], len(weights)) for own, other in ways])


def linked(keys: np.ndarray, links: Links) -> tuple[np.ndarray, np.ndarray]:
    """Each link from these candidates: the position of its source, and the key of its target."""
    sources, places = expand(links.indptr, concepts_of(keys))
    return sources, keys_of(documents_of(keys)[sources], links.indices[places])


def link_counts(links: Links, concepts: np.ndarray) -> np.ndarray:
    return links.indptr[1:][concepts] - links.indptr[concepts]
