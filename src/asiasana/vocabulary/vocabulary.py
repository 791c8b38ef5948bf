"""The vocabulary as users meet it: compiled arrays, and the way to get them."""

from collections.abc import Iterable
from os import PathLike
from typing import TypeAlias

from asiasana.vocabulary.compiled import CompiledVocabulary

Source: TypeAlias = "str | PathLike[str] | Vocabulary"


class Vocabulary(CompiledVocabulary):
    """Concepts, numbered from 0 in the order of their URIs, with their labels and links."""

    @classmethod
    def load(cls, *sources: "Source | Iterable[Source]", refresh: bool = False) -> "Vocabulary":
        """Join files, URLs, "yso" and "finto:ID" into one; `refresh` downloads them anew."""
        from asiasana.vocabulary.loading import load_arrays  # a saved model needs none of it

        flat: list[Source] = []
        for source in sources:
            flat += [source] if isinstance(source, str | PathLike | Vocabulary) else source
        if len(flat) == 1 and isinstance(flat[0], Vocabulary):
            return flat[0]
        return cls(load_arrays(flat, refresh))
