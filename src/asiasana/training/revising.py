"""Move a model to a new release of its vocabulary, without the training corpus."""

from collections.abc import Iterator
from datetime import UTC, datetime

import numpy as np
from scipy.sparse import csr_matrix

from asiasana.errors import InputError
from asiasana.model import Model
from asiasana.signals.batch import Reader
from asiasana.signals.features import Origin
from asiasana.signals.signal import Revision
from asiasana.signals.sparse import indicator
from asiasana.signals.usage import Usage
from asiasana.vocabulary import Vocabulary

_TOLERATED = 0.05  # of the concepts, of their labels, of their links, or of the subjects learned


def revise(model: Model, vocabulary: Vocabulary, allow_loss: bool = False) -> Model:
    """What was learned of a retired concept passes to its replacements."""
    old = model.reader.vocabulary
    heirs = [vocabulary.successors(uri) for uri in old.uris]
    pairs = np.array([(at, heir) for at, own in enumerate(heirs) for heir in own], int).reshape(
        -1, 2
    )
    concepts = indicator(pairs[:, 0], pairs[:, 1], (len(old), len(vocabulary)))
    if not len(pairs):
        raise InputError(
            "none of the model's concepts is in this vocabulary",
            remedy="Give a release of the model's own vocabulary, or train a new model.",
        )
    if not allow_loss and (loss := next(_losses(model, vocabulary, concepts), None)):
        raise InputError(
            f"this vocabulary lacks {loss}, so the model was left as it is",
            remedy="Check that the file is whole. If the loss is meant, add --allow-loss.",
        )
    revision = Revision(Reader.compile(vocabulary, model.reader.lexicons), concepts)
    settings = model.info.get("settings", {})
    allowed = vocabulary.select(settings.get("include", ()), settings.get("exclude", ()))
    kept = sum(
        vocabulary.uris[own[0]] == uri for uri, own in zip(old.uris, heirs, strict=True) if own
    )
    removed = heirs.count([])
    change = {
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        "added": len(vocabulary) - kept,
        "replaced": len(old) - kept - removed,
        "removed": removed,
    }
    return Model(
        revision.reader,
        allowed,
        [signal.revised(revision) for signal in model.signals],
        [stage.revised(revision) for stage in model.stages],
        model.about | {"updates": [*model.about.get("updates", []), change]},
        model.texts,
    )


def _losses(model: Model, new: Vocabulary, concepts: csr_matrix) -> Iterator[str]:
    old, kept = model.reader.vocabulary, concepts.getnnz(axis=1) > 0

    def still(marked: np.ndarray) -> np.ndarray:
        return concepts @ np.bincount(marked, minlength=len(new)) > 0

    losses: dict[str, tuple[np.ndarray, np.ndarray]] = {
        "the model's concepts": (np.ones(len(old)), kept)
    }
    for signal in model.signals:
        if isinstance(signal, Usage) and signal.origin is Origin.OWN:
            losses["the subjects that it learned from"] = signal.arrays["counts"][-1], kept
    for language in model.reader.languages:
        had = np.bincount(old.labels(language).concepts, minlength=len(old)) > 0
        losses[f"the concepts' labels in '{language}'"] = had, still(new.labels(language).concepts)
    placed = np.flatnonzero(new.broader.counts())
    losses["the concepts' places in the hierarchy"] = old.broader.counts() > 0, still(placed)
    for what, (amounts, stays) in losses.items():
        lost, total = int(amounts[~stays].sum()), int(amounts.sum())
        if lost > _TOLERATED * total:
            yield f"{lost:,} of {total:,} of {what}"
