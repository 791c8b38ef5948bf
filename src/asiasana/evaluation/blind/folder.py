"""A blind test's folder: the key, the raters' sheets, and the ratings given through the API."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from asiasana.errors import InputError
from asiasana.evaluation.blind.scale import Scale
from asiasana.plumbing.files import read_text, replacing

KEY, SHEETS, RATINGS = "key.json", "sheets", "ratings"
HUMAN = "human"
STATEMENTS = {
    "fi": "Tämä termi on hyvä asiasana mainitulle asiakirjalle.",
    "en": "This term is a good subject for the document.",
}
_FORMAT = "asiasana blind test 1"


class Item(NamedTuple):
    """A subject as a rater sees it, with the rating that `BlindTest.rate` stored."""

    number: int
    subject: str
    rating: int | None = None


class Page(NamedTuple):
    """A document and its subjects as a rater sees them."""

    number: int
    title: str
    text: str
    items: list[Item]


class RatedText(NamedTuple):
    number: int
    document_id: str
    title: str
    text: str


class KeyLine(NamedTuple):
    """A line of the key. `sources` has each source's score; a person's is None."""

    number: int
    document: int
    subject: str
    uri: str | None
    sources: dict[str, float | None]


@dataclass(frozen=True)
class BlindTest:
    """Show a rater only `sheet`, `scale` and `statement`: `entries` and `sources` are the key."""

    folder: Path
    language: str
    scale: Scale
    sources: Sequence[str]
    texts: dict[int, RatedText]
    entries: dict[int, KeyLine]
    orders: dict[str, list[int]]

    @classmethod
    def open(cls, folder: str | Path) -> "BlindTest":
        path = Path(folder, KEY)
        remedy = "Name the folder that 'asiasana blindtest create' wrote."
        if not path.is_file():
            raise InputError(f"there is no {KEY} here", path=folder, remedy=remedy)
        try:
            key = json.loads(read_text(path))
            if key["format"] != _FORMAT:
                raise ValueError(f"its format is {key['format']!r}")
            texts = {text["number"]: RatedText(**text) for text in key["documents"]}
            entries = {entry["number"]: KeyLine(**entry) for entry in key["items"]}
            scale, sources = Scale(key["scale"]), key["sources"]
            return cls(Path(folder), key["language"], scale, sources, texts, entries, key["raters"])
        except (KeyError, TypeError, ValueError, RecursionError) as error:
            problem = f"this is not the key of a blind test ({error})"
            raise InputError(problem, path=path, remedy=remedy) from error

    def save(self) -> None:
        key = {
            "format": _FORMAT,
            "language": self.language,
            "scale": self.scale.labels,
            "sources": self.sources,
            "items": [entry._asdict() for entry in self.entries.values()],
            "documents": [text._asdict() for text in self.texts.values()],
            "raters": self.orders,
        }
        with replacing(self.folder / KEY) as file:
            file.write(json.dumps(key, ensure_ascii=False, indent=1).encode())

    @property
    def raters(self) -> list[str]:
        return list(self.orders)

    @property
    def statement(self) -> str:
        """What the rater agrees or disagrees with."""
        return STATEMENTS[self.language]

    def sheet(self, rater: str) -> list[Page]:
        """The documents and subjects in this rater's order. Nothing in it tells the source."""
        ratings = self.ratings(rater)
        pages: dict[int, Page] = {}
        for number in self.orders[rater]:
            entry = self.entries[number]
            text = self.texts[entry.document]
            page = pages.setdefault(text.number, Page(text.number, text.title, text.text, []))
            page.items.append(Item(number, entry.subject, ratings.get(number)))
        return list(pages.values())

    def ratings(self, rater: str) -> dict[int, int]:
        """What `rate` has stored, by item number."""
        path = self.ratings_file(rater)
        if not path.exists():
            return {}
        try:
            return {int(item): rating for item, rating in json.loads(read_text(path)).items()}
        except (AttributeError, ValueError) as error:
            problem = f"these ratings are damaged ({error})"
            raise InputError(problem, path=path, remedy="Restore the file.") from error

    def rate(self, rater: str, item: int, rating: int | None) -> None:
        """Store a rating at once; None withdraws it. Safe from several threads and processes."""
        path = self.ratings_file(rater)
        if item not in self.entries:
            raise InputError(f"there is no item {item}", remedy=f"Use 1 to {len(self.entries)}.")
        if rating is not None and rating not in range(1, len(self.scale) + 1):
            raise InputError(f"{rating} is not a rating", remedy=f"Use 1 to {len(self.scale)}.")
        path.parent.mkdir(exist_ok=True)
        with FileLock(path.parent / ".lock"):
            ratings = self.ratings(rater) | {item: rating}
            with replacing(path) as file:
                file.write(json.dumps({n: int(r) for n, r in ratings.items() if r}).encode())

    def ratings_file(self, rater: str) -> Path:
        if rater not in self.orders:
            raise InputError(f"there is no rater '{rater}'", remedy="Check the name.")
        # By number, so that no name, however it came into the key, can lead out of the folder.
        return self.folder / RATINGS / f"rater-{self.raters.index(rater) + 1}.json"
