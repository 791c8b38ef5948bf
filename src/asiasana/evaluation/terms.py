"""When two subjects are the same: the numbering that every measure works on."""

import logging
from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np

from asiasana.corpus.document import Document, Subject
from asiasana.corpus.labels import clean
from asiasana.corpus.subjects import SubjectMapper
from asiasana.corpus.suggestion import Suggestion
from asiasana.errors import InputError
from asiasana.evaluation.rankings import RankedTerms, passing
from asiasana.text import words
from asiasana.text.language import parse_languages
from asiasana.text.morphology import morphology_for
from asiasana.vocabulary import Vocabulary
from asiasana.vocabulary.labels import split_qualifier

log = logging.getLogger(__name__)

Cut = tuple[int | None, float | None]


class Terms:
    """A concept keeps its number in the vocabulary; anything else is numbered when first met.

    With no vocabulary, subjects are told apart by URI if `by_uri`, else by their labels' stems,
    or by their case-folded labels if not `stemmed`.
    """

    def __init__(
        self,
        vocabulary: Vocabulary | None,
        language: str | Sequence[str],
        *,
        analyzer: str | None = None,
        by_uri: bool = False,
        stemmed: bool = True,
    ) -> None:
        languages = parse_languages(language)
        self.vocabulary, self.language = vocabulary, languages[0]
        self._by_uri, self._stemmed = by_uri or vocabulary is not None, stemmed
        self._concepts = 0 if vocabulary is None else len(vocabulary)
        if vocabulary is not None:
            # Two, so that the tally of unknown gold subjects counts gold subjects alone.
            self._new_mapper = partial(SubjectMapper, vocabulary, languages, analyzer)
            self._gold_mapper, self._mapper = self._new_mapper(), self._new_mapper()
        self._others: list[Subject] = []
        self._numbers: dict[str, int] = {}
        self._incomparable = 0
        self._number = cache(self._look_up)
        self._stem = cache(_stemmer(self.language))

    def __len__(self) -> int:
        return self._concepts + len(self._others)

    @property
    def has_labels(self) -> bool:
        return self.vocabulary is not None or not self._by_uri

    def uri(self, term: int) -> str | None:
        if self.vocabulary is not None and term < self._concepts:
            return self.vocabulary.uris[term]
        return self._others[term - self._concepts].uri

    def label(self, term: int) -> str:
        if self.vocabulary is not None and term < self._concepts:
            return self.vocabulary.label(term, self.language)
        subject = self._others[term - self._concepts]
        return subject.label or subject.uri or ""

    def stems(self, term: int) -> str:
        return self._stems(split_qualifier(self.label(term))[0])

    def gold(self, document: Document) -> list[int]:
        """The document's subjects, less those that no suggestion could match."""
        if self.vocabulary is not None:
            return self._gold_mapper.concepts(document)
        usable = [s for s in document.subjects if (s.uri if self._by_uri else s.label)]
        self._incomparable += len(document.subjects) - len(usable)
        return list(dict.fromkeys(self._number(*subject) for subject in usable))

    def subjects(self, document: Document) -> set[int]:
        """All the document's subjects: those outside the vocabulary may still match each other."""
        if self.vocabulary is None:
            return {self._number(*subject) for subject in document.subjects}
        return {
            term
            for subject, outcome, concepts, _ in self._mapper.match(document)
            for term in (concepts if outcome == "matched" else [self._number(*subject)])
        }

    def ranking(
        self, document: str, gold: Sequence[int], suggestions: Sequence[Suggestion], cut: Cut
    ) -> RankedTerms:
        """Of suggestions that name the same term, the best stands for all."""
        best: dict[int, float] = {}
        for suggestion in suggestions:
            best.setdefault(self._number(suggestion.uri, suggestion.label), suggestion.score)
        scores = np.array(list(best.values()))
        return RankedTerms(document, gold, list(best), scores, passing(scores, *cut))

    def log(self) -> None:
        """Say how many gold subjects could not be used, and start counting anew."""
        if self.vocabulary is not None:
            self._gold_mapper.log()
            self._gold_mapper = self._new_mapper()
        elif self._incomparable:
            lacking = "URI" if self._by_uri else "label"
            log.warning("Left out %d gold subjects that have no %s.", self._incomparable, lacking)
            self._incomparable = 0

    def _look_up(self, uri: str | None, label: str | None) -> int:
        subject = Subject(uri, label)
        if self.vocabulary is not None:
            concept = self.vocabulary.index(uri) if uri else None
            if concept is not None:
                return concept
            if concepts := self._mapper.concepts(Document("", subjects=(subject,))):
                return concepts[0]
        if uri and (self._by_uri or not label):
            key = f"<{uri}>"
        else:
            folded = clean(label or "")
            key = (self._stemmed and self._stems(folded)) or folded
        if key not in self._numbers:
            self._numbers[key] = len(self)
            self._others.append(subject)
        elif label and not self._others[known := self._numbers[key] - self._concepts].label:
            self._others[known] = subject  # a corpus gives bare URIs, and a tool their labels
        return self._numbers[key]

    def _stems(self, phrase: str) -> str:
        return " ".join(map(self._stem, words.split(phrase).forms))


def _stemmer(language: str) -> Callable[[str], str]:
    try:
        morphology = morphology_for(language, "snowball")
    except InputError:  # a language that Snowball lacks is compared word for word
        morphology = morphology_for(language, "none")
    return lambda form: morphology.readings(form)[0].lemma or form.casefold()
