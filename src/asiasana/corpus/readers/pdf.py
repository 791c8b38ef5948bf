"""PDF with a text layer."""

import logging
import threading
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import pypdfium2

from asiasana.corpus.document import MAX_CHARACTERS, Document
from asiasana.corpus.pages import Line, running_text
from asiasana.corpus.readers.source import Source
from asiasana.plumbing import files

_ONE_AT_A_TIME = threading.Lock()  # PDFium is not safe in threads

log = logging.getLogger(__name__)


def read(source: Source) -> Iterator[Document]:
    data = files.read_bytes(source.path)
    pages, size = [], 0
    try:
        with _ONE_AT_A_TIME, closing(pypdfium2.PdfDocument(data)) as pdf:
            for page in pdf:
                with closing(page):
                    pages.append(_lines(page))
                if (size := size + sum(len(line.text) for line in pages[-1])) > MAX_CHARACTERS:
                    raise source.too_long()
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower() or "security" in str(error).lower():
            raise source.locked() from error
        raise files.not_a("a PDF file", data, source.path, b"%PDF-") from error
    blank = sum(not any(c.isalpha() for line in page for c in line.text) for page in pages)
    if blank == len(pages):
        remedy = "Recognise its text first, with OCRmyPDF for one."
        raise source.error("this PDF has no text; it may be a scan", remedy)
    if blank > len(pages) / 2:
        log.warning(
            "%s: %d of %d pages have no text; they may be scans.", source.path, blank, len(pages)
        )
    yield Document(running_text(pages), source.name)


def _lines(page: Any) -> list[Line]:
    characters = page.get_textpage()
    _, foot, _, head = page.get_bbox()
    lines, start, count = [], 0, characters.count_chars()
    for text in characters.get_text_range().split("\r\n"):
        if text.strip():
            first = min(start + len(text) - len(text.lstrip()), count - 1)
            bottom = characters.get_charbox(first, loose=True)[1]
            lines.append(Line(text, (bottom - foot) / (head - foot or 1)))
        start += len(text.encode("utf-16-le")) // 2 + 2
    return lines
