"""The cells of .xlsx, .xls and .ods files, as text."""

import io
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import islice
from typing import Any

from asiasana.plumbing import files
from asiasana.plumbing.delimited import Row
from asiasana.plumbing.files import AnyPath

ENDINGS = (".xlsx", ".xls", ".ods")
MAX_ROWS = 1_048_576

_KIND = "a workbook"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"

Sheets = Iterator[tuple[str, Iterable[Iterable[Any]]]]


def sheets(path: AnyPath) -> Iterator[tuple[str, Iterator[Row]]]:
    """Each sheet's name and rows. The content tells the format, for endings are often wrong."""
    data = files.read_bytes(path)
    is_old = data.startswith(_OLD_OFFICE)
    is_xlsx = not is_old and "mimetype" not in files.open_zip(data, path, _KIND).namelist()

    @contextmanager
    def parsing() -> Iterator[None]:
        try:
            yield
        except (GeneratorExit, KeyboardInterrupt, MemoryError, SystemExit):
            raise
        except BaseException as error:  # whatever a parser raises, or a panic of Rust
            locked = "password" in str(error) or "EncryptedPackage".encode("utf-16-le") in data
            raise files.not_a(_KIND, data, path, b"" if locked else data[:2]) from error

    def rows(values: Iterable[Iterable[Any]]) -> Iterator[Row]:
        with parsing():
            yield from enumerate(([_text(v) for v in row] for row in islice(values, MAX_ROWS)), 1)

    with parsing():
        for name, values in (_streamed if is_xlsx else _whole)(io.BytesIO(data)):
            yield name, rows(values)


def _streamed(file: io.BytesIO) -> Sheets:
    """Calamine reads xlsx too, but holds every cell up to the farthest one that is used."""
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
        book = load_workbook(file, read_only=True, data_only=True)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs state them wrongly
        yield sheet.title, sheet.iter_rows(values_only=True)


def _whole(file: io.BytesIO) -> Sheets:
    from python_calamine import CalamineWorkbook

    book = CalamineWorkbook.from_filelike(file)
    for name in book.sheet_names:
        yield (
            name,
            book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False),
        )


def _text(value: Any) -> str:
    if isinstance(value, datetime):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value).replace("_x000D_", "")
