"""Measures that give credit for a suggestion close to a gold subject."""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy import sparse

from asiasana.evaluation.metrics import Counts
from asiasana.evaluation.rankings import Rankings
from asiasana.signals.sparse import link_matrix
from asiasana.vocabulary import Vocabulary


def hierarchical(rankings: Rankings, vocabulary: Vocabulary, size: int) -> Counts:
    """Compare the two sets after adding every broader concept to each."""
    broader = sparse.csr_array(link_matrix(vocabulary.broader, size), dtype=bool)
    roots = np.flatnonzero(np.diff(vocabulary.broader.indptr) == 0)
    if len(roots) == 1:  # it is above everything, so reaching it shows nothing
        broader.data[broader.indices == roots[0]] = False
        broader.eliminate_zeros()

    def with_ancestors(rows: np.ndarray, terms: np.ndarray) -> sparse.csr_array:
        ones = np.ones(len(rows), bool)
        reached = newest = sparse.csr_array((ones, (rows, terms)), shape=(len(rankings), size))
        while newest.nnz:
            newest = (newest @ broader) > reached
            reached = reached + newest
        return reached

    gold = with_ancestors(rankings.gold_rows, rankings.gold)
    given = with_ancestors(rankings.rows[rankings.given], rankings.terms[rankings.given])
    return Counts(*(matrix.sum(axis=1) for matrix in (gold.multiply(given), given, gold)))


def partial(rankings: Rankings, stems: Callable[[int], str]) -> tuple[Counts, Counts]:
    """Zesch and Gurevych's matches of whole words, with each subject used once.

    The first counts also accept a suggestion that contains a gold phrase; the second add
    a suggestion that is contained in one.
    """
    phrase = cache(lambda term: f" {stems(term)} ")
    right = []
    for gold, given in rankings.sets():
        missed = [phrase(term) for term in gold if term not in given]
        wrong = [phrase(term) for term in given if term not in gold]
        wrong = _pair_off(wrong, missed, lambda suggestion, subject: subject in suggestion)
        containing = len(gold) - len(missed)
        _pair_off(wrong, missed, lambda suggestion, subject: suggestion in subject)
        right.append((containing, len(gold) - len(missed)))
    narrow, wide = (Counts(part, rankings.kept, rankings.gold_counts) for part in np.array(right).T)
    return narrow, wide


def _pair_off(wrong: list[str], missed: list[str], match: Callable[[str, str], bool]) -> list[str]:
    """Take from `missed` a match for each suggestion, best first; return those with none."""
    unmatched = []
    for suggestion in wrong:
        subject = next((s for s in missed if s.strip() and match(suggestion, s)), None)
        if subject is None:
            unmatched.append(suggestion)
        else:
            missed.remove(subject)
    return unmatched
