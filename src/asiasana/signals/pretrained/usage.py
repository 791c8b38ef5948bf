"""How Finna's records of each language name and use YSO's concepts."""

from typing import Self

import numpy as np

from asiasana.signals.associative.signal import LARGE
from asiasana.signals.batch import Reader
from asiasana.signals.features import Feature, Origin
from asiasana.signals.observed import Observe
from asiasana.signals.pairs import concepts_of, documents_of
from asiasana.signals.pretrained.knowledge import LANGUAGES, known_concepts, shipped
from asiasana.signals.signal import Evidence, Learning, Revision, Rows, TrainingSet
from asiasana.signals.usage import USAGE, Usage, usage_arrays
from asiasana.vocabulary import Vocabulary


class PretrainedUsage(Usage):
    """Its tables have the concepts once for each of the reader's languages."""

    origins, learning = (Origin.PRETRAINED,), Learning.NONE
    # Finna's lists stop at about 200 titles for a concept, and a smaller language's fill up later.
    declared = (
        *Usage.declared,
        Feature(
            "subjects_anywhere", USAGE, "records of any language that have it", ("subject_share",)
        ),
        Feature(
            "keyphraseness_anywhere",
            USAGE,
            "how often it is a subject when named, in any language",
            ("keyphraseness",),
        ),
    )

    @classmethod
    def start(cls, reader: Reader, origin: Origin) -> Self | None:
        if (concepts := known_concepts(reader)) is None:
            return None
        own = list(map(LANGUAGES.index, reader.languages))
        counts = [table.astype(np.float32) @ concepts for table in shipped()["counts"][own]]
        whole, _, hits, _, subjects = shipped()["counts"].astype(np.float32).transpose(1, 0, 2)
        anywhere = np.array([subjects.sum(axis=0), (hits / (whole + 3)).max(axis=0)]) @ concepts
        return cls._of(reader.vocabulary, counts, shipped()["documents"][own], anywhere)

    @classmethod
    def suits(cls, documents: int) -> bool:
        return documents < LARGE

    def observers(self) -> dict[str, Observe]:
        return {}

    def fitted(self, corpus: TrainingSet) -> Self:
        return self

    def describe(self, evidence: Evidence, keys: np.ndarray, earlier: Rows) -> Rows:
        subjects, keyphraseness = self.arrays["anywhere"][:, concepts_of(keys)]
        rows = {"subjects_anywhere": subjects, "keyphraseness_anywhere": keyphraseness}
        return super().describe(evidence, keys, earlier) | rows

    def revised(self, revision: Revision) -> Self:
        documents = self.arrays["documents"]
        counts = [
            own @ revision.concepts for own in np.hsplit(self.arrays["counts"], len(documents))
        ]
        return self._of(
            revision.reader.vocabulary,
            counts,
            documents,
            self.arrays["anywhere"] @ revision.concepts,
        )

    def _columns(self, evidence: Evidence, keys: np.ndarray) -> np.ndarray:
        languages = evidence.observed["languages"].astype(np.int64)[documents_of(keys)]
        return languages * len(self.vocabulary) + concepts_of(keys)

    @classmethod
    def _of(
        cls,
        vocabulary: Vocabulary,
        counts: list[np.ndarray],
        documents: np.ndarray,
        anywhere: np.ndarray,
    ) -> Self:
        tables = [
            usage_arrays(own, documents[at : at + 1], vocabulary) for at, own in enumerate(counts)
        ]
        arrays = {name: np.hstack([table[name] for table in tables]) for name in tables[0]}
        return cls(vocabulary, arrays | {"anywhere": anywhere}, Origin.PRETRAINED)
