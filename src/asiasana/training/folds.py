"""Candidates of training documents, described by signals that never saw those documents.

A ranker that met its own labels in the features would learn to trust them far too much.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from asiasana.plumbing.progress import progress
from asiasana.signals.associative import SIGNALS, Associations
from asiasana.signals.associative.signal import Lesson
from asiasana.signals.candidates import Signals
from asiasana.signals.features import Features
from asiasana.signals.knowledge import Knowledge
from asiasana.signals.ontology import link_matrix
from asiasana.signals.usage import Usage
from asiasana.signals.weighting import Weighting
from asiasana.training.examples import Examples
from asiasana.training.settings import TrainingSettings

RANKED = 12_000  # documents are enough for the ranker
_MOST_CANDIDATES = 1_500_000
_FOLDS = 8
_NEGLIGIBLE = 0.02  # a share of the corpus that is not worth learning everything again for
_BLOCK = 500  # documents

Learn = Callable[[np.ndarray | slice], Knowledge]


def learner(examples: Examples, settings: TrainingSettings, background: bool = False) -> Learn:
    """A function that learns from any rows of the examples."""
    observed, subjects, observer = examples.observed, examples.subjects, examples.observer
    associate: Callable[[np.ndarray | slice], Associations] | None = None
    kinds = [kind for kind in SIGNALS if kind.suits(len(examples)) and settings.uses(kind.name)]
    if kinds := [kind for kind in kinds if kind.in_background or not background]:
        label_counts, label_concepts = observer.label_examples()
        weighting = Weighting.learn(observed.terms, label_counts)
        labels = weighting.vectors(label_counts)
        links = link_matrix(observer.vocabulary.broader) + link_matrix(observer.vocabulary.related)

        def associate(rows: np.ndarray | slice) -> Associations:
            own = weighting.vectors(observed.terms, np.arange(len(examples))[rows])
            lesson = Lesson(own, subjects[rows], labels, label_concepts, links, settings.seed)
            return Associations.learn(weighting, lesson, kinds)

    def learn(rows: np.ndarray | slice) -> Knowledge:
        named, lengths = observed.named[rows], observed.lengths[rows]
        usage = Usage.learn(named, subjects[rows], lengths, observer.vocabulary)
        return Knowledge(usage, associate(rows) if associate else None)

    return learn


def folds_of(texts: np.ndarray, count: int, seed: int) -> np.ndarray:
    """A fold for each text, the same for copies of one."""
    distinct, which = np.unique(texts, return_inverse=True)
    return np.random.default_rng(seed).permutation(len(distinct))[which] % count


def cross_fit(
    examples: Examples, learn: Learn, signals: Callable[[Knowledge], Signals], seed: int, jobs: int
) -> tuple[Features, np.ndarray, Signals]:
    """The candidates, the row of the examples that each of their documents is, and the signals
    to keep."""
    described = examples.described.nonzero()[0]
    candidates_each = 40 + len(examples.observed.mentions.keys) / len(described)
    enough = min(RANKED, _MOST_CANDIDATES / candidates_each)
    size = min(len(examples) / _FOLDS, enough, len(described))
    count = round(len(described) / size)
    folds = folds_of(examples.texts[described], count, seed)
    held = [described[folds == fold] for fold in range(min(count, max(1, round(enough / size))))]
    held = [rows for rows in held if len(rows)]

    nearly_all: list[Signals] = []

    def describe(rows: np.ndarray) -> list[tuple[Features, np.ndarray]]:
        others = signals(learn(np.delete(np.arange(len(examples)), rows)))
        if len(rows) < _NEGLIGIBLE * len(examples):
            nearly_all.append(others)
        blocks = [rows[start : start + _BLOCK] for start in range(0, len(rows), _BLOCK)]
        return [(others.candidates(examples.observed.take(block)), block) for block in blocks]

    with ThreadPoolExecutor(jobs) as threads:
        done = progress(threads.map(describe, held), "Learning", total=len(held), unit="fold")
        tables, rows = zip(*(block for fold in done for block in fold), strict=True)
    final = nearly_all[0] if len(nearly_all) == len(held) == 1 else signals(learn(slice(None)))
    return Features.chained(tables, map(len, rows)), np.concatenate(rows), final
