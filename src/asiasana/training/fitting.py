"""From examples to a model."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from datetime import UTC, datetime

import numpy as np
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from asiasana.errors import InputError
from asiasana.model import Model
from asiasana.plumbing.parallel import worker_count
from asiasana.plumbing.progress import progress
from asiasana.ranking.ranker import Ranker
from asiasana.signals.associative import SIGNALS
from asiasana.signals.associative.signal import LARGE
from asiasana.signals.candidates import CONTEXT, Signals
from asiasana.signals.features import Features
from asiasana.signals.knowledge import Knowledge
from asiasana.signals.pairs import documents_of, find, keys_of
from asiasana.signals.sparse import rows_of
from asiasana.text.analysis import LONGEST_TITLE
from asiasana.training.calibration import calibrate, choose_cut
from asiasana.training.examples import Examples
from asiasana.training.folds import cross_fit, folds_of, learner
from asiasana.training.rankers import fit_ranker
from asiasana.training.settings import TrainingSettings
from asiasana.training.untrained import describe

FEWEST_DOCUMENTS = 2
_TRIALS = 4  # parts of the documents; each trial holds one out
_TRIAL_DOCUMENTS = 500  # held-out documents are enough to calibrate on


def fit(
    examples: Examples,
    settings: TrainingSettings,
    background: Knowledge | None = None,
    *,
    jobs: int | None = None,
) -> Model:
    """Learn from these examples and nothing else."""
    observer, jobs = examples.observer, worker_count(jobs)
    allowed = observer.vocabulary.select(settings.include, settings.exclude)
    examples = usable(examples, allowed)

    # Titles are worth scoring apart in a large corpus, unless they are all that it has.
    titles = len(examples) >= LARGE and np.median(examples.observed.lengths) > LONGEST_TITLE

    def signals(own: Knowledge) -> Signals:
        return Signals(observer.vocabulary, allowed, own, background, bool(titles))

    with threadpool_limits(1):
        learn = learner(examples, settings)
        candidates, rows, final = cross_fit(examples, learn, signals, settings.seed, jobs)
        del learn
    known = {*candidates.names, *(kind.name for kind in SIGNALS), *CONTEXT, "prior"}
    if unknown := set(settings.without) - known:
        raise InputError(
            f"there is no signal or feature '{min(unknown)}'",
            remedy=f"There are: {', '.join(sorted(known))}.",
        )
    right = is_subject(candidates, examples.subjects[rows])
    if not right.any():
        raise InputError(
            "none of the training documents' subjects could be found from their texts",
            remedy="Check --language, and that the vocabulary has labels in that language.",
        )

    # Trial rankers score documents that they have not seen, for the calibration and the cut.
    documents = documents_of(candidates.keys)
    parts = folds_of(examples.texts[rows], _TRIALS, settings.seed)
    trials = min(_TRIALS, -(-_TRIAL_DOCUMENTS * _TRIALS // len(rows)))

    def ranker_without(part: int | None) -> Ranker:
        if part is None:
            return fit_ranker(candidates, right, final.context, settings)
        seen = (parts[documents] != part).nonzero()[0]
        return fit_ranker(candidates.take(seen), right[seen], final.context, settings)

    tested = [part for part in range(trials) if 0 < (parts[documents] == part).mean() < 1]
    with ThreadPoolExecutor(jobs) as threads:
        rankers = threads.map(ranker_without, [None, *tested])
        ranker, *others = progress(rankers, "Ranking", total=1 + len(tested), unit="ranker")
    chances = np.zeros(len(right))
    for part, trial in zip(tested, others, strict=True):
        held = (parts[documents] == part).nonzero()[0]
        chances[held] = trial.probabilities(candidates.take(held), final.context)
    tried = parts[documents] < trials
    documents, chances, right = documents[tried], chances[tried], right[tried]
    calibration = calibrate(documents, chances, right)
    gold = examples.subjects[rows].getnnz(axis=1) * (parts < trials)
    cut, figures = choose_cut(documents, calibration(chances), right, gold)
    info = describe(observer, final, ranker, calibration, cut)
    info |= {
        "method": settings.method,
        "trained": datetime.now(UTC).isoformat(timespec="seconds"),
        "settings": asdict(settings),
        "training": {
            "documents": len(examples),
            "subjects": examples.subjects.nnz,
            "concepts": len(np.unique(examples.subjects.indices)),
            "given_subjects": examples.tallies,
            "held_out": {
                "documents": int(np.count_nonzero(gold)),
                **figures,
                "recall_ceiling": round(float(right.sum() / gold.sum()), 4),
            },
        },
    }
    return Model(observer, final, ranker, info)


def learn_background(
    wider: Examples, examples: Examples, settings: TrainingSettings
) -> tuple[Knowledge, int]:
    """What a background corpus teaches, and from how many documents."""
    allowed = examples.observer.vocabulary.select(settings.include, settings.exclude)
    # A document in both would show the ranker its own subjects.
    apart = ~np.isin(wider.texts, examples.texts)
    wider = usable(wider, allowed, apart, "background documents")
    return learner(wider, settings, background=True)(slice(None)), len(wider)


def usable(
    examples: Examples,
    allowed: np.ndarray,
    among: np.ndarray | bool = True,
    what: str = "documents",
) -> Examples:
    """Without excluded subjects, and without documents that have no subject or no words."""
    subjects = examples.subjects.copy()
    subjects.data *= allowed[subjects.indices]
    subjects.eliminate_zeros()
    rows = ((subjects.getnnz(axis=1) > 0) & (examples.observed.lengths > 0) & among).nonzero()[0]
    if len(np.unique(examples.texts[rows])) < FEWEST_DOCUMENTS:
        raise InputError(
            f"only {len(rows)} of the {len(examples)} {what} have their own text and subjects "
            f"of this vocabulary, and training needs {FEWEST_DOCUMENTS} different ones",
            remedy="Check that the corpus was indexed with this vocabulary.",
        )
    examples = replace(examples, subjects=subjects)
    return examples if len(rows) == len(examples) else examples.take(rows)


def is_subject(candidates: Features, subjects: csr_matrix) -> np.ndarray:
    right = np.zeros(len(candidates.keys), np.bool_)
    right[find(candidates.keys, keys_of(rows_of(subjects), subjects.indices))[1]] = True
    return right
