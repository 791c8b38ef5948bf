"""Whatever a spreadsheet or a plain dump writes is read back row for row."""

import csv
import io

import openpyxl
import pytest
import xlwt
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from odf import opendocument, table, text

from asiasana import Vocabulary, read_corpus
from asiasana.errors import InputError
from asiasana.plumbing import files, tables

PIECES = [*'"""\t\n,;| ', "Koira", "hyvää yötä", "12", "text", ", ja", '""', "=1"]
CELLS = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
TABLES = st.integers(0, 3).flatmap(
    lambda n: st.lists(st.lists(CELLS, min_size=n + 1, max_size=n + 1), min_size=1, max_size=6)
)
NAMES = ["title", "a", "b", "c"]
REUSING = [HealthCheck.function_scoped_fixture]


def read(path, **options):
    rows = tables.read_rows(path, lambda names: "title" in names, **options)
    return [cells for _, cells in rows][1:]


def trimmed(rows):
    return [[cell.strip() for cell in row] for row in rows if "".join(row).strip()]


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@settings(max_examples=150, suppress_health_check=REUSING)
@given(TABLES, st.booleans(), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_text_from_a_spreadsheet(write, separator, quoting, rows, numbered, encoding):
    rows = [NAMES[: len(rows[0])], *rows]
    if numbered:
        rows = [[f"r{n}" if n else "id", *row] for n, row in enumerate(rows)]
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator, quoting=quoting).writerows(rows)
    assert read(write("a.csv", saved.getvalue(), encoding)) == trimmed(rows[1:])


def save_workbook(path, rows):
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
            for cell in book.active[book.active.max_row]:
                cell.data_type = "s" if cell.data_type == "f" else cell.data_type
    elif path.suffix == ".xls":
        book = xlwt.Workbook()
        sheet = book.add_sheet("Taul1")
        for r, row in enumerate(rows):
            for c, value in enumerate(row):
                sheet.write(r, c, value)
    else:
        book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Taul1")
        book.spreadsheet.addElement(sheet)
        for row in rows:
            sheet.addElement(line := table.TableRow())
            for value in row:
                if isinstance(value, int):
                    line.addElement(table.TableCell(valuetype="float", value=value))
                    continue
                line.addElement(cell := table.TableCell(valuetype="string"))
                for paragraph in value.split("\n"):
                    cell.addElement(text.P(text=paragraph))
    book.save(str(path))
    return path


@pytest.mark.parametrize("ending", [".xlsx", ".xls", ".ods"])
@settings(max_examples=25, suppress_health_check=REUSING)
@given(TABLES)
def test_a_workbook(tmp_path, ending, rows):
    path = save_workbook(tmp_path / f"a{ending}", [NAMES[: len(rows[0])], *rows])
    assert read(path) == trimmed(rows)


@pytest.mark.parametrize("ending", [".xlsx", ".xls", ".ods"])
def test_a_workbook_is_a_corpus_under_any_of_the_endings(tmp_path, ending):
    rows = [["Kuvaus"], [""], ["ID", "Nimeke", "Asiasanat"], [7, "Sää", "lumi; jää"]]
    path = save_workbook(tmp_path / f"a{ending}", rows).rename(tmp_path / "b.xls")
    [document] = read_corpus(path)
    assert (document.id, document.text, len(document.subjects)) == ("7", "Sää", 2)
    path.write_bytes(path.read_bytes()[:700])
    with pytest.raises(InputError, match="damaged or cut short"):
        list(read_corpus(path))


@pytest.mark.parametrize("ending", [".xls", ".ods"])
def test_a_workbook_is_a_vocabulary_but_is_not_written(tmp_path, ending):
    path = save_workbook(tmp_path / f"a{ending}", [["uri", "label_fi"], ["urn:a", "sää"]])
    assert Vocabulary.load(path).label(0, "fi") == "sää"
    with pytest.raises(InputError, match="not written"):
        tables.write_table(path, ["a"], [])


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("columns", ["id title", "title id", "id title year"])
@pytest.mark.parametrize(
    "titles",
    [
        ['"Koira', "Kissa", 'Levy 12"'],
        ['"Ei enää" ja muita runoja', "Kissa", "Susi"],
        ['"Koira', "Kissa", "Susi"],
        ["Kissa", '"Koira'],
        ['"Kraakkula"', 'Sana "susi"', '"Yö" ja "päivä"', '"Auki', '"Kiinni"', 'Levy 7"'],
    ],
)
def test_titles_written_as_they_are(write, separator, columns, titles):
    rows = [{"id": str(n), "title": t, "year": "2020"} for n, t in enumerate(titles, 1)]
    lines = [columns.split(), *([row[name] for name in columns.split()] for row in rows)]
    path = write("a.tsv", "".join(separator.join(cells) + "\n" for cells in lines))
    assert [(d.id, d.text) for d in read_corpus(path)] == [(r["id"], r["title"]) for r in rows]


@pytest.mark.parametrize(
    ("content", "titles"),
    [
        ('id,title\n1,"Sanoi "hei", ja lähti"\n2,Kissa\n', ['Sanoi "hei", ja lähti', "Kissa"]),
        ('"id","title"\n"1",""Ei" ja muita"\n', ['"Ei" ja muita']),
        ('id,title\n1,"Hei\nkoira, kissa"\n', ["Hei\nkoira, kissa"]),
        ('id\ttitle\n1\t"Koira, kissa"\n2\t"Susi"\n', ["Koira, kissa", '"Susi"']),
        ('id\ttitle\ta\n1\t"A\n2\tB\tx\n3\tC"\n', ['"A', "B", 'C"']),
        ('id,title,a\n1,"Vuosi\n2020",x\n', ["Vuosi\n2020"]),
        ('id\ttitle\n"Koira\tLevy 12"\n', ['Levy 12"']),
    ],
)
def test_quoting_of_other_writers(write, content, titles):
    assert [cells[1] for cells in read(write("a.csv", content))] == titles


def test_a_cell_that_never_closes_costs_no_other_row(write):
    errors = []
    rows = read(write("a.csv", 'title,a,b\n"Koira\nKissa,1,2\nSusi,3,4\n'), on_error=errors.append)
    assert [row[0] for row in rows] == ["Kissa", "Susi"]
    assert [(error.line, "quotation" in error.problem) for error in errors] == [(2, True)]


def test_short_texts_saved_by_a_spreadsheet(write):
    path = write("a.tsv", '"Rivi\ntoinen"\t<urn:a>\n"""Ei"" enää"\t<urn:b>\n')
    assert [document.text for document in read_corpus(path)] == ["Rivi\ntoinen", '"Ei" enää']


@pytest.mark.parametrize("form", ["tsv", "tsv with a header", "csv", "quoted tsv", "semicolons"])
def test_real_titles(shared, write, form):
    lines = files.read_lines(shared / "finna-fi" / "train.tsv.gz")
    titles = [line.partition("\t")[0].strip() for _, line in zip(range(40_000), lines)]  # noqa: B905
    titles = [title for title in titles if form != "semicolons" or ";" not in title]
    rows = [("title", "subjects"), *((title, "<urn:a>") for title in titles)]
    saved = io.StringIO()
    if form in ("csv", "quoted tsv"):
        csv.writer(saved, delimiter="," if form == "csv" else "\t").writerows(rows)
    else:
        separator = ";" if form == "semicolons" else "\t"
        saved.writelines(separator.join(row) + "\n" for row in rows[form == "tsv" :])
    assert sum(title.startswith('"') for title in titles) > 300
    documents = read_corpus(write("a.tsv", saved.getvalue()))
    assert [document.text.split() for document in documents] == [t.split() for t in titles]
