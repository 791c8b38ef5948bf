"""A concept with its surroundings, as people are shown it."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np

from asiasana.review.database import NotFoundError
from asiasana.vocabulary import Vocabulary
from asiasana.vocabulary.labels import ALTERNATIVE


def look_up(vocabulary: Vocabulary, uri: str) -> int:
    if (concept := vocabulary.index(uri)) is None:
        raise NotFoundError(
            f"the vocabulary has no concept {uri[:200]!r}", remedy="Give a whole URI."
        )
    return concept


def name(vocabulary: Vocabulary, concept: int, language: str) -> dict[str, Any]:
    return {
        "uri": vocabulary.uris[concept],
        "label": vocabulary.label(concept, language),
        "notation": vocabulary.notation(concept),
    }


def context(vocabulary: Vocabulary, concept: int, language: str) -> str:
    """The broader concepts, which tell namesakes apart."""
    return ", ".join(vocabulary.label(c, language) for c in vocabulary.broader[concept].tolist())


def groups(vocabulary: Vocabulary, uri: str) -> list[str]:
    """The schemes, collections and types that have this concept as a member."""
    members = vocabulary.members
    places = np.flatnonzero(members.indices == vocabulary.index(uri))
    owners = np.searchsorted(members.indptr, places, "right") - 1 - len(vocabulary)
    return [vocabulary.groups[owner] for owner in owners.tolist() if owner >= 0]


def describe(vocabulary: Vocabulary, concept: int, language: str) -> dict[str, Any]:
    def names(concepts: Iterable[int]) -> list[dict[str, Any]]:
        return [name(vocabulary, int(each), language) for each in concepts]

    links = {
        kind: getattr(vocabulary, kind)[concept] for kind in ("broader", "narrower", "related")
    }
    return {
        **name(vocabulary, concept, language),
        "labels": {code: vocabulary.label(concept, code) for code in vocabulary.languages},
        "alternative_labels": _synonyms(vocabulary, concept, language),
        "path": names(_path(vocabulary, concept)),
        **{
            kind: sorted(names(linked), key=lambda each: (each["notation"] or "", each["label"]))
            for kind, linked in links.items()
        },
    }


def _path(vocabulary: Vocabulary, concept: int) -> list[int]:
    """A shortest way down from the top of the hierarchy, without the concept itself."""
    path = [concept]
    while parents := [c for c in vocabulary.broader[path[-1]].tolist() if c not in path]:
        path.append(min(parents, key=vocabulary.depth.__getitem__))
    return path[:0:-1]


def _synonyms(vocabulary: Vocabulary, concept: int, language: str) -> list[str]:
    concepts, kinds, texts = _labels(vocabulary, language)
    return [texts[row] for row in ((concepts == concept) & (kinds == ALTERNATIVE)).nonzero()[0]]


_labels = lru_cache(8)(Vocabulary.labels)
