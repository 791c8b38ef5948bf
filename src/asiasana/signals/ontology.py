"""The vocabulary's structure as evidence: a concept's place, and its neighbours in the text."""

import numpy as np
from scipy.sparse import csr_matrix

from asiasana.signals.features import Features
from asiasana.signals.pairs import concepts_of, documents_of, expand, find, keys_of, ranks
from asiasana.signals.sparse import matrix
from asiasana.vocabulary import Vocabulary
from asiasana.vocabulary.links import Links

_SEEDS = 2
_MOST_LINKS = 40  # of a seed: a hub says little of any one neighbour
HIERARCHY = ("depth", "height", "specificity")


def link_matrix(links: Links) -> csr_matrix:
    return matrix(np.ones(len(links.indices), np.float32), links.indices, links.indptr, len(links))


def place(keys: np.ndarray, vocabulary: Vocabulary) -> Features:
    concepts = concepts_of(keys)
    rows = {name: getattr(vocabulary, name)[concepts] for name in HIERARCHY}
    for name, links in ("children", vocabulary.narrower), ("relations", vocabulary.related):
        rows[name] = _count(links, concepts)
    return Features.of(keys, rows)


def linked(keys: np.ndarray, links: Links) -> tuple[np.ndarray, np.ndarray]:
    """Each link from these candidates: the position of its source, and the key of its target."""
    sources, places = expand(links.indptr, concepts_of(keys))
    return sources, keys_of(documents_of(keys)[sources], links.indices[places])


def proposals(keys: np.ndarray, promise: np.ndarray, vocabulary: Vocabulary) -> np.ndarray:
    """The broader and related concepts of each document's strongest candidates."""
    seeds = keys[ranks(documents_of(keys), promise)[0] < _SEEDS]
    found = []
    for links in vocabulary.broader, vocabulary.related:
        few = _count(links, concepts_of(seeds)) <= _MOST_LINKS
        found.append(linked(seeds[few], links)[1])
    return np.concatenate(found)


def support(
    keys: np.ndarray, weights: np.ndarray, vocabulary: Vocabulary
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each candidate, the summed weights of its broader, narrower and related candidates.

    Links are followed upwards only, so a concept with 100,000 children costs no more than another.
    `weights` has a row for each kind of weight.
    """

    def among(links: Links) -> tuple[np.ndarray, np.ndarray]:
        sources, targets = linked(keys, links)
        which, places = find(keys, targets)
        return sources[which], places

    def total(receivers: np.ndarray, givers: np.ndarray) -> np.ndarray:
        return np.array([np.bincount(receivers, row[givers], len(keys)) for row in weights])

    children, parents = among(vocabulary.broader)
    return total(children, parents), total(parents, children), total(*among(vocabulary.related))


def _count(links: Links, concepts: np.ndarray) -> np.ndarray:
    return links.indptr[1:][concepts] - links.indptr[concepts]
