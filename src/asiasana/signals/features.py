"""What a feature is, and the table of candidates with their features."""

from collections.abc import Iterable, Mapping, Sequence
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from asiasana.signals.pairs import bounds, concepts_of, expand, find, keys_of


class Origin(Enum):
    """Where a signal's knowledge comes from: the prefix of its names, and its wording."""

    OWN = "", "{}"
    TITLE = "title_", "{} (the title alone)"  # the user's corpus, shown a text's title alone
    BACKGROUND = "background_", "{} (background corpus)"
    PRETRAINED = "pretrained_", "{} (pretrained knowledge)"

    def __init__(self, prefix: str, wording: str) -> None:
        self.prefix, self.wording = prefix, wording


class Group(NamedTuple):
    """A kind of evidence, as an explanation words it. explain/wording.toml translates."""

    name: str
    helps: str
    hinders: str
    absent: str = ""  # if the text has none of it
    title: str = ""  # of the list of words that point to a concept
    origin: Origin = Origin.OWN


class Feature(NamedTuple):
    name: str
    group: Group
    wording: str
    made_from: tuple[str, ...] = ()  # features and signals; an ablation of one removes this too
    screens: bool = False  # whether the screen, which sees every candidate, uses it
    origin: Origin = Origin.OWN


def affected(features: Iterable[Feature], names: Iterable[str]) -> set[str]:
    """The names, and all features that are made from them at any remove."""
    features, gone = list(features), set(names)
    while more := {f.name for f in features if gone.intersection(f.made_from)} - gone:
        gone |= more
    return gone


class Features(NamedTuple):
    """A row of `values` for each name, a column for each of the sorted (document, concept) keys."""

    keys: np.ndarray
    names: tuple[str, ...]
    values: np.ndarray

    @classmethod
    def of(cls, keys: np.ndarray, rows: Mapping[str, np.ndarray]) -> "Features":
        values = np.array(list(rows.values()), np.float32).reshape(len(rows), len(keys))
        return cls(keys, tuple(rows), values)

    @classmethod
    def joined(cls, parts: Sequence["Features"]) -> "Features":
        """The features of several signals on the same candidates."""
        names = tuple(name for part in parts for name in part.names)
        return cls(parts[0].keys, names, np.concatenate([part.values for part in parts]))

    @classmethod
    def chained(cls, parts: Sequence["Features"], sizes: Iterable[int]) -> "Features":
        """The candidates of several batches, of so many documents each, as one batch."""
        starts = np.cumsum([0, *sizes])
        keys = [keys_of(start, 0) + part.keys for part, start in zip(parts, starts, strict=False)]
        values = np.concatenate([part.values for part in parts], axis=1)
        return cls(np.concatenate(keys), parts[0].names, values)

    def row(self, name: str) -> np.ndarray:
        return self.values[self.names.index(name)]

    def only(self, names: Sequence[str]) -> "Features":
        return Features(self.keys, tuple(names), self.values[_positions(self.names, tuple(names))])

    def rows(self) -> dict[str, np.ndarray]:
        return dict(zip(self.names, self.values, strict=True))

    def take(self, columns: np.ndarray) -> "Features":
        return Features(self.keys[columns], self.names, self.values.take(columns, axis=1))

    def at(self, keys: np.ndarray) -> "Features":
        """The features of these candidates; zeros for those that were not found."""
        which, places = find(self.keys, keys)
        values = np.zeros((len(self.names), len(keys)), np.float32)
        values[:, which] = self.values.take(places, axis=1)
        return Features(keys, self.names, values)

    def of_documents(self, documents: np.ndarray) -> "Features":
        """These documents' candidates, with the documents numbered anew from 0."""
        owners, columns = expand(bounds(self.keys, documents.max(initial=0) + 1), documents)
        part = self.take(columns)
        return part._replace(keys=keys_of(owners, concepts_of(part.keys)))


@lru_cache(maxsize=64)
def _positions(names: tuple[str, ...], wanted: tuple[str, ...]) -> np.ndarray:
    return np.array(list(map(names.index, wanted)), np.intp)
