"""From documents to a model."""

import logging
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from asiasana.corpus.document import Document
from asiasana.errors import InputError
from asiasana.model import Model
from asiasana.signals.batch import Reader
from asiasana.training.examples import Examples
from asiasana.training.fitting import fit, learn_background
from asiasana.training.folds import RANKED
from asiasana.training.settings import TrainingSettings

_STORED_FORMS = 120_000

log = logging.getLogger(__name__)


def train(
    documents: Iterable[Document],
    reader: Reader,
    settings: TrainingSettings,
    background: Iterable[Document] | None = None,
    jobs: int | None = None,
) -> Model:
    if background is not None and settings.method != "auto":
        raise InputError(f"{settings.method} uses no background", remedy="Use the method auto.")
    signals = settings.signals(reader)
    examples = Examples.prepare(documents, reader, signals, describe=RANKED, jobs=jobs)
    # Here, so that only one copy stays in memory.
    examples = examples.usable(reader.vocabulary.select(settings.include, settings.exclude))
    given, texts = (
        ([], examples.texts[:0])
        if background is None
        else learn_background(background, examples, settings, jobs)
    )
    log.info(f"Training on {len(examples):,} documents.")
    model = fit(examples, settings, given, jobs=jobs)
    model.about["training"]["background_documents"] = len(texts)
    lexicons = [
        lexicon.keeping(form for form, _ in counter.most_common(_STORED_FORMS))
        for lexicon, counter in zip(reader.lexicons, examples.forms, strict=True)
    ]
    reader = Reader(reader.vocabulary, lexicons, reader.arrays)
    return replace(model, reader=reader, texts=np.union1d(model.texts, texts))
