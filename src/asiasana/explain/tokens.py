"""The words of one document, with the forms of a word known to belong together."""

from typing import NamedTuple

import numpy as np

from asiasana.explain.explanation import Heat, Span, Word
from asiasana.signals.batch import Batch, with_fields
from asiasana.text.analysis import Analysed
from asiasana.text.lexicon import Kind

DIGITS = 5
_FAINT = 0.01  # of the strongest weight


class Tokens(NamedTuple):
    """Columns over the words. Those of a title or an abstract field lie outside the text."""

    forms: list[str]
    starts: np.ndarray
    ends: np.ndarray
    in_text: np.ndarray
    sentences: np.ndarray
    lemmas: np.ndarray  # hashes
    fields: tuple[str, str]  # what was read before and after the text

    @classmethod
    def of(cls, batch: Batch, document: int = 0) -> "Tokens":
        text, words = batch.text, batch.text.words
        own = slice(*text.first_words[document : document + 2].tolist())
        origin, length = batch.origins[document], len(batch.documents[document].text)
        starts, ends = words.starts[own] - origin, words.ends[own] - origin
        in_text = (starts >= 0) & (ends <= length)
        opening, read = with_fields(batch.documents[document])
        columns = starts, ends, in_text, words.sentences[own], _lemmas(text, own)
        return cls(words.forms[own], *columns, (read[:opening], read[opening + length :]))

    def by_lemma(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where each lemma first occurs, and the sum of its weights."""
        _, firsts, lemma = np.unique(self.lemmas, return_index=True, return_inverse=True)
        return firsts, np.bincount(lemma, weights, len(firsts))

    def strongest(self, weights: np.ndarray, most: int) -> list[Word]:
        firsts, sums = self.by_lemma(weights)
        kept = heaviest(sums, most)
        return [Word(self.forms[firsts[at]], round(float(sums[at]), DIGITS)) for at in kept]

    def heat(self, weights: np.ndarray) -> Heat:
        def spans(kept: np.ndarray) -> list[Span]:
            columns = self.starts[kept], self.ends[kept], weights[kept].round(DIGITS)
            return list(map(Span, *(column.tolist() for column in columns)))

        notable = _notable(weights)
        heat = Heat(spans(notable[self.in_text[notable]]))
        heat.outside = spans(notable[~self.in_text[notable]])
        heat.before, heat.after = self.fields
        return heat


def heaviest(weights: np.ndarray, most: int) -> np.ndarray:
    """The places of the largest weights either way, in falling order."""
    kept = _notable(weights)
    kept = kept[np.argsort(-abs(weights[kept]), kind="stable")[:most]]
    return kept[np.argsort(-weights[kept], kind="stable")]


def _notable(weights: np.ndarray) -> np.ndarray:
    return np.flatnonzero(abs(weights) > max(_FAINT * abs(weights).max(initial=0), 10**-DIGITS))


def _lemmas(text: Analysed, words: slice) -> np.ndarray:
    """Each word's likeliest base form, or the word as written if it has none."""
    own = slice(*text.term_words.searchsorted([words.start, words.stop]))
    terms, kinds = text.terms[own], text.kinds[own]
    written = np.flatnonzero(kinds == Kind.SURFACE)
    # It is the next term, also where that is no whole lemma, as in "lasten- ja nuortenkirjat".
    return terms[written + (np.append(kinds, Kind.SURFACE)[written + 1] != Kind.SURFACE)]
