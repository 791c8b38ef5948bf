"""The object that users hold."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import numpy as np
from xxhash import xxh3_128

from asiasana.corpus.document import MAX_CHARACTERS, Document
from asiasana.corpus.suggestion import Suggestion
from asiasana.errors import InputError, LimitError, ModelError
from asiasana.model import Model, Ranking
from asiasana.plumbing import storage
from asiasana.signals.observing import Observer, Reading
from asiasana.text.analysis import not_finnish
from asiasana.text.language import parse_languages
from asiasana.vocabulary import Vocabulary
from asiasana.vocabulary.vocabulary import Source

KIND, FORMAT_VERSION = "model", 1
_BATCH_CHARACTERS = 150_000

log = logging.getLogger(__name__)

Sources: TypeAlias = "Source | Iterable[Source]"


class Indexer:
    """Says which concepts of a vocabulary a text is about. Safe to share between threads."""

    def __init__(self, model: Model, folder: Path | None = None, language: str | None = None):
        self.model, self.folder = model, folder
        self.info = model.info
        self.vocabulary = model.observer.vocabulary
        self.languages: tuple[str, ...] = tuple(self.info["languages"])
        self.cut: tuple[int, float] = self.info["cut"]["limit"], self.info["cut"]["threshold"]
        self._doubts_language = self.info["analyzers"] == ["voikko"]
        self.language: str | None = None  # of all texts, if it is not to be detected
        if language is not None:
            wanted = parse_languages(language)
            if not set(wanted) <= set(self.languages):
                raise InputError(
                    f"this model is for {','.join(self.languages)}, not {language}",
                    path=folder,
                    remedy="Leave out --language, or train a model for that language.",
                )
            self.language = wanted[0] if len(wanted) == 1 else None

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
        from asiasana.training import TrainingSettings, train

        without, include, exclude = map(_as_tuple, (without, include, exclude))
        settings = TrainingSettings(method, pruning, hierarchy, without, include, exclude, seed)
        observer = Observer.of(Vocabulary.load(vocabulary), language, analyzer)
        return cls(train(documents, observer, settings, background or None, jobs))

    @classmethod
    def untrained(
        cls, vocabulary: Sources, language: str | Sequence[str] = "fi", analyzer: str | None = None
    ) -> "Indexer":
        """Use any vocabulary at once, with the ranker that ships in the package."""
        loaded, languages = Vocabulary.load(vocabulary), parse_languages(language)

        def make() -> "Indexer":
            from asiasana.training.untrained import untrained_model

            return cls(untrained_model(Observer.of(loaded, languages, analyzer)))

        return cls._cached(f"{loaded.fingerprint} {languages} {analyzer}", make)

    @classmethod
    def example(cls) -> "Indexer":
        """Trained on the small Finnish example vocabulary and corpus that ship in the package."""
        from asiasana.corpus import read_corpus

        package = Path(__file__).parent
        home = package if (package / "corpora").is_dir() else package.parents[1]
        corpus, vocabulary = home / "corpora/example.jsonl", home / "vocabularies/example.ttl"
        key = xxh3_128(corpus.read_bytes() + vocabulary.read_bytes()).hexdigest()
        return cls._cached(key, lambda: cls.train(read_corpus(corpus), vocabulary, jobs=1))

    @classmethod
    def load(cls, folder: str | PathLike[str], language: str | None = None) -> "Indexer":
        """Open a saved model. `language` spares a model of several languages the guessing."""
        folder = Path(folder)
        info, arrays = storage.read_folder(folder, KIND, FORMAT_VERSION)
        try:
            model = Model.stored(info, arrays)
            model.calibration(np.zeros(1))  # the manifest's own fields have no checksum
            return cls(model, folder, language)
        except (KeyError, TypeError, ValueError) as error:
            raise storage.damaged(folder, KIND, error) from error

    def save(self, folder: str | PathLike[str]) -> None:
        """Write the model, replacing an earlier one there whole or not at all."""
        storage.write_folder(Path(folder), KIND, FORMAT_VERSION, self.info, self.model.arrays)

    def update(self, vocabulary: Sources) -> "Indexer":
        """This indexer for a new release of its vocabulary."""
        from asiasana.training.revising import revise

        return Indexer(revise(self.model, Vocabulary.load(vocabulary)))

    def suggest(
        self,
        text: str | Document,
        *,
        limit: int | None = None,
        threshold: float | None = None,
        label_language: str | None = None,
        include: Iterable[str] = (),
        exclude: Iterable[str] = (),
        mentions: bool = True,
    ) -> list[Suggestion]:
        """The text's subjects, best first. With no limit and no threshold, the learned cut."""
        return self.suggest_batch(
            [text],
            limit=limit,
            threshold=threshold,
            label_language=label_language,
            include=include,
            exclude=exclude,
            mentions=mentions,
        )[0]

    def suggest_batch(
        self,
        texts: Iterable[str | Document],
        *,
        limit: int | None = None,
        threshold: float | None = None,
        label_language: str | None = None,
        include: Iterable[str] = (),
        exclude: Iterable[str] = (),
        mentions: bool = False,
    ) -> list[list[Suggestion]]:
        """As `suggest` for each text, several times faster."""
        limit, threshold = checked_cut(limit, threshold, self.cut)
        shown = self.label_language_code(label_language)
        rules = _as_tuple(include), _as_tuple(exclude)
        chosen = _selection(self.vocabulary, *rules) if any(rules) else None
        results: list[list[Suggestion]] = []
        for documents in batched(texts):
            reading = self.read(documents)
            ranking = self.model.rank(self.model.observer.observe(reading))
            if chosen is not None:
                ranking = ranking.where(chosen[ranking.concepts])
            results += self._suggestions(reading, ranking.cut(limit, threshold), shown, mentions)
        return results

    def read(self, documents: Sequence[Document]) -> Reading:
        """The documents analysed, with their mentions of concepts."""
        language = self.languages.index(self.language) if self.language else None
        reading = self.model.observer.read(documents, language)
        if self._doubts_language and (foreign := not_finnish(reading.text)).any():
            self._doubts_language = False
            name = documents[int(foreign.argmax())].id
            log.warning(
                f"{'The text' if name in ('', '-') else repr(name)} does not look Finnish, so its "
                "subjects may be poor. Give the texts' languages with --language. (Said once.)"
            )
        return reading

    def _suggestions(
        self, reading: Reading, ranking: Ranking, language: str | None, mentions: bool
    ) -> list[list[Suggestion]]:
        vocabulary = self.vocabulary
        languages = [language or self.languages[at] for at in reading.text.languages.tolist()]
        results: list[list[Suggestion]] = [[] for _ in languages]
        for document, concept, score in zip(*(column.tolist() for column in ranking), strict=True):
            results[document].append(
                Suggestion(
                    vocabulary.uris[concept],
                    vocabulary.label(concept, languages[document]),
                    vocabulary.notation(concept),
                    score,
                    reading.mentions(document, concept) if mentions else (),
                )
            )
        return results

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
    def _cached(cls, key: str, make: Callable[[], "Indexer"]) -> "Indexer":
        from asiasana import __version__
        from asiasana.plumbing.files import cache_folder

        prior = (Path(__file__).parent / "prior" / storage.MANIFEST).read_bytes()
        name = xxh3_128(f"{key} {__version__} {FORMAT_VERSION}".encode() + prior).hexdigest()
        folder = cache_folder() / "models" / name
        with suppress(ModelError):
            return cls(cls.load(folder).model)
        made = make()
        with suppress(OSError, ModelError):  # without a cache it is only slower
            made.save(folder)
        return made


def checked_cut(
    limit: int | None, threshold: float | None, default: tuple[int, float]
) -> tuple[int | None, float | None]:
    if limit is not None and limit < 1:
        raise InputError(f"the limit is {limit}", remedy="Give 1 or more.")
    if threshold is not None and not 0 <= threshold <= 1:
        raise InputError(f"the threshold is {threshold}", remedy="Give a number from 0 to 1.")
    return default if limit is None and threshold is None else (limit, threshold)


def batched(texts: Iterable[str | Document]) -> Iterator[list[Document]]:
    """Documents in batches whose arrays fit the processor's cache."""
    if isinstance(texts, str | Document):
        raise InputError("this takes a list of texts", remedy="For one text, call suggest.")
    batch: list[Document] = []
    size = 0
    for text in texts:
        document = Document(text) if isinstance(text, str) else text
        if len(document.text) > MAX_CHARACTERS:
            raise LimitError(
                f"the text has {len(document.text):,} characters; the limit is {MAX_CHARACTERS:,}",
                path=document.id or None,
                remedy="Index it in parts.",
            )
        batch.append(document)
        size += len(document.text) + 200
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


@lru_cache(maxsize=16)
def _selection(
    vocabulary: Vocabulary, include: tuple[str, ...], exclude: tuple[str, ...]
) -> np.ndarray:
    return vocabulary.select(include, exclude)


def _as_tuple(names: Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)
