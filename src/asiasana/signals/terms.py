"""Documents as counts of terms, for the signals that learn associations."""

from enum import IntEnum

import numpy as np
from scipy.sparse import csr_matrix

from asiasana.signals.pairs import bounds, concepts_of, keys_of, opens_run
from asiasana.signals.sparse import matrix
from asiasana.text.analysis import Analysed
from asiasana.text.lexicon import STOP_WORD, Kind


class View(IntEnum):
    """A family of terms. It is the high bits of a term's column; the rest is a hash."""

    WORD = 0  # base forms, compound parts and roots
    GRAM = 1
    PAIR = 2  # of neighbouring words
    TITLE = 3
    CONCEPT = 4  # named in the text, by any label
    FIELD = 5  # a metadata field with its value


VIEW_WEIGHTS = np.array([1, 0.7, 0.5, 1.1, 1, 1], np.float32)
VIEW_SHIFT = 28
COLUMNS = (1 << 31) - 1
_HASH = (1 << VIEW_SHIFT) - 1

# Counts are in quarters, so that a doubtful term can count for less. By Kind:
_ONE = 4
_QUARTERS = np.array([0, _ONE, 2, 2, 2, 2, 0, 0, _ONE])
_VIEWS = np.where(np.arange(len(Kind)) == Kind.GRAM, View.GRAM, View.WORD) << VIEW_SHIFT

Occurrences = tuple[np.ndarray, np.ndarray]  # documents and hashes


def count_terms(text: Analysed, others: dict[View, Occurrences]) -> csr_matrix:
    quarters = _QUARTERS[text.kinds]
    entries = quarters.nonzero()[0]
    words, kinds, quarters = text.term_words[entries], text.kinds[entries], quarters[entries]
    documents, hashes = text.texts[words], text.terms[entries] & _HASH
    content = (kinds != Kind.GRAM) & ((text.flags[words] & STOP_WORD) == 0)
    title = (content & text.in_title[words]).nonzero()[0]
    lemmas = (content & (kinds == Kind.LEMMA)).nonzero()[0]
    steps = text.steps[words[lemmas]]
    joined = (steps[1:] - steps[:-1] == 1).nonzero()[0]
    first, second = lemmas[joined], lemmas[joined + 1]
    others = others | {View.PAIR: (documents[first], hashes[first] * 1_000_003 + hashes[second])}
    parts = [
        (documents, hashes | _VIEWS[kinds], quarters),
        (documents[title], hashes[title] | View.TITLE << VIEW_SHIFT, quarters[title]),
        *(
            (rows, terms & _HASH | view << VIEW_SHIFT, _ONE)
            for view, (rows, terms) in others.items()
        ),
    ]
    # With each count in the low bits of its key, a plain sort brings them together.
    packed = np.concatenate([keys_of(rows, terms) << 3 | count for rows, terms, count in parts])
    packed.sort()
    keys = packed >> 3
    runs = opens_run(keys).nonzero()[0]
    counts = np.minimum(np.add.reduceat(packed & 7, runs), 0xFFFF).astype(np.uint16)
    keys = keys[runs]
    return matrix(counts, concepts_of(keys), bounds(keys, len(text)), COLUMNS)


def only_view(counts: csr_matrix, view: View) -> csr_matrix:
    kept = (counts.indices >> VIEW_SHIFT == view).nonzero()[0]
    return matrix(
        counts.data[kept], counts.indices[kept], kept.searchsorted(counts.indptr), COLUMNS
    )
