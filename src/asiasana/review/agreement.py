"""How well the reviewers of a collection agree."""

from itertools import combinations
from statistics import fmean
from typing import Any

from asiasana.review.collection import Collection
from asiasana.review.decisions import Review
from asiasana.vocabulary import Vocabulary


def pairwise_consistency(collection: Collection, vocabulary: Vocabulary) -> list[dict[str, Any]]:
    """Rolling's consistency of every two people, over the documents that both have judged.

    To reject everything is a judgement; to finish with no decision is to skip the document.
    """
    people = list(collection.reviewers())
    measures: dict[tuple[str, str], list[float]] = {pair: [] for pair in combinations(people, 2)}
    for entry in collection.finished():
        reviews = (entry.reviews[name] for name in people if name in entry.reviews)
        chosen = {each.reviewer: _accepted(each, vocabulary) for each in reviews if each.decisions}
        for one, other in combinations(chosen, 2):
            a, b = chosen[one], chosen[other]
            measures[one, other].append(2 * len(a & b) / (len(a) + len(b)) if a or b else 1.0)
    return [
        {"reviewers": pair, "documents": len(values), "rolling": fmean(values)}
        for pair, values in measures.items()
        if values
    ]


def _accepted(review: Review, vocabulary: Vocabulary) -> set[int | str]:
    """A retired concept is the same as what replaced it."""
    found: set[int | str] = set()
    for decision in review.decisions:
        if decision.verdict == "accept":
            found.update(vocabulary.successors(decision.uri or "") or [decision.key])
    return found
