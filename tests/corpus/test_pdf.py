import io
import shutil

import pypdfium2
import pytest

from asiasana.corpus import read_corpus
from asiasana.corpus.readers.pdf import read_pdf
from asiasana.corpus.readers.source import Source
from asiasana.errors import InputError

BODY = [(600 - 14 * n, "Tavallista leipätekstiä, jota on sivulla monta riviä.") for n in range(5)]
needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="needs Tesseract")


def drawn(*lines):
    """A page from (height, size, text) lines."""
    return "\n".join(f"BT /F {size} Tf 70 {y} Td ({text}) Tj ET" for y, size, text in lines)


def raised(mark):
    return f") Tj /F 7 Tf 4 Ts ({mark}) Tj 0 Ts /F 11 Tf ("


def accented(accent, letter, lift=0):
    """As TeX does it: the accent, a step back, and the letter. Accents are a third of an em."""
    return f") Tj {lift} Ts [-110 ({accent})] TJ 0 Ts [443 ({letter})] TJ ("


@pytest.fixture
def document(write, pdf):
    def read(pages, title=""):
        return next(iter(read_corpus(write("a.pdf", pdf(pages, title=title)))))

    return read


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (f"Euroopan{raised(12)} unioni{raised(13)}.", "Euroopan unioni."),
        (f"It ended.{raised('3,4')} The EU{raised('*')} did not", "It ended. The EU did not"),
        (
            f"poronhoito{raised('iv')} ja Virtanen{raised('a')}, Mäki",
            "poronhoito ja Virtanen, Mäki",
        ),
        (f"vuonna 2020{raised(5)} alkoi", "vuonna 2020 alkoi"),
        (f"{raised(7)}Katso liite", "7 Katso liite"),
        (
            f"{accented('¨', 'A', 2.5)}idin hyv{accented('¨', 'a')} p{accented('¨', 'o')}llö",
            "Äidin hyvä pöllö",
        ),
        (
            f"d{accented('´', 'e')}j{accented('`', 'a')} vu, gar{accented('¸', 'c')}on",
            "déjà vu, garçon",
        ),
        ("don´t x^2 ~ 5 COVID19", "don´t x^2 ~ 5 COVID19"),
    ],
)
def test_note_marks_go_and_drawn_accents_join_their_letters(document, line, expected):
    assert document([[(700, line)]]).text == expected


def test_a_power_is_no_note_mark(document):
    assert "".join(document([[(700, f"ala on 10{raised(3)} km{raised(2)}")]]).text.split()) == (
        "alaon103km2"
    )


COVER = drawn(
    (780, 12, "Turun yliopisto"),
    (640, 16, "– kolme tapausta"),
    (700, 24, "Porojen laidun-"),
    (670, 24, "nus Lapissa"),
    (500, 12, "Pro gradu"),
)


@pytest.mark.parametrize(
    ("first", "stated", "expected"),
    [
        (COVER, "", "Porojen laidunnus Lapissa – kolme tapausta"),
        (COVER, "Microsoft Word - gradu.docx", "Porojen laidunnus Lapissa – kolme tapausta"),
        (COVER, "Opinnäytteen mallipohja", "Porojen laidunnus Lapissa – kolme tapausta"),
        (COVER, "Porojen laidunnus", "Porojen laidunnus Lapissa – kolme tapausta"),
        (
            drawn((780, 30, "Raportteja"), (700, 14, "Porot ja sudet")),
            "Porot ja sudet",
            "Porot ja sudet",
        ),
        (BODY, "Leipätekstin historia", "Leipätekstin historia"),
        (BODY, "scan_0012", None),
    ],
)
def test_the_title(document, first, stated, expected):
    assert document([first, BODY, BODY], stated).metadata.get("title") == expected


def test_where_pages_begin(write, pdf):
    pages = [[(700, "Yksi koulu-")], [(700, "tus, kaksi.")], [], [(700, "Neljä"), (686, "on")]]
    path = write("a.pdf", pdf([[(810, "Otsake"), *lines] for lines in pages]))
    text, _, starts = read_pdf(Source(path, "a", ".pdf", print, {}))
    cut = [text[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]
    assert cut == ["Yksi koulu", "tus, kaksi.\n", "", "Neljä on"]


def test_a_figure_that_reaches_the_header_keeps_its_lines(document):
    figure = [(822, "Kuvan ylin rivi"), (810, "ja keskimmäinen"), (798, "ja alin")]
    pages = [*[[(810, "Otsake"), (500, "Sivu.")]] * 4, figure]
    assert document(pages).text.endswith("Kuvan ylin rivi ja keskimmäinen ja alin")


@pytest.fixture
def scan(write, pdf):
    """A typed page, and then the picture of another."""
    book = pypdfium2.PdfDocument(pdf([BODY]))
    lines = (
        (700, 14, "Reindeer graze in the northern forests"),
        (680, 14, "all through the winter."),
    )
    bitmap = pypdfium2.PdfDocument(pdf([drawn(*lines)]))[0].render(scale=2, grayscale=True)
    image, page = pypdfium2.PdfImage.new(book), book.new_page(595, 842)
    image.set_bitmap(bitmap)
    image.set_matrix(pypdfium2.PdfMatrix().scale(595, 842))
    page.insert_obj(image)
    page.gen_content()

    def save(typed):
        if not typed:
            book.del_page(0)
        book.save(data := io.BytesIO())
        return write("scan.pdf", data.getvalue())

    return save


@needs_tesseract
def test_scanned_pages_are_read(scan):
    [document] = read_corpus(scan(typed=True))
    assert document.text.startswith("Tavallista")
    assert document.text.endswith("Reindeer graze in the northern forests all through the winter.")


@needs_tesseract
def test_a_language_that_tesseract_lacks_is_named(scan, monkeypatch):
    monkeypatch.setenv("ASIASANA_OCR_LANGUAGES", "xyz")
    with pytest.raises(InputError, match=r"Tesseract could not.*xyz"):
        list(read_corpus(scan(typed=False)))


def test_without_tesseract_the_message_says_how_to_get_it(scan, monkeypatch, caplog):
    monkeypatch.setenv("PATH", "")
    assert len(list(read_corpus(scan(typed=True)))) == 1
    assert "1 of 2 pages" in caplog.text and "apt install tesseract-ocr" in caplog.text
    with pytest.raises(InputError, match="may be a scan") as caught:
        list(read_corpus(scan(typed=False)))
    assert "apt install tesseract-ocr" in caught.value.remedy
