import re

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from asiasana import read_corpus
from asiasana.corpus.pages import mend_hyphens
from asiasana.corpus.readers.source import READERS
from asiasana.errors import InputError, LimitError

SAMPLES = ["loppuraportti.docx", "mydata-2018.pdf", "projektisuunnitelma.doc"]


def text_of(path):
    [document] = read_corpus(path)
    return document.text


def test_pdf_loses_its_running_lines_and_hyphenation(write, pdf):
    bodies = [("Koiran koulu-", "tus alkaa."), ("Linja-", "auto tuli."), ("Loppu on", "tässä.")]
    pages = [
        [(810, "Vuosikertomus 2020"), (700, first), (686, second), (30, f"Sivu {n} / 3")]
        for n, (first, second) in enumerate(bodies, 1)
    ]
    expected = "Koiran koulutus alkaa.\nLinja-auto tuli.\nLoppu on tässä."
    assert text_of(write("a.pdf", pdf(pages))) == expected


@pytest.mark.parametrize(
    ("broken", "whole"),
    [
        ("hen\n-\nkilö", "henkilö"),
        ("EU-\nmaa", "EU-maa"),
        ("1990-\nluku", "1990-luku"),
        ("Etelä\ufffeSuomi", "Etelä-Suomi"),
        ("liikenne-\nja viestintä", "liikenne- ja viestintä"),
        ("opetta-\nja", "opettaja"),
        ("TIIVIS-\nTELMÄ", "TIIVISTELMÄ"),
        ("long-term, long-\nterm", "long-term, long-term"),
        ("jär-\njes-\ntys", "järjestys"),
    ],
)
def test_hyphens(broken, whole):
    assert mend_hyphens(broken) == whole


@given(st.text("aäA1 -\n\ufffe"))
def test_mending_loses_no_letter(text):
    assert re.findall(r"\w", mend_hyphens(text)) == re.findall(r"\w", text)


def test_a_scan_and_locked_files_are_named(write, pdf, zipped):
    key = "ab" * 32
    lock = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{key}>/U<{key}>>>"
    office = b"\xd0\xcf\x11\xe0".ljust(512, b"\0")
    for name, content, message in [
        ("a.pdf", pdf([[], []]), "may be a scan"),
        ("b.pdf", pdf([[(700, "Salainen")]], lock), "locked with a password"),
        ("c.docx", office + "EncryptedPackage".encode("utf-16-le"), "locked with a password"),
        ("d.doc", office + b"\xec\xa5" + bytes(9) + b"\x01" + bytes(500), "locked with a password"),
        ("e.odt", zipped({"META-INF/manifest.xml": "<encryption-data/>"}), "locked with a"),
    ]:
        with pytest.raises(InputError, match=f"this (PDF|file) .*{message}"):
            text_of(write(name, content))


def test_docx_as_word_libraries_write_it(tmp_path):
    made = docx.Document()
    made.sections[0].header.paragraphs[0].text = "Ylätunniste"
    made.add_heading("Otsikko")
    paragraph = made.add_paragraph("Koi")
    paragraph.add_run("ra\thaukkuu").bold = True
    cells = made.add_table(1, 2).rows[0].cells
    cells[0].text, cells[1].text = "vasen", "oikea"
    made.save(tmp_path / "a.docx")
    assert text_of(tmp_path / "a.docx") == "Otsikko\n\nKoira haukkuu\n\nvasen\n\noikea"


def test_a_notes_number_does_not_join_its_word(write, zipped, tmp_path):
    made = docx.Document()
    paragraph = made.add_paragraph("muutos")
    paragraph.add_run("12").font.superscript = True
    paragraph.add_run(" CO")
    paragraph.add_run("2").font.subscript = True
    made.save(tmp_path / "a.docx")
    assert text_of(tmp_path / "a.docx") == "muutos¹² CO2"
    page = '<p>muutos<sup><a href="#n">12</a></sup> CO<sub>2</sub> 1<sup>st</sup></p>'
    assert text_of(write("a.html", page)) == "muutos¹² CO2 1st"
    assert text_of(write("a.md", "muutos[^1] on\n\n[^1]: Viite\n")) == "muutos on\n\nViite"
    odt = (
        '<content><automatic-styles><style name="T"><text-properties text-position="super 58%"/>'
        '</style></automatic-styles><p>muutos<span style-name="T">3</span> Euroopan<note>'
        "<note-citation>1</note-citation><note-body><p>Viite</p></note-body></note> unioni</p>"
        "</content>"
    )
    expected = "muutos³ Euroopan unioni\n\nViite"
    assert text_of(write("a.odt", zipped({"content.xml": odt}))) == expected


def test_tracked_changes_comments_and_field_codes_are_not_text(write, zipped):
    word = (
        '<document xmlns="w"><p><del><r><delText>vanha</delText></r></del><ins><r><t>uusi</t></r>'
        "</ins><r><instrText>PAGE</instrText></r></p></document>"
    )
    assert text_of(write("a.docx", zipped({"word/document.xml": word}))) == "uusi"
    odt = (
        '<content xmlns="t"><h>Otsikko</h><p>Koi<span>ra</span><s/>haukkuu'
        "<annotation><p>kommentti</p></annotation> yöllä.</p></content>"
    )
    expected = "Otsikko\n\nKoira haukkuu yöllä."
    assert text_of(write("a.odt", zipped({"content.xml": odt}))) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_html_is_the_content_without_menus(write, encoding):
    page = """<!DOCTYPE html><html><head><meta charset="utf-8"><title>Sivusto</title></head>
    <body class="has-sidebar"><header>Logo</header><nav>Etusivu</nav><script>x = "<p>"</script>
    <ul><li><a href="/a">Uutiset</a><li><a href="/b">Yhteys</a></ul><div id="cookie-bar">OK</div>
    <div class="with-sidebar"><h1>S&auml;ä</h1><p>Huomenna <a href="/s">sataa</a>
    lun<b>ta</b>.<!-- ei --></p><ul><li>yksi<li>kaksi</ul></div><footer>©</footer></body>"""
    expected = "Sää\n\nHuomenna sataa lunta.\n\nyksi\n\nkaksi"
    assert text_of(write("a.html", page, encoding)) == expected


def test_deep_html_is_read_whole_or_refused(write):
    assert text_of(write("a.html", "<div>" * 1000 + "syvä")) == "syvä"
    with pytest.raises(LimitError):
        text_of(write("b.html", "alku" + "<div>" * 5000 + "syvä"))


def test_markdown(write):
    text = "---\ntitle: Susi\ntags: [pedot]\n---\n# Ulvonta\n\n**Sudet** [ulvovat](http://x.example/).\n"
    assert text_of(write("a.md", text)) == "Susi\n\nUlvonta\n\nSudet ulvovat."


def test_a_deep_markdown_outline_is_read_whole_or_refused(write):
    def outline(depth):
        return write("a.md", "".join(f"{'  ' * n}- taso{n}\n" for n in range(depth)) + "\nloppu")

    assert text_of(outline(49)).split() == [*(f"taso{n}" for n in range(49)), "loppu"]
    with pytest.raises(LimitError, match="over 49 deep"):
        text_of(outline(50))


def test_real_documents(shared):
    texts = {d.id: d.text for d in read_corpus(shared / "formats" / "documents")}
    assert texts["loppuraportti.docx"].startswith("Asiakkaan haluamat nettisivun muutokset\n\n")
    assert "Dedikoitu palvelin.\nProsessori: Atom™" in texts["projektisuunnitelma.doc"]
    report, page = texts["mydata-2018.pdf"], texts["mydata-2018.html"]
    assert "annetaan oikeus omaan dataansa ja toisaalta" in report
    assert report.count("johdatus ihmiskeskeiseen henkilötiedon") < 10  # of 45 pages
    assert "Tiivistelmä\n\nEsipuhe" not in page[:500]
    # The page is the same report, so its words show whether the PDF's were put together right.
    known, words = set(re.findall(r"[\w-]+", page.lower())), re.findall(r"[\w-]+", report.lower())
    assert sum(word in known for word in words) / len(words) > 0.96


@pytest.mark.parametrize("name", SAMPLES)
def test_truncated_files(shared, write, name):
    data = (shared / "formats" / "documents" / name).read_bytes()
    for share in (0.1, 0.5, 0.9):
        with pytest.raises(InputError, match="cut short"):
            text_of(write(name, data[: int(len(data) * share)]))


@pytest.mark.parametrize("ending", sorted(READERS.keys() - {".pdf"}))
def test_a_mislabelled_file_is_named(write, pdf, ending):
    with pytest.raises(InputError, match="but a PDF file"):
        text_of(write(f"a{ending}", pdf([[(700, "Koira")]])))
