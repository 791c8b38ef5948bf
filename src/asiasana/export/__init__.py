"""Documents and their subjects, written in the format that a file's ending names."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from asiasana.export.batches import batches
from asiasana.export.format import Result, Settings
from asiasana.export.output import Output

if TYPE_CHECKING:
    import rdflib

__all__ = ["Result", "to_graph", "write"]


def write(
    results: Iterable[Result],
    path: str | PathLike[str],
    *,
    base_uri: str | None = None,
    mentions: bool = False,
    language: str = "fi",
    model: Mapping[str, Any] | None = None,
) -> None:
    """Stream (document, suggestions) pairs to a file, which appears whole or not at all.

    `language` is that of the labels, and `model` the `info` of the indexer that suggested.
    """
    output = Output(Path(path), Settings(base_uri, mentions, language, model or {}))
    with output.draft() as draft:
        for batch in batches(results):
            draft.append(output.render(batch))


def to_graph(
    results: Iterable[Result],
    *,
    base_uri: str | None = None,
    mentions: bool = False,
    model: Mapping[str, Any] | None = None,
) -> "rdflib.Graph":
    """The statements that `write` would put in an RDF file."""
    from asiasana.export.graph import build_graph

    return build_graph(results, Settings(base_uri, mentions, model=model or {}))
