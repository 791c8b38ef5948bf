"""Fit the stages and the cut to cross-fitted candidates, of concepts or of free keyphrases."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from typing import Any

import numpy as np

from asiasana import __version__
from asiasana.plumbing.progress import progress
from asiasana.ranking.calibration import Calibration
from asiasana.ranking.cut import choose_cut
from asiasana.ranking.registry import STAGES
from asiasana.ranking.stage import Stage, Step, Supervision, Trace
from asiasana.signals.features import Features
from asiasana.signals.pairs import documents_of
from asiasana.training.folds import folds_of
from asiasana.vocabulary import Vocabulary

_TRIALS = 4  # parts of the documents; each trial holds one out
_TRIAL_DOCUMENTS = 500  # held-out documents are enough to calibrate on


def fit_stages(
    candidates: Features,
    vocabulary: Vocabulary | None,
    supervision: Supervision,
    texts: np.ndarray,
    gold: np.ndarray,
    jobs: int,
) -> tuple[list[Stage], dict[str, Any]]:
    """The stages, and their part of a manifest. `texts` and `gold` have each document's hash and
    its number of subjects."""
    kinds = STAGES if vocabulary else [kind for kind in STAGES if kind.for_keyphrases]
    early, late = kinds[: kinds.index(Calibration)], kinds[kinds.index(Calibration) :]
    # Trial stages score documents that they have not seen, for the later stages and the cut.
    parts = folds_of(texts, _TRIALS, supervision.seed)
    owners = parts[documents_of(candidates.keys)]
    trials = min(_TRIALS, -(-_TRIAL_DOCUMENTS * _TRIALS // len(texts)))
    tested = [part for part in range(trials) if 0 < (owners == part).mean() < 1]

    def without(part: int | None) -> list[Stage]:
        if part is None:
            return fit_in_turn(early, Trace(candidates, vocabulary), supervision)
        subjects = supervision.subjects[parts[documents_of(supervision.subjects)] != part]
        trace = Trace(candidates.take((owners != part).nonzero()[0]), vocabulary)
        return fit_in_turn(early, trace, supervision._replace(subjects=subjects))

    with ThreadPoolExecutor(jobs) as threads:
        fitted = threads.map(without, [None, *tested])
        stages, *others = progress(fitted, "Ranking", total=1 + len(tested), unit="ranker")
    steps = [Step(candidates.keys[:0], np.zeros(0))]
    for part, trial in zip(tested, others, strict=True):
        held = candidates.take((owners == part).nonzero()[0])
        steps.append(Trace(held, vocabulary).through(trial).last)
    keys, scores = (np.concatenate([step[column] for step in steps]) for column in (0, 1))
    order = keys.argsort()
    unseen = Step(keys[order], scores[order])
    trace = Trace(candidates.at(unseen.keys), vocabulary, steps=[(stages[-1], unseen)])
    later = fit_in_turn(late, trace, supervision)
    keys, scores, _ = trace.last
    right, counted = supervision.right(keys), gold * (parts < trials)
    (limit, threshold), figures = choose_cut(documents_of(keys), scores, right, counted)
    assert isinstance(later[0], Calibration)
    return [*stages, *later], {
        "method": supervision.method,
        "made_by": f"asiasana {__version__}",
        "trained": datetime.now(UTC).isoformat(timespec="seconds"),
        "calibration": later[0].line,
        "cut": {"limit": limit, "threshold": threshold},
        "training": {
            "held_out": {
                "documents": int(np.count_nonzero(counted)),
                **figures,
                "recall_ceiling": round(float(right.sum() / counted.sum()), 4),
            }
        },
    }


def fit_in_turn(kinds: Sequence[type[Stage]], trace: Trace, given: Supervision) -> list[Stage]:
    """Each stage learns from what those before it made of the candidates."""
    stages = []
    for kind in kinds:
        if (stage := kind.fit(trace, given)) is not None:
            stages.append(stage)
            trace.through([stage])
    return stages
