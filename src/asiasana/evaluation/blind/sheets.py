"""The raters' spreadsheets: writing them, and reading them back."""

import logging
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from asiasana.errors import InputError
from asiasana.evaluation.blind.folder import SHEETS, BlindTest
from asiasana.plumbing import files, tables

log = logging.getLogger(__name__)

FORMATS = ("xlsx", "csv")
# Each column's Finnish and English name, and its width.
_COLUMNS = {
    "item": ("Nro", "No.", 6),
    "document": ("Asiakirja", "Document", 11),
    "title": ("Otsikko", "Title", 52),
    "subject": ("Asiasana", "Subject", 34),
    "rating": ("Arvio", "Rating", 28),
    "comment": ("Huomautus", "Comment", 24),
    "rater": ("Arvioija", "Rater", 12),
}
_GUIDES = {
    "fi": "Arvioi jokaisen asiasanan kohdalla väittämä: ”{}” Jätä arvio tyhjäksi, jos et osaa "
    "sanoa. Asiakirjojen tekstit ovat tiedostossa documents.html.",
    "en": "For each subject, rate the statement: “{}” Leave the rating blank if you cannot "
    "tell. The documents' texts are in documents.html.",
}

Ratings = dict[str, dict[int, int]]


def write_sheets(test: BlindTest, form: str) -> None:
    from asiasana.plumbing.pages import render

    folder = test.folder / SHEETS
    header = [en if test.language == "en" else fi for fi, en, _ in _COLUMNS.values()]
    guide = _GUIDES[test.language].format(test.statement)
    for rater in test.raters:
        rows = [
            [item.number, page.number, page.title, item.subject, None, None, rater]
            for page in test.sheet(rater)
            for item in page.items
        ]
        path = folder / f"{rater}.{form}"
        tables.write_table(path, header, rows)
        if form == "xlsx":
            _dress(path, guide, test.scale.choices)
    page = render(__package__, "documents.html", test=test, guide=guide, document=header[1])
    with files.replacing(folder / "documents.html") as file:
        file.write(page.encode())


def collect_ratings(test: BlindTest, sheets: Sequence[str | Path]) -> Ratings:
    """Each rater's ratings by item: those stored with the test, and those in the sheets."""
    found = {rater: test.ratings(rater) for rater in test.raters}
    origins = {(r, item): test.ratings_file(r) for r, own in found.items() for item in own}
    names = {rater.casefold(): rater for rater in test.raters}
    for path in _files(list(map(Path, sheets)) or list(test.folder.glob(SHEETS))):
        rated = 0
        for line, name, item, rating in _read_sheet(test, path):
            rater, rated = names.setdefault(name.casefold(), name), rated + 1
            earlier = found.setdefault(rater, {}).setdefault(item, rating)
            if earlier != rating:
                raise InputError(
                    f"{rater} gives item {item} the rating {rating} here, "
                    f"and {earlier} in {origins[rater, item]}",
                    path=path,
                    line=line,
                    remedy="Keep one. If two people filled in copies of one sheet, "
                    "write each one's name in the rater column.",
                )
            origins[rater, item] = path
        if sheets and not rated:
            log.warning("%s has no ratings.", path)
    return {rater: own for rater, own in found.items() if own}


def _files(paths: list[Path]) -> Iterator[Path]:
    for path in paths:
        if not path.is_dir():
            yield path
            continue
        for file in sorted(path.iterdir()):
            if file.name.startswith((".", "~$")):
                continue
            if files.ending(file) in tables.ENDINGS:
                yield file
            elif files.ending(file) != ".html":
                log.warning("%s was not read. If it is a sheet, save it as .xlsx or .csv.", file)


def _read_sheet(test: BlindTest, path: Path) -> Iterator[tuple[int, str, int, int]]:
    """The line, rater, item and rating of each row that has a rating."""
    roles = {_letters(name): role for role, names in _COLUMNS.items() for name in names[:2]}

    def is_header(cells: list[str]) -> bool:
        return {"item", "rating"} <= {roles.get(_letters(cell)) for cell in cells}

    remedy = "Keep the columns Nro and Arvio (No. and Rating) as they were made."
    rows = [
        (line, {roles.get(_letters(name)): cell for name, cell in cells.items()})
        for line, cells in tables.read_table(path, is_header, remedy=remedy)
    ]

    owner = next((row["rater"] for _, row in rows if row.get("rater")), path.stem)
    for line, row in rows:
        try:
            if (answer := _answer(test, row)) is not None:
                yield line, row.get("rater") or owner, *answer
        except InputError as error:
            error.path, error.line = path, line
            raise


def _answer(test: BlindTest, row: dict[Any, str]) -> tuple[int, int] | None:
    if not row["item"] and not row.get("subject"):
        return None  # a note or a sum below the table
    try:
        rating = test.scale.parse(row["rating"])
    except ValueError:
        raise InputError(
            f"'{row['rating']}' is not a rating",
            remedy=f"Write one of {', '.join(test.scale.choices)}, or leave it blank.",
        ) from None
    if rating is None:
        return None
    number = re.fullmatch(r"(\d{1,9})([.,]0*)?", "".join(row["item"].split()))
    entry = test.entries.get(int(number[1])) if number else None
    if entry is None:
        remedy = "Check that the sheet belongs to this test, and remove rows that were added."
        raise InputError(f"the test has no item '{row['item']}'", remedy=remedy)
    shown, made = _letters(row.get("subject", entry.subject)), _letters(entry.subject)
    if made and shown != made:
        raise InputError(
            f"item {entry.number} is '{entry.subject}' in the key, not '{row['subject']}'",
            remedy="Check that the sheet belongs to this test, and that whole rows were sorted.",
        )
    return entry.number, rating


def _letters(text: Any) -> str:
    """What survives a spreadsheet, which turns digits into dates and rare letters into '?'."""
    return re.sub("[^a-z]", "", unicodedata.normalize("NFC", text).lower())


def _dress(path: Path, guide: str, choices: list[str]) -> None:
    """Make the plain table easy to fill in: the question on top, a drop-down, banded documents."""
    from openpyxl import load_workbook
    from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
    from openpyxl.worksheet.datavalidation import DataValidation

    book = load_workbook(path)
    sheet = book.worksheets[0]
    sheet.insert_rows(1, 2)
    sheet["A1"] = guide
    sheet.merge_cells("A1:G1")
    sheet.row_dimensions[1].height = 34
    sheet.freeze_panes = "A4"
    sheet.auto_filter.ref = f"A3:G{sheet.max_row}"
    sheet["A1"].alignment = wrapped = Alignment(wrap_text=True, vertical="top")
    for cell, (*_, width) in zip(sheet[3], _COLUMNS.values(), strict=True):
        cell.font = Font(bold=True)
        sheet.column_dimensions[cell.column_letter].width = width
    previous, rule, blank = None, Border(top=Side("thin")), PatternFill("solid", fgColor="FFF8DC")
    for row in sheet.iter_rows(min_row=4):
        row[4].fill = blank
        if row[1].value != previous:
            previous = row[1].value
            for cell in row:
                cell.border, cell.alignment = rule, wrapped
        else:
            row[2].font = Font(color="999999")
    scale = book.create_sheet("Scale")
    for choice in choices:
        scale.append([choice])
    # No error message is set, so that a plain number can be typed too.
    menu = DataValidation("list", f"Scale!$A$1:$A${len(choices)}", allow_blank=True)
    menu.add(f"E4:E{sheet.max_row}")
    sheet.add_data_validation(menu)
    with files.replacing(path) as file:
        book.save(file)
