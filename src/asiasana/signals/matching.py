"""Find the labels' patterns in analysed text."""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from asiasana.plumbing.storage import Arrays
from asiasana.signals.pairs import expand, find, keys_of, opens_run
from asiasana.signals.patterns import Form, Pattern
from asiasana.text.analysis import Analysed
from asiasana.text.lexicon import COMMON, STOP_WORD, Kind


class MatchKind(IntEnum):
    """How a label was found, surest first."""

    VERBATIM = 0
    INFLECTED = 1
    OTHER_READING = 2
    REGROUPED = 3  # "metsien hoito" for "metsänhoito", or the reverse
    COMPOUND_HEAD = 4
    COMPOUND_MODIFIER = 5
    FOREIGN = 6  # a label of another language than the text's
    DERIVED = 7
    GUESSED_HEAD = 8
    GUESSED_MODIFIER = 9
    SCATTERED = 10  # its words apart, within a sentence


_WIDEST_GAP = 6  # other words between a scattered label's own
_BLOCK = 20_000  # terms, so that a long text needs little memory
_BY_KIND = np.array(
    [
        MatchKind.VERBATIM,
        MatchKind.INFLECTED,
        MatchKind.OTHER_READING,
        MatchKind.COMPOUND_HEAD,
        MatchKind.COMPOUND_MODIFIER,
        MatchKind.DERIVED,
        MatchKind.GUESSED_HEAD,
        MatchKind.GUESSED_MODIFIER,
    ]
)


class Matches(NamedTuple):
    """Each place where a concept is mentioned, in order of key and place."""

    keys: np.ndarray
    firsts: np.ndarray  # words of the batch
    lasts: np.ndarray
    how: np.ndarray
    patterns: Any  # a Pattern of columns
    uses: np.ndarray  # how many patterns use the label's rarest term
    qualified: np.ndarray  # 1 if the label's qualifier is in the text, -1 if not, 0 if it has none


def find_matches(text: Analysed, index: Arrays) -> Matches:
    terms, words, kinds = _label_terms(text, index["terms"])
    hits, numbers = _anchored(text.words.sentences[words], terms, index)
    firsts, lasts, loosest, found = _complete(text, index, (terms, words, kinds), hits, numbers)
    hits, numbers = hits[found], numbers[found]
    pattern = _columns(index, numbers)
    size = index["other_bounds"][1:][numbers] - index["other_bounds"][numbers] + 1

    how = _BY_KIND[loosest]
    in_parts = (size > 1) & ((how > MatchKind.OTHER_READING) | (pattern.form == Form.PARTS))
    how[in_parts & (how < MatchKind.DERIVED)] = MatchKind.REGROUPED
    how[in_parts & (firsts == lasts) & (pattern.words == 1)] = MatchKind.COMPOUND_MODIFIER
    how[pattern.form == Form.ROOT] = MatchKind.DERIVED
    gap = text.steps[lasts] - text.steps[firsts] + 1 - size
    # Stop words take no step, but a label may have one of its own at most places.
    apart = (gap > 0) | (lasts - firsts > 2 * size)
    how[apart] = MatchKind.SCATTERED
    documents = text.texts[firsts]
    foreign = pattern.language != text.languages[documents]
    written = pattern.form == Form.WRITTEN
    sure = how <= MatchKind.INFLECTED
    how[foreign] = MatchKind.FOREIGN
    flags = text.flags[firsts] & text.flags[lasts]
    kept = (
        (gap <= _WIDEST_GAP)
        & (sure | ~(written | foreign))
        & ((pattern.form != Form.ROOT) | (loosest <= Kind.READING) | (loosest == Kind.ROOT))
        & ((pattern.is_name == 0) | (flags & COMMON == 0))
        & (sure | (flags & STOP_WORD == 0))
    ).nonzero()[0]

    # Several patterns of a concept may fit one place; the surest speaks for them.
    keys = keys_of(documents[kept], pattern.concept[kept])
    order = np.lexsort((how[kept] * 4 + pattern.kind[kept], firsts[kept], keys))
    keys, kept = keys[order], kept[order]
    single = opens_run(keys) | opens_run(firsts[kept])
    keys, kept = keys[single], kept[single]
    pattern = _columns(index, numbers[kept])
    qualified = np.where(pattern.qualifier < 0, 0, -1)
    present = keys_of(terms, text.texts[words])
    qualified[find(present, keys_of(pattern.qualifier, documents[kept]))[0]] = 1
    uses = index["uses"][terms[hits[kept]]]
    return Matches(keys, firsts[kept], lasts[kept], how[kept], pattern, uses, qualified)


def _columns(index: Arrays, numbers: np.ndarray) -> Any:
    return Pattern(*index["patterns"].take(numbers, axis=0).T)


def _label_terms(text: Analysed, known: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The text's terms that some label has, in order of term and word."""
    entries = (text.kinds != Kind.GRAM).nonzero()[0]
    entries = entries[text.terms[entries].argsort(kind="stable")]
    which, terms = find(known, text.terms[entries])
    entries = entries[which]
    return terms, text.term_words[entries], text.kinds[entries]


def _anchored(
    sentences: np.ndarray, terms: np.ndarray, index: Arrays
) -> tuple[np.ndarray, np.ndarray]:
    """The patterns filed under these terms, less most whose second term is not in the sentence."""
    slots = (1 << (32 * len(terms)).bit_length()) - 1
    present = np.zeros(slots + 1, np.bool_)
    scattered = sentences * 1_000_003
    present[scattered + terms & slots] = True
    found = []
    for start in range(0, max(len(terms), 1), _BLOCK):
        hits, numbers = expand(index["anchored"], terms[start : start + _BLOCK])
        hits += start
        likely = present[scattered[hits] + index["seconds"][numbers] & slots].nonzero()[0]
        found.append((hits[likely], numbers[likely]))
    hits, numbers = map(np.concatenate, zip(*found, strict=True))
    return hits, numbers


def _complete(
    text: Analysed,
    index: Arrays,
    occurrences: tuple[np.ndarray, np.ndarray, np.ndarray],
    hits: np.ndarray,
    numbers: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Look for each pattern's other terms nearest to its anchor, in the same sentence.

    Gives the first word, last word and loosest kind of those found whole, and which they are.
    """
    terms, words, kinds = occurrences
    firsts, loosest = words[hits], kinds[hits]
    owners, places = expand(index["other_bounds"], numbers)
    anchors = firsts[owners]
    table, wanted = keys_of(terms, words), keys_of(index["others"][places], anchors)
    # Two readings of one word are not two words; two parts of it are.
    whole = loosest[owners] <= Kind.READING
    after = table.searchsorted(wanted + whole)
    before = np.maximum(table.searchsorted(wanted) - 1, 0)
    after = np.minimum(after, len(table) - 1)
    to_after, to_before = abs(table[after] - wanted), abs(table[before] - wanted)
    sentences = text.words.sentences
    to_after += (sentences[words[after]] != sentences[anchors]) << 30
    to_before += (sentences[words[before]] != sentences[anchors]) << 30
    nearest = np.where(to_after < to_before, after, before)
    missing = (terms[nearest] != index["others"][places]) | (
        sentences[words[nearest]] != sentences[anchors]
    )
    missing |= (words[nearest] == anchors) & (whole | (kinds[nearest] <= Kind.READING))
    complete = np.ones(len(hits), np.bool_)
    complete[owners[missing]] = False
    useful = complete[owners]
    owners, nearest = owners[useful], nearest[useful]
    lasts = firsts.copy()
    np.minimum.at(firsts, owners, words[nearest])
    np.maximum.at(lasts, owners, words[nearest])
    np.maximum.at(loosest, owners, kinds[nearest])
    found = complete.nonzero()[0]
    return firsts[found], lasts[found], loosest[found], found
