"""A text, a tab and its subjects on each line, with no quoting; or else a table with a header."""

import logging
import re
from collections.abc import Iterator
from itertools import chain, islice

from asiasana.corpus.document import Document
from asiasana.corpus.fields import parse_subjects, role_of
from asiasana.corpus.readers import table
from asiasana.corpus.readers.source import Source
from asiasana.plumbing import files, tables
from asiasana.plumbing.delimited import split_rows

_URI_AT_END = re.compile(r"<https?://[^\s<>]+>[\s\",;]*$|[;,]\"?https?://")
_REMEDY = "Write 'text TAB <uri> <uri>' on every line, or name the columns in a header."

log = logging.getLogger(__name__)


def read(source: Source, lines: Iterator[str] | None = None) -> Iterator[Document]:
    lines = lines or files.read_lines(source.path, source.encoding)
    top = list(islice(lines, tables.HEADER_WITHIN))
    skip, names = _header(top)
    has_uris = any("://" in line.partition("\t")[2] for line in top)
    if source.columns or (names and not _is_two_plain_columns(names, top[skip - 1], has_uris)):
        yield from table.read(source, chain(top, lines))
        return
    if not skip:
        _doubt_first_line(top, source)
    # Lines without a tab are texts without subjects, but above the rest they may be a heading.
    first_tabbed = next((n for n, line in enumerate(top, 1) if "\t" in line.strip()), 0)
    header = [cell.strip() for cell in top[skip - 1].split("\t")] if skip else []
    below = chain(top[skip:], lines)
    for number, cells in split_rows(below, "\t", width=2, first_line=skip + 1, header=False):
        text, tabs = cells[0].strip(), len(cells) - 1
        cell = (cells[1] if tabs == 1 else "\t".join(cells[1:])).strip()
        if not (text or cell) or (header and header == [text, cell]):
            continue
        subjects = parse_subjects(cell)
        if not tabs and (number < first_tabbed or _URI_AT_END.search(text[-500:])):
            problem = "this line has no tab between the text and its subjects"
        elif number < first_tabbed and top[number].isspace():
            problem = "this line looks like a heading, not like a text and its subjects"
        elif tabs > 1 and "\t" in cell and not all(subject.uri for subject in subjects):
            problem = "this line has more than two columns"
        elif text.startswith(("<http", "http")) and " " not in text and "://" not in cell:
            problem = "this line begins with a URI, as in a vocabulary or a subject file"
        else:
            yield Document(text, "", subjects)
            continue
        source.on_error(source.error(problem, _REMEDY, number))


def is_table(lines: Iterator[str], source: Source, from_spreadsheet: bool) -> bool:
    """Whether text whose ending does not say so is a table, and not prose with tabs in it."""
    top = list(islice(lines, tables.HEADER_WITHIN))
    skip, names = _header(top)
    rows = [cells for _, cells in split_rows(iter(top[skip:]), "\t") if "".join(cells).strip()]
    if len(top) == tables.HEADER_WITHIN:
        rows = rows[:-1]  # it may be cut
    if not rows or sum(len(cells) > 1 for cells in rows) < 0.8 * len(rows):
        return False
    if source.columns or (len(names) > 1 and "\t" in top[skip - 1]):
        return True
    if all(len(cells) == 2 and cells[0].strip() and "<http" in cells[1] for cells in rows):
        return True
    # A spreadsheet gives every row the same number of tabs.
    is_even = len({len(cells) for cells in rows}) == 1 and any(cells[0].strip() for cells in rows)
    return from_spreadsheet and is_even and len(rows) > 1


def _doubt_first_line(top: list[str], source: Source) -> None:
    """A title that a spreadsheet saved cannot be told from a text that has no subjects yet."""
    rows = [(n, line.partition("\t")) for n, line in enumerate(top, 1) if not line.isspace()]
    if len(rows) < 3:
        return
    (number, (text, tab, cell)), rest = rows[0], [parts[2] for _, parts in rows[1:]]
    if cell.strip():
        is_odd = "://" not in cell and all("://" in other for other in rest)
    else:  # without a tab, or above an empty row, it is reported as a fault
        is_odd = bool(tab) and rows[1][0] == number + 1 and all(map(str.strip, rest))
    if is_odd:
        log.warning(
            "%s, line %d: %r was read as a text, but is unlike the lines under it. "
            "If it is a title or a header, write 'text TAB subjects' under it or in its place.",
            source.path,
            number,
            text[:80],
        )


def _header(top: list[str]) -> tuple[int, list[str]]:
    """The header's line number and column names, if the file has one."""
    separator = "\t" if any("\t" in line for line in top) else "[;,|]"
    found: tuple[int, list[str]] = 0, []
    above = 0  # cells in the line before
    for number, line in enumerate(top, 1):
        if "://" in line.partition("\t")[2]:
            break
        cells = [cell.strip('" \n') for cell in re.split(separator, line)]
        names = [tables.column_name(cell) for cell in cells]
        known = sum(role_of(name) is not None for name in names)
        filled = list(filter(None, cells))
        # Under a row as wide as itself, "Kuvaus TAB asiasanoitus" is one more title and subject.
        is_all_names = number == 1 and known == len(filled) > 1  # though none is for text
        tops_subjects = number == 1 and len(filled) == 2 and role_of(names[-1]) == "subjects"
        is_named = is_all_names or tops_subjects or table.has_text_column(names)
        if is_named and above < len(filled):
            if known > 1 or len(filled) > 2:
                return number, names
            if number == 1 and not _is_title_and_subject(filled):
                found = number, names  # unless it proves to be a title above the header
        above = len(filled)
    return found


def _is_title_and_subject(cells: list[str]) -> bool:
    """A header's names are written alike, and "Teksti TAB musiikki" are not."""
    return len(cells) == 2 and cells[0][0].isupper() and cells[1][0].islower()


def _is_two_plain_columns(names: list[str], header: str, has_uris: bool) -> bool:
    if len(names) != 2 or "\t" not in header or '"' in header:
        return False
    roles = [role_of(name) for name in names]
    return roles == ["text", "subjects"] or (has_uris and roles[1] is None)
