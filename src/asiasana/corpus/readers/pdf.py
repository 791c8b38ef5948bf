"""PDF: its text layer, or else what Tesseract reads on its scanned pages."""

import logging
import threading
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

import pypdfium2

from asiasana.corpus import ocr
from asiasana.corpus.cover import title_of
from asiasana.corpus.document import MAX_CHARACTERS, Document
from asiasana.corpus.glyphs import lines_of
from asiasana.corpus.pages import Line, letters_in, running_text
from asiasana.corpus.readers.source import Source
from asiasana.errors import LimitError
from asiasana.plumbing import files
from asiasana.plumbing.progress import progress

MAX_SCANNED_PAGES = 2000
_STAMP = 80  # letters; a scan may have this much text, such as the name of its library
_PICTURE = 0.4  # of the page's area
_ILLUSTRATED = 0.1  # of the pages; so few without text are pictures, not scans
_ONE_AT_A_TIME = threading.Lock()  # PDFium is not safe in threads

log = logging.getLogger(__name__)


class PdfText(NamedTuple):
    text: str
    title: str
    pages: tuple[int, ...]  # where each begins in the text


def read(source: Source) -> Iterator[Document]:
    found = read_pdf(source)
    metadata = {"title": found.title} if found.title else {}
    yield Document(found.text, source.name, metadata=metadata, pages=found.pages)


def read_pdf(source: Source) -> PdfText:
    data = files.read_bytes(source.path)
    pages: list[list[Line]] = []
    scans, size = [], 0
    try:
        with _ONE_AT_A_TIME, closing(pypdfium2.PdfDocument(data)) as pdf:
            stated = pdf.get_metadata_value("Title")
            for number, page in enumerate(pdf):
                with closing(page):
                    pages.append(lines_of(page))
                    if _is_scan(page, letters_in(pages[-1])):
                        scans.append(number)
                if (size := size + sum(len(line.text) for line in pages[-1])) > MAX_CHARACTERS:
                    raise source.too_long()
        if len(scans) > _ILLUSTRATED * len(pages):
            _recognise(source, data, pages, scans)
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower() or "security" in str(error).lower():
            raise source.locked() from error
        raise files.not_a("a PDF file", data, source.path, b"%PDF-") from error
    if not any(map(letters_in, pages)):
        remedy = "Check that its pages can be read." if ocr.is_installed() else ocr.HOW_TO_GET
        raise source.error("this PDF has no text; it may be a scan", remedy)
    text, starts = running_text(pages)
    return PdfText(text, title_of(pages, stated), starts)


def _is_scan(page: pypdfium2.PdfPage, letters: int) -> bool:
    if letters > _STAMP:
        return False
    area = 0.0
    for drawn in page.get_objects():
        if not letters:
            return True  # perhaps letters drawn as outlines
        if drawn.type == pypdfium2.raw.FPDF_PAGEOBJ_IMAGE:
            left, bottom, right, top = drawn.get_bounds()
            area += (right - left) * (top - bottom)
    return bool(area > _PICTURE * page.get_width() * page.get_height())


def _recognise(source: Source, data: bytes, pages: list[list[Line]], scans: list[int]) -> None:
    """Give the scanned pages their lines."""
    if not ocr.is_installed():
        if any(map(letters_in, pages)):
            problem = f"{len(scans)} of {len(pages)} pages seem to be scans, and were not read"
            log.warning("%s: %s. %s", source.path, problem, ocr.HOW_TO_GET)
        return
    if len(scans) > MAX_SCANNED_PAGES:
        problem = f"this PDF has over {MAX_SCANNED_PAGES:,} scanned pages"
        raise LimitError(problem, path=source.path, remedy="Split it.")
    for number in progress(scans, f"Recognising {source.path.name}", unit="page"):
        # Other threads may read their files while Tesseract works.
        with _ONE_AT_A_TIME, closing(pypdfium2.PdfDocument(data)) as pdf:
            picture = ocr.picture_of(pdf[number])
        pages[number] = max(pages[number], ocr.recognise(picture, source.path), key=letters_in)
