"""What an output format is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from asiasana.corpus.document import Document
from asiasana.corpus.suggestion import Suggestion

Result = tuple[Document, list[Suggestion]]


@dataclass(frozen=True)
class ExportSettings:
    """What formats may need to know; each reads its own."""

    language: str = "fi"  # of the labels
    model: Mapping[str, Any] = field(default_factory=dict)  # the indexer's `info`
    mentions: bool = False
    base_uri: str | None = None  # RDF
    text: bool = False  # RDF: the documents' whole text too
    marc_883: bool = False
    marc_source: str | None = None  # subfield 2
    places: frozenset[str] = frozenset()  # MARC: concepts for field 651


class Format:
    """A file made of a header, the rendering of each batch in turn, and a footer.

    `render` runs in worker processes, so a format pickles and remembers nothing between
    batches. That is also what lets a killed run go on from any batch.
    """

    gzips: ClassVar[bool] = True
    needs_subjects: ClassVar[bool] = True  # the document's own, and its MARC record
    links_subjects: ClassVar[bool] = False  # wants those given as labels as concepts
    names_language: ClassVar[bool] = False  # so every label must be in `settings.language`

    def __init__(self, settings: ExportSettings) -> None:
        self.settings = settings

    def header(self) -> bytes:
        return b""

    def render(self, results: Sequence[Result]) -> bytes:
        raise NotImplementedError

    def footer(self) -> bytes:
        return b""

    def publish(self, draft: Path, path: Path) -> None:
        """Make the finished draft the output, whole or not at all.

        A format that cannot be appended to renders rows in a form of its own, converts them
        here, and sets `gzips` to False.
        """
        draft.replace(path)
