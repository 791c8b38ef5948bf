"""How like a concept's labels the text is: partial matches, derivations and misspellings."""

from asiasana.plumbing.storage import Arrays
from asiasana.signals.associative.signal import (
    LARGE,
    Renumbering,
    VectorSet,
    WeightTable,
    label_weights,
)
from asiasana.signals.features import Group
from asiasana.signals.signal import Learning
from asiasana.signals.sparse import to_arrays


class LabelLikeness(WeightTable):
    kind, learning, proposals = "labels", Learning.NONE, 8
    group = Group(
        kind,
        "the text's words resemble its labels",
        "the text's words are more like other concepts' labels",
        title="likeness to its labels",
    )

    @classmethod
    def suits(cls, documents: int) -> bool:
        return not 0 < documents < LARGE  # the linear signal has the labels too

    @classmethod
    def learn(cls, corpus: VectorSet) -> Arrays:
        return to_arrays(label_weights(corpus.labels, corpus.label_concepts))

    def renumbered(self, revision: Renumbering) -> Arrays:
        return to_arrays(revision.labels)
