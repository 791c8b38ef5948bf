"""The object that users hold."""

import logging
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
from xxhash import xxh3_64, xxh3_128

from asiasana.corpus.document import Document
from asiasana.corpus.suggestion import Suggestion
from asiasana.errors import InputError
from asiasana.migration import from_format_1
from asiasana.model import Model
from asiasana.model_cache import cached
from asiasana.plumbing.storage import Arrays
from asiasana.ranking.stage import Trace
from asiasana.signals.batch import Batch, Reader
from asiasana.suggesting import BaseIndexer, SuggestOptions, as_tuple
from asiasana.text.analysis import not_finnish
from asiasana.text.language import parse_languages
from asiasana.vocabulary import Vocabulary
from asiasana.vocabulary.vocabulary import Source

log = logging.getLogger(__name__)

Sources: TypeAlias = "Source | Iterable[Source]"


class Indexer(BaseIndexer):
    """Says which concepts of a vocabulary a text is about. Safe to share between threads."""

    KIND, FORMAT_VERSION = "model", 2

    def __init__(self, model: Model, folder: Path | None = None, language: str | None = None):
        super().__init__(model.info, folder, language)
        self.model, self.vocabulary = model, model.reader.vocabulary
        self.analyzer = model.reader.analyzer
        self._doubts_language = self.info["analyzers"] == ["voikko"]

    @classmethod
    def train(
        cls,
        documents: Iterable[Document],
        vocabulary: Sources,
        *,
        language: str | Sequence[str] = "fi",
        method: str = "auto",
        analyzer: str | None = None,
        background: Iterable[Document] | None = None,
        pruning: bool = True,
        hierarchy: bool = True,
        without: Iterable[str] = (),
        include: Iterable[str] = (),
        exclude: Iterable[str] = (),
        seed: int = 0,
        jobs: int | None = None,
    ) -> "Indexer":
        """Learn from documents that have subjects. The same input and seed give the same model."""
        from asiasana.training.settings import TrainingSettings
        from asiasana.training.training import train

        without, include, exclude = map(as_tuple, (without, include, exclude))
        settings = TrainingSettings(method, pruning, hierarchy, without, include, exclude, seed)
        reader = Reader.of(Vocabulary.load(vocabulary), language, analyzer)
        return cls(train(documents, reader, settings, background or None, jobs))

    @classmethod
    def untrained(
        cls, vocabulary: Sources, language: str | Sequence[str] = "fi", analyzer: str | None = None
    ) -> "Indexer":
        """Use any vocabulary at once, with the ranker that ships in the package."""
        loaded, languages = Vocabulary.load(vocabulary), parse_languages(language)

        def make() -> Model:
            from asiasana.training.untrained import untrained_model

            return untrained_model(Reader.of(loaded, languages, analyzer))

        return cls(cached(f"{loaded.fingerprint} {languages} {analyzer}", make))

    @classmethod
    def example(cls) -> "Indexer":
        """Trained on the small Finnish example vocabulary and corpus that ship in the package."""
        from asiasana.corpus import read_corpus

        package = Path(__file__).parent
        home = package if (package / "corpora").is_dir() else package.parents[1]
        corpus, vocabulary = home / "corpora/example.jsonl", home / "vocabularies/example.ttl"
        key = xxh3_128(corpus.read_bytes() + vocabulary.read_bytes()).hexdigest()
        return cls(cached(key, lambda: cls.train(read_corpus(corpus), vocabulary, jobs=1).model))

    def update(self, vocabulary: Sources, *, allow_loss: bool = False) -> "Indexer":
        """This indexer for a new release of its vocabulary. One that lacks much is refused."""
        from asiasana.training.revising import revise

        updated = Indexer(revise(self.model, Vocabulary.load(vocabulary), allow_loss))
        own = {self.folder.resolve(): self.info["checksum"]} if self.folder else {}
        updated._originals = self._originals | own
        return updated

    def read(self, documents: Sequence[Document]) -> Batch:
        """The documents analysed, with their mentions of concepts."""
        language = self.languages.index(self.language) if self.language else None
        batch = self.model.reader.read(documents, language)
        if self._doubts_language and (foreign := not_finnish(batch.text)).any():
            self._doubts_language = False
            name = documents[int(foreign.argmax())].id
            log.warning(
                f"{'The text' if name in ('', '-') else repr(name)} does not look Finnish, so its "
                "subjects may be poor. Give the texts' languages with --language. (Said once.)"
            )
        return batch

    def trace(self, documents: Sequence[Document]) -> Trace:
        """What each signal and stage made of the documents."""
        return self.model.trace(self.read(documents))

    @property
    def arrays(self) -> Arrays:
        return self.model.arrays

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever the answers may, and stays when a model is saved and opened."""
        facts = [self.info.get(name) for name in ("made_by", "trained", "updates", "cut")]
        digest = xxh3_64(repr([*facts, self.languages, self.vocabulary.fingerprint]).encode())
        for stage in self.model.stages:
            for name in sorted(stage.arrays):
                digest.update(stage.arrays[name].tobytes())
        return digest.hexdigest()

    def label_language_code(self, language: str | None) -> str | None:
        if language is None:
            return None
        code, known = parse_languages(language)[0], self.vocabulary.languages
        if code not in (*known, *self.languages):
            raise InputError(
                f"the vocabulary has no labels in '{language}'",
                remedy=f"It has {', '.join(known or self.languages)}.",
            )
        return code

    @classmethod
    def _stored(
        cls, info: dict[str, Any], arrays: Arrays, folder: Path, language: str | None
    ) -> Self:
        if info["format_version"] == 1:
            info, arrays = from_format_1(info, arrays)
        return cls(Model.stored(info, arrays), folder, language)

    def _checked(self, options: SuggestOptions) -> SuggestOptions:
        _selection(self.vocabulary, options.include, options.exclude)
        return options._replace(label_language=self.label_language_code(options.label_language))

    def _suggest(
        self, documents: Sequence[Document], options: SuggestOptions
    ) -> list[list[Suggestion]]:
        vocabulary, batch = self.vocabulary, self.read(documents)
        ranking = self.model.trace(batch).ranking
        if (chosen := _selection(vocabulary, options.include, options.exclude)) is not None:
            ranking = ranking.where(chosen[ranking.concepts])
        shown = options.label_language
        languages = [shown or self.languages[at] for at in batch.text.languages.tolist()]
        results: list[list[Suggestion]] = [[] for _ in languages]
        columns = (column.tolist() for column in ranking.cut(*options.cut))
        for document, concept, score in zip(*columns, strict=True):
            results[document].append(
                Suggestion(
                    vocabulary.uris[concept],
                    vocabulary.label(concept, languages[document]),
                    vocabulary.notation(concept),
                    score,
                    batch.mentions(document, concept) if options.mentions else (),
                )
            )
        return results


@lru_cache(maxsize=16)
def _selection(
    vocabulary: Vocabulary, include: tuple[str, ...], exclude: tuple[str, ...]
) -> np.ndarray | None:
    return vocabulary.select(include, exclude) if include or exclude else None
