"""Each document's suggestions in an evaluation, as a file to read or to compare with others."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from asiasana.errors import InputError
from asiasana.evaluation.metrics import DEPTHS
from asiasana.evaluation.results import Evaluation, Row
from asiasana.plumbing.files import AnyPath, refuse_overwrite, replacing
from asiasana.plumbing.tables import write_table

_ENDINGS = (".jsonl", ".csv", ".tsv", ".xlsx")
_FIELDS = ("uri", "label", "score", "passes_cut", "right")


def check_listing(path: AnyPath, inputs: Iterable[Any] = ()) -> None:
    """Refuse a file that could not or must not be written, before the work is done."""
    if Path(path).suffix.lower() not in _ENDINGS:
        remedy = f"End its name in {', '.join(_ENDINGS)}."
        raise InputError("suggestions cannot be listed in this format", path=path, remedy=remedy)
    refuse_overwrite(path, inputs)


def write_listing(result: Evaluation, path: AnyPath) -> None:
    """The ten best of each document, or all that pass the cut; of repeats, those of the first."""
    check_listing(path)
    if Path(path).suffix.lower() == ".jsonl":
        with replacing(Path(path)) as file:
            for line in _lines(result):
                file.write(json.dumps(line, ensure_ascii=False).encode(errors="replace") + b"\n")
        return
    rows = (
        [line["document_id"], line["fold"], rank, *suggestion.values()]
        for line in _lines(result)
        for rank, suggestion in enumerate(line["results"], 1)
    )
    write_table(path, ["document_id", "fold", "rank", *_FIELDS], rows)


def _lines(result: Evaluation) -> Iterator[Row]:
    rankings, terms = result.rankings, result.terms
    starts = np.cumsum(rankings.lengths) - rankings.lengths
    counts = np.minimum(rankings.kept.clip(min=max(DEPTHS)), rankings.lengths)
    for row, name in enumerate(result.documents):
        own = slice(starts[row], starts[row] + counts[row])
        columns = rankings.terms, rankings.scores, rankings.given, rankings.hits
        results = [
            dict(zip(_FIELDS, (terms.uri(term), terms.label(term), *others), strict=True))
            for term, *others in zip(*(column[own].tolist() for column in columns), strict=True)
        ]
        fold = None if result.folds is None else int(result.folds[row]) + 1
        yield {"document_id": name, "fold": fold, "results": results}
