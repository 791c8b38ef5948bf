"""Making models. Opening and using one needs nothing from here."""

import logging
from collections.abc import Iterable
from dataclasses import replace

from asiasana.corpus.document import Document
from asiasana.errors import InputError
from asiasana.model import Model
from asiasana.signals.observing import Observer
from asiasana.training.examples import Examples
from asiasana.training.folds import RANKED
from asiasana.training.settings import TrainingSettings

_STORED_FORMS = 120_000

log = logging.getLogger(__name__)


def train(
    documents: Iterable[Document],
    observer: Observer,
    settings: TrainingSettings,
    background: Iterable[Document] | None = None,
    jobs: int | None = None,
) -> Model:
    from asiasana.training.fitting import fit, learn_background, usable

    if background is not None and settings.method != "auto":
        raise InputError(f"{settings.method} uses no background", remedy="Use the method auto.")
    examples = Examples.prepare(documents, observer, describe=RANKED, jobs=jobs)
    allowed = observer.vocabulary.select(settings.include, settings.exclude)
    examples = usable(examples, allowed)  # here, so that only one copy stays in memory
    forms, knowledge, size = examples.forms, None, 0
    if background is not None:
        wider = Examples.prepare(
            background, observer, describe=1, jobs=jobs, what="background documents"
        )
        forms = [own + more for own, more in zip(forms, wider.forms, strict=True)]
        knowledge, size = learn_background(wider, examples, settings)
        del wider
    log.info(f"Training on {len(examples):,} documents.")
    model = fit(examples, settings, knowledge, jobs=jobs)
    model.info["training"]["background_documents"] = size
    lexicons = [
        lexicon.keeping(form for form, _ in counter.most_common(_STORED_FORMS))
        for lexicon, counter in zip(observer.lexicons, forms, strict=True)
    ]
    return replace(model, observer=Observer(observer.vocabulary, lexicons, observer.arrays))
