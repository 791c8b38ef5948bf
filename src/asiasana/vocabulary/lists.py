"""Vocabularies with no header: Annif's TSV, and a plain list of terms."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from asiasana.errors import InputError
from asiasana.plumbing import files, tables
from asiasana.vocabulary.columns import columns_of, term_columns

URI = re.compile(r"<([^\s<>]+)>|([A-Za-z][\w+.-]*:[^\s<>]+)")
FORM = (
    "Write one term on each line, name the columns in the first row (Asiasana, Synonyymit, "
    "Laajempi termi; or uri, label_fi, label_sv, …), or write each line as <URI> TAB label."
)
_BULLET = re.compile(r"^(?:[-*•–]|\d+[.)])\s+")
_NO_TERM = re.compile(r"\t|^[<@{]|://")
_LONGEST_TERM = 12  # words

Rows = Iterator[tuple[int, dict[str, str]]]


def annif_rows(path: Path) -> Rows:
    """No rows if the file is not of this kind."""
    begun = False
    for number, line in enumerate(files.read_lines(path), 1):
        uri, label, notation, *rest = map(_unquoted, [*line.split("\t"), "", ""])
        if not (uri or label) or uri.startswith("#"):
            continue
        if not begun and not URI.fullmatch(uri):
            if uri.startswith(("<", "http")) or (label and number > tables.HEADER_WITHIN):
                return
            continue  # a title
        if not label or any(rest):
            if not begun:
                return
            problem = "this line has over three cells" if label else "this line has no label"
            raise InputError(problem, path=path, line=number, remedy=FORM)
        begun = True
        yield number, {"uri": uri, "label": label, "notation": notation}


def listed_rows(path: Path) -> Rows:
    """A row for each line; none if the lines are prose or have several cells."""
    lines = [_BULLET.sub("", line.strip().rstrip(",;\t ")) for line in files.read_lines(path)]
    rows = [(n, line) for n, line in enumerate(lines, 1) if re.match(r"(?!#).*\w", line)]
    # A title is a first line that stands apart from a list that is otherwise unbroken.
    blanks = [after[0] - before[0] > 1 for before, after in pairwise(rows)]
    if rows and (rows[0][1].endswith(":") or (blanks[:2] == [True, False] and sum(blanks) == 1)):
        del rows[0]
    if rows and term_columns(columns_of([tables.column_name(_unquoted(rows[0][1]))])):
        del rows[0]
    separators = ",;" if files.ending(path) == ".csv" else ";"
    parted = sum(any(map(line.count, separators)) and line == _unquoted(line) for _, line in rows)
    prose = sum(len(line.split()) > _LONGEST_TERM or line.endswith(".") for _, line in rows)
    if max(parted, prose) <= len(rows) / 2 and not any(_NO_TERM.search(line) for _, line in rows):
        yield from ((number, {"label": _unquoted(line)}) for number, line in rows)


def _unquoted(cell: str) -> str:
    """The format has no quoting, but a spreadsheet adds it when it saves."""
    cell = cell.strip()
    return cell[1:-1].replace('""', '"') if re.fullmatch(r'"([^"]|"")*"', cell) else cell
