"""Scoring an indexer, or another tool's output, against the subjects that people gave."""

import logging
from collections import deque
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from asiasana.corpus.document import Document
from asiasana.errors import InputError
from asiasana.evaluation.rankings import RankedTerms, Rankings
from asiasana.evaluation.results import Evaluation
from asiasana.evaluation.suggestion_files import in_order_of
from asiasana.evaluation.terms import Cut, Terms
from asiasana.plumbing.files import AnyPath
from asiasana.plumbing.progress import progress
from asiasana.vocabulary import Vocabulary

if TYPE_CHECKING:
    from asiasana.indexer import Indexer

log = logging.getLogger(__name__)


def evaluate(
    indexer: "Indexer",
    documents: Iterable[Document],
    *,
    limit: int | None = None,
    threshold: float | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    seed: int = 0,
) -> Evaluation:
    """Score the indexer's ranking of each document, and the part of it that passes the cut.

    The cut is the indexer's own unless `limit` or `threshold` is given.
    """
    from asiasana.annotation import suggest_all
    from asiasana.suggesting import checked_cut

    cut = checked_cut(limit, threshold, indexer.cut)
    terms = Terms(indexer.vocabulary, indexer.languages, analyzer=indexer.analyzer)
    golds: deque[list[int]] = deque()

    def gradable() -> Iterator[Document]:
        for document, gold in with_gold(documents, terms):
            golds.append(gold)
            yield document

    answers = suggest_all(indexer, gradable(), jobs=jobs, scheduler=scheduler, threshold=0)
    rankings = Rankings.of(
        terms.ranking(document.id, golds.popleft(), suggestions, cut)
        for document, suggestions in progress(answers, "Evaluating", unit="doc")
    )
    setup = {
        "model": None if indexer.folder is None else str(indexer.folder),
        "method": indexer.info.get("method"),
        "language": ",".join(indexer.languages),
    }
    return Evaluation(rankings, terms, setup | describe(cut), seed=seed)


def evaluate_suggestions(
    path: AnyPath,
    documents: Iterable[Document],
    vocabulary: Any = None,
    *,
    language: str = "fi",
    limit: int | None = None,
    threshold: float | None = None,
    seed: int = 0,
) -> Evaluation:
    """Score a JSON Lines file of suggestions, such as Annif's. By default nothing is cut off."""
    # The texts are needed only to tell homonyms apart, which takes a vocabulary.
    kept = [d if vocabulary else Document("", d.id, d.subjects) for d in documents]
    answers = in_order_of([document.id for document in kept], path)
    by_uri = any(suggestion.uri for answer in answers for suggestion in answer)
    loaded = Vocabulary.load(vocabulary) if vocabulary else None
    terms, cut = Terms(loaded, language, by_uri=by_uri), (limit, threshold)
    answer_to = {id(document): answer for document, answer in zip(kept, answers, strict=True)}

    def rankings() -> Iterator[RankedTerms]:
        for document, gold in with_gold(kept, terms):
            yield terms.ranking(document.id, gold, answer_to[id(document)], cut)

    setup = {"suggestions": str(path)} | describe(cut)
    return Evaluation(Rankings.of(rankings()), terms, setup, seed=seed)


def with_gold(documents: Iterable[Document], terms: Terms) -> Iterator[tuple[Document, list[int]]]:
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


def describe(cut: Cut) -> dict[str, str]:
    limit, threshold = cut
    rules = [f"at most {limit}"] if limit else []
    rules += [f"score at least {threshold:.3g}"] if threshold else []
    return {"cut": ", ".join(rules) or "none"}
