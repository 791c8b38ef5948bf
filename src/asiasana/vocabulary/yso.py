"""Which of a vocabulary's concepts are YSO's."""

from functools import lru_cache

import numpy as np

from asiasana.vocabulary.vocabulary import Vocabulary

NAMESPACE = "http://www.yso.fi/onto/yso/"
# YSO Places and YSO Time share YSO's namespace, and are told apart by their numbers.
FIRST_PLACE, FIRST_TIME = 94_000, 10**9
TOPIC, PLACE, TIME = range(3)


@lru_cache(maxsize=2)
def numbered_concepts(vocabulary: Vocabulary) -> np.ndarray:
    """Rows of a YSO number and the concept that is it, is linked to it or has replaced it."""
    pairs = list(vocabulary.concepts_under(f"{NAMESPACE}p").items())
    known = dict(pairs)
    pairs += [
        (uri, heir)
        for uri in vocabulary.former_uris
        if uri.startswith(f"{NAMESPACE}p") and uri not in known
        for heir in vocabulary.successors(uri)
    ]
    numbers = ((uri[len(NAMESPACE) + 1 :], concept) for uri, concept in pairs)
    rows = [
        (int(digits), concept)
        for digits, concept in numbers
        if digits.isdecimal() and len(digits) < 18
    ]
    return np.array(rows, np.int64).reshape(-1, 2)


@lru_cache(maxsize=2)
def facets(vocabulary: Vocabulary) -> np.ndarray:
    """Whether each concept is a topic, of YSO Places or of YSO Time."""
    numbers, concepts = numbered_concepts(vocabulary).T
    found = np.full(len(vocabulary), TOPIC, np.int8)
    np.maximum.at(found, concepts, np.digitize(numbers, (FIRST_PLACE, FIRST_TIME)).astype(np.int8))
    return found


def places_and_times(vocabulary: Vocabulary) -> np.ndarray:
    return facets(vocabulary) != TOPIC
