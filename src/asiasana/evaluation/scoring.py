"""Scoring an indexer, or another tool's output, against the subjects that people gave."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from asiasana.corpus.document import Document
from asiasana.evaluation.panel import Panel
from asiasana.evaluation.results import Evaluation
from asiasana.evaluation.terms import Cut
from asiasana.plumbing.files import AnyPath

if TYPE_CHECKING:
    from asiasana.indexer import Indexer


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

    The cut is the indexer's own unless `limit` or `threshold` is given. Documents that the
    indexer has learned from are left out, unless there are no others.
    """
    setup = {
        "model": None if indexer.folder is None else str(indexer.folder),
        "method": indexer.info.get("method"),
        "language": ",".join(indexer.languages),
    }
    panel = Panel(documents, [indexer])
    return _score(panel, setup, (limit, threshold), seed, jobs=jobs, scheduler=scheduler)


def evaluate_suggestions(
    path: AnyPath,
    documents: Iterable[Document],
    vocabulary: Any = None,
    *,
    language: str | None = None,
    limit: int | None = None,
    threshold: float | None = None,
    seed: int = 0,
) -> Evaluation:
    """Score a JSON Lines file of suggestions, such as Annif's. By default nothing is cut off."""
    # The texts are needed only to tell homonyms apart, which takes a vocabulary.
    kept = (d if vocabulary else Document("", d.id, d.subjects) for d in documents)
    panel = Panel(kept, (), path, vocabulary, language)
    return _score(panel, {"suggestions": str(path)}, (limit, threshold), seed)


def describe(cut: Cut) -> dict[str, str]:
    limit, threshold = cut
    rules = [f"at most {limit}"] if limit else []
    rules += [f"score at least {threshold:.3g}"] if threshold else []
    return {"cut": ", ".join(rules) or "none"}


def _score(
    panel: Panel, setup: dict[str, Any], asked: Cut, seed: int, **workers: Any
) -> Evaluation:
    [name] = panel.names
    cut = panel.cut(name, *asked)
    rankings = panel.rankings(name, panel.graded(), cut, **workers)
    setup = setup | describe(cut) | panel.setup
    return Evaluation(rankings, panel.terms, setup, seed=seed, cuts=[cut])
