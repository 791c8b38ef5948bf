"""CSV, TSV and xlsx: read as people save them, written for Finnish Excel."""

import csv
import io
import logging
import re
import warnings
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain, islice
from typing import Any, BinaryIO

from asiasana.errors import AsiasanaError, InputError, LimitError
from asiasana.plumbing import files
from asiasana.plumbing.files import NOT_IN_XML, AnyPath

ENDINGS = (".csv", ".tsv", ".xlsx")
HEADER_WITHIN = 50  # rows
MAX_XLSX_ROWS = 1_048_576
MAX_XLSX_CELL = 32_767

Row = tuple[int, list[str]]
IsHeader = Callable[[list[str]], bool]

_FORMULA = re.compile(r"\s*[=+\-@]")
_GUARD = re.compile(rf"^'(?={_FORMULA.pattern})")


class NoHeaderError(InputError):
    """No row near the top names the columns that are needed."""


def read_table(
    path: AnyPath,
    is_header: IsHeader,
    *,
    remedy: str = "Name the columns in the first row.",
    on_error: Callable[[AsiasanaError], None] | None = None,
    lines: Iterator[str] | None = None,
    ending: str | None = None,
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row under the header: its line, and its trimmed cells by case-folded column name.

    `is_header` is asked about the case-folded cells of the first rows. Every row has every
    column, and the cells of columns with the same name are joined by line feeds. `lines`
    stands in for a text file that is already open, and `ending` for the path's own.
    """
    if (ending or files.ending(path)) == ".xlsx":
        rows = _xlsx_rows(path, is_header, remedy)
    else:
        rows = _csv_rows(lines or files.read_lines(path), path, is_header, remedy)
    header = next(rows)[1]
    names = [name or f"column {n}" for n, name in enumerate(_names(header), 1)]
    for line, cells in rows:
        cells = [cell.strip() for cell in cells]
        if not any(cells) or cells == header:
            continue
        if any(cells[len(names) :]):
            error = InputError(
                f"this row has {len(cells)} cells and the header has {len(names)}",
                path=path,
                line=line,
                remedy="Name every column, and put a cell that holds the separator in quotes.",
            )
            if on_error is None:
                raise error
            on_error(error)
            continue
        row = dict.fromkeys(names, "")
        for name, cell in zip(names, cells, strict=False):
            if cell:
                cell = _GUARD.sub("", cell) if cell[0] == "'" else cell
                row[name] = f"{row[name]}\n{cell}" if row[name] else cell
        yield line, row


def write_table(path: AnyPath, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write .xlsx, .tsv, or else CSV. Numbers stay numbers, and no text becomes a formula."""
    with files.replacing(path) as file:
        if files.ending(path) == ".xlsx":
            write_xlsx(file, chain([header], rows))
        else:
            file.write(BOM_UTF8)
            separator = "\t" if files.ending(path) == ".tsv" else ";"
            file.writelines(csv_lines([row], separator) for row in chain([header], rows))


def csv_lines(rows: Iterable[Sequence[Any]], separator: str = ";") -> bytes:
    """Finnish Excel wants semicolons and decimal commas, and a byte order mark before them."""
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(map(_csv_cell, row) for row in rows)
    return text.getvalue().encode(errors="replace")


def column_name(name: str) -> str:
    return " ".join(name.replace("\ufeff", "").casefold().split())


def _names(cells: list[str]) -> list[str]:
    return [column_name(cell) for cell in cells]


def _find_header(rows: Sequence[Row], is_header: IsHeader) -> int | None:
    return next((n for n, (_, row) in enumerate(rows) if any(row) and is_header(_names(row))), None)


def _no_header(path: AnyPath, lines: Iterable[str], remedy: str) -> NoHeaderError:
    first = next((line.strip()[:200] for line in lines if line.strip()), None)
    found = f"the table begins {first!r}" if first else "the table is empty"
    return NoHeaderError(f"no row names the expected columns; {found}", path=path, remedy=remedy)


def _csv_rows(
    lines: Iterator[str], path: AnyPath, is_header: IsHeader, remedy: str
) -> Iterator[Row]:
    """The rows from the header on, split by the separator under which a header shows best."""
    csv.field_size_limit(files.MAX_LINE)
    top = list(islice(lines, HEADER_WITHIN))
    choices = []
    for separator in ",;\t|":
        rows = list(_split(top, separator, 1, path, strict=False))
        if (at := _find_header(rows, is_header)) is not None:
            line, header = rows[at]
            overlong = sum(len(cells) > len(header) for _, cells in rows[at:])
            choices.append((line, -len(header), overlong, separator))
    if not choices:
        raise _no_header(path, top, remedy)
    line, _, _, separator = min(choices, key=lambda choice: choice[:3])
    return _split(chain(top[line - 1 :], lines), separator, line, path, strict=True)


def _split(
    lines: Iterable[str], separator: str, first: int, path: AnyPath, *, strict: bool
) -> Iterator[Row]:
    tabs = separator == "\t"
    reader = csv.reader(lines, delimiter=separator, strict=strict, skipinitialspace=not tabs)
    line = first
    try:
        for cells in reader:
            yield line, cells
            line = first + reader.line_num
    except csv.Error as error:
        raise InputError(
            f"the quotation marks of this row do not pair up ({error})",
            path=path,
            line=line,
            remedy='Check that the file is whole. Inside quotes, write " as "".',
        ) from error


def _xlsx_rows(path: AnyPath, is_header: IsHeader, remedy: str) -> Iterator[Row]:
    """The rows from the header on, of the first sheet that has one."""
    from openpyxl import load_workbook

    data = files.read_bytes(path)
    files.open_zip(data, path, "an xlsx workbook")
    seen, found = [], None
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs state them wrongly
            values = islice(sheet.iter_rows(values_only=True), MAX_XLSX_ROWS)
            rows = enumerate(([_xlsx_text(value) for value in row] for row in values), 1)
            top = list(islice(rows, HEADER_WITHIN))
            seen += [", ".join(filter(None, cells)) for _, cells in top]
            if (at := _find_header(top, is_header)) is None:
                continue
            if found is None:
                found = sheet.title
                yield from chain(top[at:], rows)
            else:
                logging.getLogger(__name__).warning(
                    "%s: only the sheet '%s' was read, not '%s'.", path, found, sheet.title
                )
    except Exception as error:  # the library passes on whatever its parsers raise
        raise files.not_a("an xlsx workbook", data, path, b"PK") from error
    if found is None:
        raise _no_header(path, seen, remedy)


def _xlsx_text(value: Any) -> str:
    if isinstance(value, datetime):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value).replace("_x000D_", "")


def _csv_cell(value: Any) -> Any:
    if isinstance(value, float):
        return str(value).replace(".", ",")
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def write_xlsx(file: BinaryIO, rows: Iterable[Sequence[Any]], *, go_on: bool = False) -> int:
    """How many sheets it took. With `go_on`, a full one is followed by one with the same header."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        value = NOT_IN_XML.sub(" ", value)
        if len(value) > MAX_XLSX_CELL:
            value = value[: MAX_XLSX_CELL - 1] + "…"
        if not value.startswith(("=", "#")):
            return value
        text = WriteOnlyCell(sheet, value)
        text.data_type, text.quotePrefix = "s", True
        return text

    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.freeze_panes = "A2"
    try:
        for count, row in enumerate(rows):
            if not count:
                header = row
            elif count > 1 and (count - 1) % (MAX_XLSX_ROWS - 1) == 0:
                if not go_on:
                    problem = f"an xlsx sheet holds up to {MAX_XLSX_ROWS:,} rows"
                    raise LimitError(problem, remedy="Write .csv instead.")
                sheet = book.create_sheet()
                sheet.freeze_panes = "A2"
                sheet.append([cell(value) for value in header])
            sheet.append([cell(value) for value in row])
    except BaseException:
        sheet.close()
        raise
    book.save(file)
    return len(book.worksheets)
