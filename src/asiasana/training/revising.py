"""Move a model to a new release of its vocabulary, without the training corpus."""

from datetime import UTC, datetime

import numpy as np

from asiasana.errors import InputError
from asiasana.model import Model
from asiasana.signals.candidates import Signals
from asiasana.signals.observing import Observer
from asiasana.signals.sparse import indicator
from asiasana.vocabulary import Vocabulary


def revise(model: Model, vocabulary: Vocabulary) -> Model:
    """What was learned of a retired concept passes to its replacements."""
    old = model.observer.vocabulary
    heirs = [vocabulary.successors(uri) for uri in old.uris]
    pairs = np.array([(at, heir) for at, own in enumerate(heirs) for heir in own]).reshape(-1, 2)
    if len(pairs) < len(old) / 10:
        raise InputError(
            f"only {len(pairs):,} of the model's {len(old):,} concepts are in this vocabulary",
            remedy="Give a release of the model's own vocabulary, or train a new model.",
        )
    concepts = indicator(pairs[:, 0], pairs[:, 1], (len(old), len(vocabulary)))
    observer = Observer.compile(vocabulary, model.observer.lexicons)
    labels = observer.label_examples()
    own, background = (
        knowledge and knowledge.revised(concepts, vocabulary, labels)
        for knowledge in (model.signals.own, model.signals.background)
    )
    assert own is not None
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
    info = model.info | {
        "vocabulary": {"fingerprint": vocabulary.fingerprint, "concepts": len(vocabulary)},
        "updates": [*model.info.get("updates", []), change],
    }
    return Model(
        observer,
        Signals(vocabulary, allowed, own, background, model.signals.titles),
        model.ranker,
        info,
    )
