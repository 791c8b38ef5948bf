"""Models and other tools' files of suggestions, to be judged on the same documents."""

import logging
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeAlias

from asiasana.corpus.document import Document
from asiasana.errors import InputError
from asiasana.evaluation.indexings import distinct_names, model_names
from asiasana.evaluation.overlap import Overlap
from asiasana.evaluation.provenance import about_model, about_vocabulary, names_of
from asiasana.evaluation.rankings import Rankings
from asiasana.evaluation.suggestion_files import in_order_of
from asiasana.evaluation.terms import Cut, Terms
from asiasana.plumbing.files import AnyPath
from asiasana.plumbing.progress import progress
from asiasana.vocabulary import Vocabulary

if TYPE_CHECKING:
    from asiasana.indexer import Indexer

log = logging.getLogger(__name__)

Graded = tuple[Document, list[int]]  # with its gold terms
Models: TypeAlias = "Iterable[Indexer] | Mapping[str, Indexer]"
SuggestionFiles: TypeAlias = AnyPath | Iterable[AnyPath] | Mapping[str, AnyPath]


class Panel:
    """All are held to one vocabulary: the one given, or else the first model's."""

    def __init__(
        self,
        documents: Iterable[Document],
        models: Models = (),
        suggestions: SuggestionFiles = (),
        vocabulary: Any = None,
        language: str | Sequence[str] | None = None,
    ) -> None:
        self.models = dict(models if isinstance(models, Mapping) else model_names(models))
        self.files = _named_files(suggestions, self.models)
        self.names = [*self.models, *self.files]
        self._documents, self._sources = documents, vocabulary
        self._answers: dict[str, dict[int, Any]] = {}  # by file, and by the document's identity
        if self.files:
            self._documents = listed = list(documents)
            for name, path in self.files.items():
                answers = in_order_of([document.id for document in listed], path)
                self._answers[name] = dict(zip(map(id, listed), answers, strict=True))
        own = list(self.models.values())
        loaded = [Vocabulary.load(vocabulary)] if vocabulary else []
        loaded += [model.vocabulary for model in own if model.vocabulary is not None]
        self.one_vocabulary = len({each.fingerprint for each in loaded}) < 2
        codes = (code for model in own for code in model.wanted or model.languages)
        languages = list(dict.fromkeys(codes))
        self.terms = Terms(
            next(iter(loaded), None),
            languages or language or "fi",
            analyzer=own[0].analyzer if own else None,
            by_uri=not loaded and self._by_uri(),
        )
        self._overlap = Overlap(own)

    def graded(self) -> Iterator[Graded]:
        """The documents that have gold subjects and that no model has learned from. Call once."""
        return self._overlap.apart(with_gold(self._documents, self.terms))

    def cut(self, name: str, limit: int | None, threshold: float | None) -> Cut:
        """By default a model has its own, and a file none."""
        from asiasana.suggesting import checked_cut

        own: Any = self.models[name].cut if name in self.models else (None, None)
        return checked_cut(limit, threshold, own)

    def rankings(self, name: str, graded: Iterable[Graded], cut: Cut, **workers: Any) -> Rankings:
        if name in self.models:
            return rank_with(self.models[name], graded, self.terms, cut, **workers)
        answers = self._answers[name]
        return Rankings.of(
            self.terms.ranking(d.id, gold, answers[id(d)], cut) for d, gold in graded
        )

    @property
    def setup(self) -> dict[str, Any]:
        """Whole once the documents have been read."""
        return {
            "models": [about_model(name, model) for name, model in self.models.items()],
            "tools": [
                {"name": name, "file": names_of(path)[0]} for name, path in self.files.items()
            ],
            **about_vocabulary(self.terms.vocabulary, self._sources, self.models.values()),
            **self._overlap.facts,
        }

    def _by_uri(self) -> bool:
        """With no vocabulary, subjects are told apart by what every member gives."""
        given = [[s for answer in own.values() for s in answer] for own in self._answers.values()]
        has_uris = [any(s.uri for s in own) for own in given if own] + [False] * len(self.models)
        if all(has_uris) or all(any(s.label for s in own) for own in given if own):
            return bool(has_uris) and all(has_uris)
        raise InputError(
            "some suggestions are URIs and others labels",
            remedy="Give the --vocabulary that joins the two.",
        )


def rank_with(
    indexer: "Indexer", graded: Iterable[Graded], terms: Terms, cut: Cut, **workers: Any
) -> Rankings:
    """The indexer's whole ranking of each document. `workers` are `jobs` and `scheduler`."""
    from asiasana.annotation import suggest_all

    golds: deque[list[int]] = deque()

    def documents() -> Iterator[Document]:
        for document, gold in graded:
            golds.append(gold)
            yield document

    answers = suggest_all(indexer, documents(), threshold=0, **workers)
    return Rankings.of(
        terms.ranking(document.id, golds.popleft(), suggestions, cut)
        for document, suggestions in progress(answers, "Evaluating", unit="doc")
    )


def with_gold(documents: Iterable[Document], terms: Terms) -> Iterator[Graded]:
    """The documents that have something to be scored against, each with its gold terms."""
    total = usable = named = 0
    for document in documents:
        total, named = total + 1, named + bool(document.subjects)
        if gold := terms.gold(document):
            usable += 1
            yield document, gold
    terms.log()
    if not named:
        problem = "no document has gold subjects" if total else "there are no documents"
        raise InputError(problem, remedy="Give a corpus that people have indexed.")
    if not usable:
        raise InputError(
            "no gold subject can be compared with a suggestion",
            remedy="Give the vocabulary and the language that the corpus was indexed with.",
        )
    if usable < total:
        log.warning(
            "Left out %d of %d documents, which have no gold subjects.", total - usable, total
        )


def _named_files(given: SuggestionFiles, taken: Iterable[str]) -> dict[str, AnyPath]:
    paths: Any = [given] if isinstance(given, str | PathLike) else given
    named: dict[str, Any] = dict(paths if isinstance(paths, Mapping) else distinct_names(paths))
    return {f"{name} (file)" if name in taken else name: path for name, path in named.items()}
