"""How Finna's records of each language name and use YSO's concepts."""

from typing import Self

import numpy as np

from asiasana.signals.associative.signal import LARGE
from asiasana.signals.batch import Reader
from asiasana.signals.features import Origin
from asiasana.signals.observed import Observe
from asiasana.signals.pairs import concepts_of, documents_of
from asiasana.signals.pretrained.knowledge import LANGUAGES, known_concepts, shipped
from asiasana.signals.signal import Evidence, Learning, Revision, TrainingSet
from asiasana.signals.usage import Usage, usage_arrays
from asiasana.vocabulary import Vocabulary


class PretrainedUsage(Usage):
    """Its tables have the concepts once for each of the reader's languages."""

    origins, learning = (Origin.PRETRAINED,), Learning.NONE

    @classmethod
    def start(cls, reader: Reader, origin: Origin) -> Self | None:
        if (concepts := known_concepts(reader)) is None:
            return None
        own = list(map(LANGUAGES.index, reader.languages))
        counts = [table.astype(np.float32) @ concepts for table in shipped()["counts"][own]]
        return cls._of(reader.vocabulary, counts, shipped()["documents"][own])

    @classmethod
    def suits(cls, documents: int) -> bool:
        return documents < LARGE

    def observers(self) -> dict[str, Observe]:
        return {}

    def fitted(self, corpus: TrainingSet) -> Self:
        return self

    def revised(self, revision: Revision) -> Self:
        documents = self.arrays["documents"]
        counts = [
            own @ revision.concepts for own in np.hsplit(self.arrays["counts"], len(documents))
        ]
        return self._of(revision.reader.vocabulary, counts, documents)

    def _columns(self, evidence: Evidence, keys: np.ndarray) -> np.ndarray:
        languages = evidence.observed["languages"].astype(np.int64)[documents_of(keys)]
        return languages * len(self.vocabulary) + concepts_of(keys)

    @classmethod
    def _of(cls, vocabulary: Vocabulary, counts: list[np.ndarray], documents: np.ndarray) -> Self:
        tables = [
            usage_arrays(own, documents[at : at + 1], vocabulary) for at, own in enumerate(counts)
        ]
        arrays = {name: np.hstack([table[name] for table in tables]) for name in tables[0]}
        return cls(vocabulary, arrays, Origin.PRETRAINED)
