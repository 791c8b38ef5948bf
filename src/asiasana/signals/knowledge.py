"""What was learned from the subjects of one corpus."""

from typing import NamedTuple

from scipy.sparse import csr_matrix

from asiasana.plumbing.storage import Arrays, nest, unnest
from asiasana.signals.associative import Associations
from asiasana.signals.usage import Usage
from asiasana.vocabulary import Vocabulary


class Knowledge(NamedTuple):
    usage: Usage
    associations: Associations | None

    @classmethod
    def stored(cls, arrays: Arrays) -> "Knowledge":
        learned = unnest("associations", arrays)
        return cls(
            Usage(unnest("usage", arrays)), Associations.stored(learned) if learned else None
        )

    @property
    def arrays(self) -> Arrays:
        learned = self.associations.arrays if self.associations else {}
        return nest("usage", self.usage.arrays) | nest("associations", learned)

    def revised(
        self, concepts: csr_matrix, vocabulary: Vocabulary, labels: tuple[csr_matrix, csr_matrix]
    ) -> "Knowledge":
        learned = self.associations.revised(concepts, *labels) if self.associations else None
        return Knowledge(self.usage.revised(concepts, vocabulary), learned)
