"""All that can be seen in documents without having learned from anyone's subjects."""

import logging
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, vstack

from asiasana.corpus.document import Document
from asiasana.corpus.suggestion import Mention
from asiasana.errors import InputError
from asiasana.plumbing.storage import Arrays, nest, unnest
from asiasana.signals.features import Features
from asiasana.signals.lexical import describe_mentions, named_whole
from asiasana.signals.matching import Matches, MatchKind, find_matches
from asiasana.signals.pairs import bounds, concepts_of, documents_of
from asiasana.signals.patterns import compile_patterns
from asiasana.signals.sparse import indicator, matrix
from asiasana.signals.terms import View, count_terms
from asiasana.text.analysis import Analysed, analyse
from asiasana.text.language import parse_languages
from asiasana.text.lexicon import Lexicon, term
from asiasana.text.morphology import morphology_for
from asiasana.vocabulary import Vocabulary

_TITLE_FIELDS = ("title", "subtitle")
_BODY_FIELDS = ("abstract", "description", "summary")
_LONGEST_VALUE = 100  # characters of a field that is taken as a category
_LABELS_AT_ONCE = 20_000
_SLOW = 5000  # concepts take a second

log = logging.getLogger(__name__)


class Reading(NamedTuple):
    """Documents analysed, and the places where they name concepts."""

    documents: Sequence[Document]
    text: Analysed
    matches: Matches
    origins: np.ndarray  # where each document's own text starts in the offsets of text.words

    def mentions(self, document: int, concept: int) -> tuple[Mention, ...]:
        return tuple(mention for mention, _ in self.places(document, concept))

    def places(self, document: int, concept: int) -> list[tuple[Mention, int]]:
        """Each mention with its position in `matches`; loose ones only if there is no other."""
        key = document << 32 | concept
        start, end = (bisect_left(self.matches.keys.data, edge) for edge in (key, key + 1))
        hows = self.matches.how[start:end].tolist()
        loosest = (
            MatchKind.FOREIGN if hows and min(hows) <= MatchKind.FOREIGN else MatchKind.SCATTERED
        )
        own, words = self.documents[document].text, self.text.words
        origin = self.origins.item(document)
        found = []
        for at, how in enumerate(hows, start):
            first = words.starts.item(self.matches.firsts.item(at)) - origin
            last = words.ends.item(self.matches.lasts.item(at)) - origin
            if how <= loosest and first >= 0 and last <= len(own):
                found.append((Mention(first, last, own[first:last]), at))
        return found


@dataclass(frozen=True)
class Observed:
    """What signals take from documents. It is small, and any documents can be picked from it."""

    mentions: Features
    named: csr_matrix  # documents × concepts: 2 where a label was found whole, 1 where loosely
    terms: csr_matrix
    lengths: np.ndarray

    def __len__(self) -> int:
        return len(self.lengths)

    def take(self, rows: np.ndarray) -> "Observed":
        mentions = self.mentions.of_documents(rows)
        return Observed(mentions, self.named[rows], self.terms[rows], self.lengths[rows])

    @classmethod
    def chained(cls, parts: Sequence["Observed"]) -> "Observed":
        return cls(
            Features.chained([part.mentions for part in parts], map(len, parts)),
            vstack([part.named for part in parts], "csr"),
            vstack([part.terms for part in parts], "csr"),
            np.concatenate([part.lengths for part in parts]),
        )


class Observer:
    """A vocabulary compiled for some languages."""

    def __init__(self, vocabulary: Vocabulary, lexicons: Sequence[Lexicon], arrays: Arrays) -> None:
        self.vocabulary, self.lexicons, self.arrays = vocabulary, lexicons, arrays
        self.patterns = unnest("patterns", arrays)

    @classmethod
    def of(
        cls, vocabulary: Vocabulary, language: str | Sequence[str], analyzer: str | None = None
    ) -> "Observer":
        codes = parse_languages(language)
        lexicons = [Lexicon(code, morphology_for(code, analyzer).analyzer) for code in codes]
        if not any(vocabulary.labels(code).texts for code in codes):
            raise InputError(
                f"the vocabulary has no labels in {','.join(codes)}",
                remedy=f"Give the texts' --language. It has {', '.join(vocabulary.languages)}.",
            )
        if len(vocabulary) > _SLOW:
            log.info(f"Reading the labels of {len(vocabulary):,} concepts.")
        return cls.compile(vocabulary, lexicons)

    @classmethod
    def compile(cls, vocabulary: Vocabulary, lexicons: Sequence[Lexicon]) -> "Observer":
        arrays = nest("patterns", compile_patterns(vocabulary, lexicons))
        # Not the concept's number, which the vocabulary's next release would change.
        arrays["concept_terms"] = np.fromiter(map(term, vocabulary.uris), np.int64)
        return cls(vocabulary, lexicons, arrays)

    def read(self, documents: Sequence[Document], language: int | None = None) -> Reading:
        openings, texts = zip(*map(_with_fields, documents), strict=True)
        languages = None if language is None else [language] * len(texts)
        text = analyse(texts, self.lexicons, languages)
        origins = text.offsets[:-1] + openings
        return Reading(documents, text, find_matches(text, self.patterns), origins)

    def observe(self, reading: Reading) -> Observed:
        text, matches = reading.text, reading.matches
        mentions = describe_mentions(text, matches)
        whole = matches.keys[matches.how <= MatchKind.REGROUPED]
        named = documents_of(whole), self.arrays["concept_terms"][concepts_of(whole)]
        fields = np.array(
            [
                (row, term(f"{name}={value.strip().lower()}"))
                for row, document in enumerate(reading.documents)
                for name, value in document.metadata.items()
                if len(value) <= _LONGEST_VALUE and name not in _TITLE_FIELDS + _BODY_FIELDS
            ],
            np.int64,
        ).reshape(-1, 2)
        terms = count_terms(text, {View.CONCEPT: named, View.FIELD: (fields[:, 0], fields[:, 1])})
        surely = 1 + named_whole(mentions).astype(np.int8)
        starts = bounds(mentions.keys, len(text))
        levels = matrix(surely, concepts_of(mentions.keys), starts, len(self.vocabulary))
        return Observed(mentions, levels, terms, text.lengths)

    def label_examples(self) -> tuple[csr_matrix, csr_matrix]:
        """The labels as tiny documents: their terms, and the concept of each."""
        counts, concepts = [], []
        for language, lexicon in enumerate(self.lexicons):
            labels = self.vocabulary.labels(lexicon.language)
            concepts.append(labels.concepts)
            for start in range(0, max(len(labels.texts), 1), _LABELS_AT_ONCE):
                texts = labels.texts[start : start + _LABELS_AT_ONCE]
                own = self.arrays["concept_terms"][labels.concepts[start : start + len(texts)]]
                text = analyse(texts, self.lexicons, [language] * len(texts))
                counts.append(count_terms(text, {View.CONCEPT: (np.arange(len(texts)), own)}))
        owners = np.concatenate(concepts)
        shape = len(owners), len(self.vocabulary)
        return vstack(counts, "csr"), indicator(np.arange(len(owners)), owners, shape)


def _with_fields(document: Document) -> tuple[int, str]:
    """The text between the title and the abstract that it lacks, and where it starts there."""
    if not document.metadata:
        return 0, document.text

    def lacking(names: tuple[str, ...]) -> list[str]:
        values = (document.metadata.get(name, "").strip() for name in names)
        return [value for value in values if value not in document.text]

    opening = " : ".join(lacking(_TITLE_FIELDS))
    opening += "\n\n" * bool(opening)
    return len(opening), "\n\n".join([opening + document.text, *lacking(_BODY_FIELDS)])
