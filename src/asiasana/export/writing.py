"""Documents and their subjects, written in the format that a file's ending names."""

from collections.abc import Iterable
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from asiasana.export.format import Result
from asiasana.export.output import Output
from asiasana.export.settings import ExportSettings

if TYPE_CHECKING:
    import rdflib

_BATCH = 32


def write(results: Iterable[Result], path: str | PathLike[str], **settings: Any) -> None:
    """Stream (document, suggestions) pairs to a file, which appears whole or not at all.

    `settings` are the fields of `ExportSettings`, such as `indexer`, `base_uri` and `mentions`.
    """
    output = Output(Path(path), ExportSettings(**settings))
    remaining = iter(results)
    with output.draft() as draft:
        while batch := list(islice(remaining, _BATCH)):
            draft.append(output.render(batch))


def to_graph(results: Iterable[Result], **settings: Any) -> "rdflib.Graph":
    """The statements that `write` would put in an RDF file."""
    from asiasana.export.graph import build_graph

    return build_graph(results, ExportSettings(**settings))
