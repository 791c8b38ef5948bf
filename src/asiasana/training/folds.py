"""Candidates of training documents, described by signals that never saw those documents.

A ranker that met its own labels in the features would learn to trust them far too much.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from asiasana.progress import progress
from asiasana.signals.associative import Associations
from asiasana.signals.associative.signal import Lesson
from asiasana.signals.candidates import Signals
from asiasana.signals.features import Features
from asiasana.signals.knowledge import Knowledge
from asiasana.signals.usage import Usage
from asiasana.signals.weighting import Weighting
from asiasana.training.examples import Examples
from asiasana.training.settings import Settings

RANKED = 12_000  # documents are enough for the ranker
_MOST_CANDIDATES = 1_500_000
_FOLDS = 8
_BLOCK = 500  # documents

Learn = Callable[[np.ndarray | slice], Knowledge]


def learner(examples: Examples, settings: Settings) -> Learn:
    """A function that learns from any rows of the examples."""
    observed, subjects, observer = examples.observed, examples.subjects, examples.observer
    associate: Callable[[np.ndarray | slice], Associations] | None = None
    if settings.method == "auto":
        label_counts, label_concepts = observer.label_examples()
        weighting = Weighting.learn(observed.terms, label_counts)
        vectors, labels = weighting.vectors(observed.terms), weighting.vectors(label_counts)

        def associate(rows: np.ndarray | slice) -> Associations:
            lesson = Lesson(vectors[rows], subjects[rows], labels, label_concepts, settings.seed)
            return Associations.learn(weighting, lesson, settings.without)

    def learn(rows: np.ndarray | slice) -> Knowledge:
        usage = Usage.learn(observed.named[rows], subjects[rows], observer.vocabulary)
        return Knowledge(usage, associate(rows) if associate else None)

    return learn


def folds_of(texts: np.ndarray, count: int, seed: int) -> np.ndarray:
    """A fold for each text, the same for copies of one."""
    distinct, which = np.unique(texts, return_inverse=True)
    return np.random.default_rng(seed).permutation(len(distinct))[which] % count


def cross_fit(
    examples: Examples, learn: Learn, signals: Callable[[Knowledge], Signals], seed: int, jobs: int
) -> tuple[Features, np.ndarray]:
    """The candidates, and the row of the examples that each of their documents is."""
    described = examples.described.nonzero()[0]
    candidates_each = 40 + len(examples.observed.mentions.keys) / len(described)
    enough = min(RANKED, _MOST_CANDIDATES / candidates_each)
    size = min(len(examples) / _FOLDS, enough, len(described))
    count = round(len(described) / size)
    folds = folds_of(examples.texts[described], count, seed)
    held = [described[folds == fold] for fold in range(min(count, max(1, round(enough / size))))]
    held = [rows for rows in held if len(rows)]

    def describe(rows: np.ndarray) -> list[tuple[Features, np.ndarray]]:
        others = signals(learn(np.delete(np.arange(len(examples)), rows)))
        blocks = [rows[start : start + _BLOCK] for start in range(0, len(rows), _BLOCK)]
        return [(others.candidates(examples.observed.take(block)), block) for block in blocks]

    with ThreadPoolExecutor(jobs) as threads:
        done = progress(threads.map(describe, held), "Learning", total=len(held), unit="fold")
        tables, rows = zip(*(block for fold in done for block in fold), strict=True)
    return Features.chained(tables, map(len, rows)), np.concatenate(rows)
