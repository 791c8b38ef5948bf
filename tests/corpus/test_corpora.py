import gzip
import io
import json
import re
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from asiasana import Document, Subject, read_corpus
from asiasana.corpus.fields import parse_subjects
from asiasana.corpus.folders import read_subjects
from asiasana.errors import InputError, LimitError
from asiasana.plumbing.tables import write_table

A, B = "http://x.example/a", "http://x.example/b"


def test_a_folder_with_subject_files(write, tmp_path):
    write("b.txt", "Rivi\r\n  toinen ")
    write("b.tsv", f"<{A}>\tkoirat\n\n{B}\nkissat\n")
    write("sub/a.txt", "Pää", "cp1252")
    write("sub/a.key", "päät\r\n", "utf-16")
    write("c.json", json.dumps({"text": "C", "subjects": [{"label": "x"}]}))
    for bystander in (".hidden.txt", "~$lock.docx", "photo.jpg"):
        write(bystander, "x")
    assert list(read_corpus(tmp_path)) == [
        Document(
            "Rivi\r\n  toinen ",
            "b.txt",
            (Subject(A, "koirat"), Subject(B), Subject(None, "kissat")),
        ),
        Document("C", "c.json", (Subject(None, "x"),)),
        Document("Pää", "sub/a.txt", (Subject(None, "päät"),)),
    ]
    assert [d.id for d in read_corpus(sorted(tmp_path.glob("b.*")))] == ["b.txt"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "top", ["", "\r\n", "title\turi\r\n", "TEXT\tSubjects\r\n", "Lista\r\ntext\tsubjects\r\n"]
)
def test_short_text_tsv(write, encoding, top):
    text = f'{top}"Sää" ja yö\t<{A}> <{B}>\r\n\r\nÖljy\t{A}\r\nEi aiheita\r\n'
    documents = read_corpus(write("a.tsv.gz", gzip.compress(text.encode(encoding))))
    assert [(document.text, document.subjects) for document in documents] == [
        ('"Sää" ja yö', (Subject(A), Subject(B))),
        ("Öljy", (Subject(A),)),
        ("Ei aiheita", ()),
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", f"Koira;<{A}>\n", "line 1: .*no tab"),
        ("a.tsv", f"Otsikkorivi\nKoira\t<{A}>\n", "line 1: .*no tab"),
        ("a.tsv", f"Kevään kirjat\t\n\t\nKoira\t<{A}>\n", "line 1: .*heading"),
        ("a.tsv", f"7\tKoira\t<{A}>\n", "more than two columns"),
        ("a.tsv", f"<{A}>\tkoirat\n", "vocabulary"),
        ("a.jsonl", '{"text": "a"}\n{"text": "b', "line 2: this is not valid JSON"),
        ("a.tsv", "id\tsubjects\n1\tkoirat\n", "no row names the expected columns"),
        ("a.tsv", f"Kirja\tAsiasanat\nKoira\t<{A}>\n", "--column text=NAME"),
        ("a.jsonl", '{"text": 7}', "must be a string"),
        ("a.jsonl", '{"text": "a", "subjects": [{"url": "x"}]}', "'uri' or a 'label'"),
        ("a.jsonl", "[" * 100_000, "nested too deeply"),
        ("a.json", '{"text": "a"}\n{"text": "b"}', r"ends in \.jsonl"),
    ],
    ids=lambda value: value[:20],
)
def test_faults_are_named(write, name, content, message):
    with pytest.raises(InputError, match=message):
        list(read_corpus(write(name, content)))


def test_jsonl_keeps_subjects_out_of_the_metadata(write):
    entry = {
        "document_id": 7,
        "text": "Teksti \ud800",
        "metadata": {"Title": "T", "keywords": "salaisuus", "authors": ["A", "B"]},
        "subjects": [{"uri": A, "label": "koirat"}, B, "kissat"],
    }
    assert list(read_corpus(write("a.jsonl", json.dumps(entry)))) == [
        Document(
            "Teksti ?",
            "7",
            (Subject(A, "koirat"), Subject(B), Subject(None, "kissat")),
            {"title": "T", "authors": "A; B"},
        )
    ]


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_rest_go_on_after_a_fault(write, tmp_path, monkeypatch, jobs):
    monkeypatch.setattr("asiasana.corpus.readers.source.MAX_CHARACTERS", 5)
    write("a.jsonl", '{"text": "1"}\nnonsense\n{"text": "too long"}\n{"text": "2"}\n')
    write("b.pdf", "no PDF")
    write("c.html", "<p>3")
    write("d.txt", "4")
    write("e.md", "*5*")
    errors = []
    documents = list(read_corpus(tmp_path, on_error=errors.append, jobs=jobs))
    assert [document.text for document in documents] == list("12345")
    assert [(type(e), e.path.name) for e in errors] == [
        (InputError, "a.jsonl"),
        (LimitError, "a.jsonl"),
        (InputError, "b.pdf"),
    ]


def test_ids_are_distinct(write):
    line = '{"document_id": "x", "text": "a"}\n'
    paths = [write("1/a.txt", "a"), write("2/a.txt", "a"), write("a.jsonl", line * 3)]
    assert [d.id for d in read_corpus(paths)] == ["a.txt", "2/a.txt", "x", "x~2", "x~3"]


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("Pää\r\n".encode("cp1252"))))
    assert list(read_corpus("-")) == [Document("Pää\r\n", "-")]
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"id\ttitle\n7\tA\n")))
    assert [d.id for d in read_corpus("-", input_format="tsv")] == ["7"]


def test_a_missing_path_fails_before_anything_is_read(write, tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_corpus(write("a.txt", "a"), tmp_path / "b.txt")


@given(
    st.lists(st.from_regex(r"https?://[a-z]{1,5}\.fi/[a-z0-9#]{1,5}", fullmatch=True), max_size=4),
    st.sampled_from([" ", ";", "; ", ",", ", ", "|", "||", "\n"]),
    st.sampled_from(["{}", "<{}>"]),
)
def test_uris_are_found_between_any_separators(uris, separator, form):
    assert parse_subjects(separator.join(map(form.format, uris))) == tuple(map(Subject, uris))


@pytest.mark.parametrize("ending", [".tsv", ".csv", ".jsonl", ".xml", ".html", ".md", ".mrc"])
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.sampled_from(
            [
                *'\t\n\r,;"<>&{}[]:ä0\x1d',
                "text",
                '"text"',
                '"subjects"',
                A,
                "<record>",
                "</record>",
                "<title>",
                "</title>",
                "00026",
            ]
        )
    ).map("".join)
)
def test_any_content_gives_documents_or_an_input_error(write, ending, content):
    with suppress(InputError):
        assert all(
            isinstance(d.text, str) and d.id for d in read_corpus(write(f"a{ending}", content))
        )


def test_all_of_fao30(shared):
    documents = list(read_corpus(shared / "fao30" / "documents"))
    keys = sorted((shared / "fao30" / "indexers").glob("*/*.key"))
    assert (len(documents), len(keys)) == (30, 180)
    for document in documents:
        assert document.text == (shared / "fao30/documents" / document.id).read_bytes().decode(
            "cp1252"
        )
    for path in keys:
        lines = {" ".join(line.split()) for line in path.read_text("cp1252").splitlines()}
        assert {subject.label for subject in read_subjects(path)} == lines - {""}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (f"Raportin aiheet\t\n\t\n<{A}>\tkoirat\n{B}\n", [(A, "koirat"), (B, None)]),
        (f"Raportin aiheet\nURI\tLabel\n<{A}>\tkoirat\n", [(A, "koirat")]),
        ("Raportin aiheet\n\nkoirat\nkissat\n", [(None, "koirat"), (None, "kissat")]),
        ("Vuosikertomus 2020\n\nDogs\nCats\n\n", [(None, "Dogs"), (None, "Cats")]),
        (f"Kevät 2020\t\n<{A}>\tkoirat\n{B}\n", [(A, "koirat"), (B, None)]),
        ("Asiasanat\nkoirat\n", [(None, "koirat")]),
        ("Terms of the report:\nDogs\n", [(None, "Dogs")]),
        ("asiasanat\nkoirat\n", [(None, "asiasanat"), (None, "koirat")]),
        ("Suomi\nkoirat\n", [(None, "Suomi"), (None, "koirat")]),
        ("Dogs\n\nCats\n\nCows\n", [(None, "Dogs"), (None, "Cats"), (None, "Cows")]),
        (f"kissat\n{A}\n", [(None, "kissat"), (A, None)]),
        ("kissat\n\nkoirat\nURI\n", [(None, "kissat"), (None, "koirat"), (None, "URI")]),
    ],
)
def test_a_title_in_a_subject_file_is_no_subject(write, content, expected):
    assert list(read_subjects(write("a.tsv", content))) == expected


@pytest.mark.parametrize(
    ("first", "last", "is_doubted"),
    [("Kevään kirjat\t", A, True), ("Kirja\tLuokka", A, True), ("Öljy\t", "", False)],
)
def test_a_first_line_unlike_the_rest_is_kept_and_named(write, caplog, first, last, is_doubted):
    documents = list(read_corpus(write("a.tsv", f"{first}\nKoira\t{B}\nKissa\t{last}\n")))
    assert len(documents) == 3
    assert ("line 1" in caplog.text and "title or a header" in caplog.text) == is_doubted


def test_the_input_format_holds_for_a_workbook_on_standard_input(run, tmp_path):
    write_table(tmp_path / "a.xlsx", ["text"], [["Koira"]])
    data = (tmp_path / "a.xlsx").read_bytes()
    result = run("convert", "-", "--input-format", "xlsx", "--output", "-", input=data)
    assert json.loads(result.stdout)["text"] == "Koira"


def test_rdf_on_standard_input_is_refused_and_not_read_in_part(run):
    triples = "".join(f'<{A}{n}> <http://purl.org/dc/terms/title> "T" .\n' for n in range(5000))
    result = run("convert", "-", "--input-format", "nt", "--output", "-", input=triples)
    assert (result.exit_code, result.stdout) == (1, "")
    assert "from a pipe" in result.stderr


def test_suggest_says_when_it_was_given_no_text_or_a_text_for_a_file(run, example_model):
    assert "there is no text" in run("suggest", "--model", example_model, input="\n").stdout
    assert "standard input" in run("suggest", "Koira haukkuu.", "--model", example_model).stderr


@pytest.mark.parametrize(
    "rows",
    [
        [("Teksti, kuva", "musiikki"), ("Koira", "koirat")],
        [("Teksti", "musiikki"), ("Koira", "koirat")],
        [("Otsikko; kuvaus", "lehdet"), ("Koira", "koirat")],
        [("Koira", "koirat"), ("Kuvaus", "asiasanoitus"), ("Kissa", "kissat")],
    ],
)
def test_a_title_that_is_like_a_column_name_is_no_header(write, rows):
    documents = read_corpus(write("a.tsv", "".join(f"{a}\t{b}\n" for a, b in rows)))
    assert [(d.text, d.subjects[0].label) for d in documents] == rows


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("corpus", [f"Koira\t<{A}>\n", "Koira\tkoirat\n", "id\ttitle\n1\tKoira\n"])
def test_a_corpus_beside_its_description_is_no_subject_file(write, tmp_path, corpus, encoding):
    paths = [write("a.md", "Ohje"), write("a.tsv", corpus, encoding)]
    for given_as in tmp_path, paths:
        notes, record = read_corpus(given_as)
        assert (notes, record.text) == (Document("Ohje", "a.md"), "Koira")


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ("id\ttitle\tsubjects\r\n1\tSää\tsää\r\n2\tYö\t\r\n", "utf-16"),
        ("Nimeke\tAsiasanat\r\nSää\tsää\r\nYö\t\r\n", "utf-8"),
        ("Sää\tsää\r\nYö\työ\r\n", "utf-16"),
        (f"Sää\t<{A}>\nYö\t<{B}>\n", "utf-8"),
    ],
)
def test_a_table_saved_as_txt_is_a_table(write, content, encoding):
    path = write("a.txt", content, encoding)
    first, second = read_corpus(path)
    assert (first.text, len(first.subjects), second.text) == ("Sää", 1, "Yö")
    assert [d.text for d in read_corpus(path, input_format="txt")] == [content]


@pytest.mark.parametrize(
    "text",
    [
        "\tSisennetty kappale.\r\n\tToinen kappale.\r\n",
        "Sisältö\r\n1\tJohdanto\r\n2\tTulokset\r\nTekstiä.\r\n",
        "Otsikko\tKoirat\r\n\r\nKoira haukkuu.\r\nSe on iloinen.\r\n",
    ],
)
def test_prose_with_tabs_is_one_document(write, text):
    assert list(read_corpus(write("a.txt", text, "utf-16"))) == [Document(text, "a.txt")]


@pytest.mark.parametrize(
    ("name", "top", "row", "end"),
    [
        ("a.tsv", "", "%s\tx\n", ""),
        ("a.csv", "title,year\n", "%s,2020\n", ""),
        ("a.jsonl", "", '{"text": "%s"}\n', ""),
        ("a.xml", "<c>", "<dc><title>%s</title></dc>", "</c>"),
        ("a.ttl", "", '[] <http://purl.org/dc/terms/title> "%s" .\n', ""),
    ],
)
def test_a_record_keeps_its_id_when_rows_are_moved_or_added(write, name, top, row, end):
    def ids(*texts):
        path = write(name, top + "".join(row % text for text in texts) + end)
        return [document.id for document in read_corpus(path)]

    dog, cat = ids("Koira", "Kissa")
    new, *others = ids("Susi", "Kissa", "Koira", "Kissa")
    assert others == [cat, dog, f"{cat}~2"]
    assert len({new, dog, cat}) == 3
    assert re.fullmatch(rf"{name}:[0-9a-f]{{12}}", dog)


def test_own_keys_in_json(write):
    entry = {"nro": 7, "id": "x", "Nimi": "Koirat", "text": "Hau.", "luokka": ["koira"]}
    entry["metadata"] = {"hinta": 5, "vuosi": 2020}
    path = write("a.jsonl", json.dumps(entry))
    columns = {"id": "nro", "title": "nimi", "subjects": "luokka", "ignore": "Hinta"}
    assert list(read_corpus(path, columns=columns)) == [
        Document(
            "Koirat\n\nHau.", "7", (Subject(None, "koira"),), {"title": "Koirat", "vuosi": "2020"}
        )
    ]
    with pytest.raises(InputError, match="no record has a column or key 'hinat'"):
        list(read_corpus(path, columns={"ignore": "hinat"}))
