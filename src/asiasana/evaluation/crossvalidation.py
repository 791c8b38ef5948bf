"""How well a method would do on a corpus, with no test set put aside."""

from collections.abc import Iterable, Sequence
from typing import Any

from asiasana.corpus.document import Document
from asiasana.evaluation.results import Evaluation
from asiasana.evaluation.variants import Variant


def crossvalidate(
    documents: Iterable[Document],
    vocabulary: Any = None,
    *,
    language: str | Sequence[str] = "fi",
    folds: int = 10,
    leave_one_out: bool = False,
    method: str = "auto",
    analyzer: str | None = None,
    pruning: bool = True,
    hierarchy: bool = True,
    without: Iterable[str] = (),
    background: Iterable[Document] | None = None,
    min_subjects: int = 1,
    min_bytes: int = 0,
    limit: int | None = None,
    threshold: float | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Evaluation:
    """Score every document with a model that was trained on the other folds.

    Copies of a text share a fold. With no vocabulary, the subjects are free keyphrases.
    """
    from asiasana.evaluation.study import Study  # it loads all of training

    unwanted = (without,) if isinstance(without, str) else tuple(without)
    variant = Variant(method, analyzer, pruning, hierarchy, unwanted)
    count = None if leave_one_out else folds
    study = Study.of(
        documents, vocabulary, language, count, min_subjects, min_bytes, seed, analyzer
    )
    return study.run([variant], (limit, threshold), background, jobs, scheduler)[0]
