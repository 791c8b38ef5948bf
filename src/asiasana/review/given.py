"""The subjects that came with a document."""

from dataclasses import replace
from typing import Any

from asiasana.corpus.catalogue import machine_subjects
from asiasana.corpus.document import Document
from asiasana.corpus.subjects import SubjectMapper
from asiasana.review import concepts
from asiasana.vocabulary.labels import tidy


def given_subjects(
    document: Document, mapper: SubjectMapper, language: str
) -> list[dict[str, Any]]:
    """People's first and then machines', as concepts where they are such."""
    given: dict[str, dict[str, Any]] = {}
    guessed = tuple(machine_subjects(document.marc))
    for machine, subjects in (False, document.subjects), (True, guessed):
        for subject, outcome, found, _ in mapper.match(replace(document, subjects=subjects)):
            if outcome == "matched":
                named = [concepts.name(mapper.vocabulary, each, language) for each in found]
            else:
                label = tidy(subject.label or "")
                named = [{"uri": None, "label": label, "notation": None}] if label else []
            for each in named:
                key = each["uri"] or each["label"].casefold()
                given.setdefault(key, each | {"by_machine": machine})
    return list(given.values())
