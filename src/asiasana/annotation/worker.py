"""What a worker does with a batch of documents."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

from asiasana.corpus.document import Document, Subject
from asiasana.corpus.suggestion import Suggestion
from asiasana.errors import InputError
from asiasana.export.format import Result
from asiasana.export.output import Output
from asiasana.indexer import Indexer

if TYPE_CHECKING:
    from asiasana.corpus.subjects import SubjectMapper
    from asiasana.keyphrases.extractor import KeyphraseExtractor

AnyIndexer: TypeAlias = "Indexer | KeyphraseExtractor"


class Suggester:
    def __init__(self, indexer: AnyIndexer, options: dict[str, Any]) -> None:
        self.indexer, self.options = indexer, options
        # A wrong option fails here and once, and forked workers inherit what this loads.
        # No model has this word form stored, so the analyzer is loaded too.
        self.suggest([Document("asiasanoittamattomuus")])

    def suggest(self, documents: list[Document]) -> list[list[Suggestion]]:
        return self.indexer.suggest_batch(documents, **self.options)


class Annotator(Suggester):
    def __init__(self, indexer: AnyIndexer, options: dict[str, Any], output: Output) -> None:
        super().__init__(indexer, options)
        self.output = output

    def render(self, documents: list[Document]) -> tuple[bytes, int, list[str]]:
        """The bytes to append, the size of the batch, and why any document was left out."""
        try:
            return self._render(documents), len(documents), []
        except InputError:
            pieces, refusals = [], []
        for document in documents:
            try:
                pieces.append(self._render([document]))
            except InputError as error:
                refusals.append(f"{document.id}: {error}")
        return b"".join(pieces), len(documents), refusals

    def _render(self, documents: list[Document]) -> bytes:
        results: list[Result] = list(zip(documents, self.suggest(documents), strict=True))
        if self.output.format.links_subjects:
            results = [(self._linked(document), suggestions) for document, suggestions in results]
        return self.output.render(results)

    def _linked(self, document: Document) -> Document:
        """The document with the subjects that were given as labels turned into concepts."""
        if all(subject.uri for subject in document.subjects) or not (mapper := self._mapper):
            return document
        subjects: list[Subject] = []
        for match in mapper.match(document):
            if match.outcome != "matched" or match.subject.uri:
                subjects.append(match.subject)
            else:
                subjects += [Subject(mapper.vocabulary.uris[c]) for c in match.concepts]
        for tally in (mapper.free, mapper.unknown, mapper.ambiguous):
            tally.clear()  # nobody reads it, and it would grow without end
        return replace(document, subjects=tuple(subjects))

    @cached_property
    def _mapper(self) -> "SubjectMapper | None":
        from asiasana.corpus.subjects import SubjectMapper

        indexer = self.indexer
        if indexer.vocabulary is None:
            return None
        analyzer, *others = set(indexer.info["analyzers"])  # one for each language
        return SubjectMapper(indexer.vocabulary, indexer.languages, None if others else analyzer)
