"""The choices that a user makes for training."""

from dataclasses import dataclass

from asiasana.errors import InputError
from asiasana.signals.ontology import HIERARCHY

_MAUI = (
    *("tf", "idf", "tfidf", "first", "last", "spread", "length", "keyphraseness", "degree"),
    *HIERARCHY,
    *("verbatim", "inflected", "in_compound", "scattered", "listed", "among_labels", "early"),
    *("match", "count", "strength", "strength_ratio", "first_word", "title", "letters"),
    *("preferred", "nested", "senses", "qualifier", "name", "capitalised", "coverage"),
    *("verb", "adjective", "plural", "genitive", "phrase_start", "phrase_end"),
    *("loose_keyphraseness", "subject_share", "support", "promise", "promise_rank"),
)
# The features that each method's ranker sees; `auto` sees all.
METHODS: dict[str, tuple[str, ...] | None] = {
    "auto": None,
    "maui": _MAUI,
    "kea++": ("tfidf", "first", "length", "degree"),
}


@dataclass(frozen=True)
class TrainingSettings:
    """`without` names signals, features or "prior" to do without; `pruning` is for `maui`."""

    method: str = "auto"
    pruning: bool = True
    hierarchy: bool = True
    without: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    seed: int = 0

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InputError(
                f"there is no method '{self.method}'", remedy=f"Use one of {', '.join(METHODS)}."
            )

    def uses(self, feature: str) -> bool:
        wanted = METHODS[self.method]
        unwanted = (*self.without, *(() if self.hierarchy else HIERARCHY))
        return (wanted is None or feature in wanted) and feature not in unwanted
