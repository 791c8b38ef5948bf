"""Reading a scanned page with the Tesseract program."""

import logging
import os
import shutil
import subprocess
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from asiasana.corpus.pages import Line
from asiasana.errors import InputError

HOW_TO_GET = (
    "Install Tesseract and its data for the text's language, and scans are read: "
    "'apt install tesseract-ocr tesseract-ocr-fin', 'brew install tesseract tesseract-lang' "
    "or 'winget install UB-Mannheim.TesseractOCR'."
)
TIMEOUT = 120  # seconds for a page
_SCALE = 300 / 72  # pixels for a point
_LONGEST_SIDE = 6000  # pixels
_USUAL = ("fin", "swe", "eng")
_MOST_LANGUAGES = 4  # each slows the reading
_SURE = 40  # per cent; a line read less surely is a picture or a stain

log = logging.getLogger(__name__)


class Picture(NamedTuple):
    pgm: bytes
    height: int
    scale: float


def is_installed() -> bool:
    return _program() is not None


def picture_of(page: Any) -> Picture:
    scale = min(_SCALE, _LONGEST_SIDE / max(*page.get_size(), 1))
    bitmap = page.render(scale=scale, grayscale=True)
    header = f"P5 {bitmap.width} {bitmap.height} 255\n".encode()
    return Picture(header + bitmap.to_numpy().tobytes(), bitmap.height, scale)


def recognise(picture: Picture, path: Path) -> list[Line]:
    try:
        languages = os.environ.get("ASIASANA_OCR_LANGUAGES") or _languages()
        dpi = str(round(picture.scale * 72))
        # Mode 1 turns a page that was scanned sideways.
        options = "-l", languages, "--dpi", dpi, "--psm", "1", "-c", "tessedit_create_tsv=1"
        table = _run("stdin", "stdout", *options, data=picture.pgm)
    except (subprocess.SubprocessError, OSError) as error:
        said = (getattr(error, "stderr", None) or b"").decode(errors="replace").strip()
        cause = said.partition("\n")[0] or error
        problem = f"Tesseract could not read this scan ({cause})"
        raise InputError(problem, path=path, remedy=HOW_TO_GET) from error
    # Level, page, block, paragraph, line, word, left, top, width, height, confidence, text.
    rows = [row.split("\t") for row in table.splitlines() if row.startswith("5\t")]
    lines = []
    for _, group in groupby((row for row in rows if row[11].strip()), lambda row: row[2:5]):
        words = list(group)
        if sum(float(word[10]) for word in words) >= _SURE * len(words):
            bottom = min(int(word[7]) + int(word[9]) for word in words)
            size = max(int(word[9]) for word in words) / picture.scale
            text = " ".join(word[11] for word in words)
            lines.append(Line(text, 1 - bottom / picture.height, size))
    return lines


def _program() -> str | None:
    # The Windows installer leaves the search path as it is.
    usual = Path(os.environ.get("PROGRAMFILES", "/"), "Tesseract-OCR")
    return shutil.which("tesseract") or shutil.which("tesseract", path=usual)


@cache
def _languages() -> str:
    listed = _run("--list-langs").splitlines()[1:]
    installed = [name for name in listed if name not in ("osd", "equ", "snum")]
    chosen = [name for name in _USUAL if name in installed]
    if len(installed) <= _MOST_LANGUAGES:
        chosen += [name for name in installed if name not in _USUAL]
    if chosen == ["eng"]:
        log.warning("Tesseract knows only English here, and will misread ä and ö. %s", HOW_TO_GET)
    return "+".join(chosen or installed[:_MOST_LANGUAGES])


def _run(*arguments: str, data: bytes = b"") -> str:
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}  # its threads cost more than they give
    command = [_program() or "tesseract", *arguments]
    done = subprocess.run(
        command, input=data, capture_output=True, check=True, timeout=TIMEOUT, env=environment
    )
    return done.stdout.decode(errors="replace")
