"""Every format holds what the reviewer decided."""

import csv
import json

import openpyxl
import pyoxigraph
import pytest

from asiasana import Document, Subject, read_corpus
from asiasana.review import Collection, Database, Decision, export

YSO, AI = "http://www.yso.fi/onto/yso/p", " $7 (dpenmw)AI"
TITLE = "245 00 $a Koirat ja kissat Suomessa"
PREFIXES = """PREFIX oa: <http://www.w3.org/ns/oa#> PREFIX prov: <http://www.w3.org/ns/prov#>
    PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#> PREFIX dct: <http://purl.org/dc/terms/>"""


def field(number, label, code="fin", tag="650", link=""):
    return f"{tag}  7 {link}$a {label} $2 yso/{code} $0 {YSO}{number}"


def accept(number):
    return Decision(f"{YSO}{number}", "")


def reject(what):
    return Decision(*((None, what) if isinstance(what, str) else (f"{YSO}{what}", "")), "reject")


@pytest.fixture
def reviewed(indexer, tmp_path):
    def review(documents, **decisions):
        collection = Collection(Database(tmp_path / "review.sqlite"), "p")
        collection.add(documents, indexer)
        for name, step in decisions.items():
            collection.decide(1, name, step)
            collection.finish(1, name)

        def exported(ending):
            export(collection, indexer, tmp_path / f"out.{ending}")
            return tmp_path / f"out.{ending}"

        return exported

    return review


def select(path, query):
    store = pyoxigraph.Store()
    store.load(path=path)
    return {tuple(term.value for term in row) for row in store.query(PREFIXES + query)}


def test_all_formats_agree(reviewed, catalogue, dump):
    record = [
        TITLE,
        "600 04 $a Kissat",
        field(1, "koirat", link="$8 1\\p ") + AI,
        field(2, "kissat", link="$8 2\\p ") + AI,
        field(3, "sisu"),
        field(4, "etätyö"),
        field(4, "distansarbete", "swe"),
        field(94426, "Suomi", tag="651", link="$8 3\\p ") + AI,
        *(f"883 0  $8 {link}\\p $a kone" for link in "123"),
    ]
    step = [accept(1), reject(2), reject(4), accept(99999), Decision(None, "uusi sana")]
    exported = reviewed(read_corpus(catalogue(record)), Aino=step)
    expected = [
        *record[:2],
        field(99999, "1900-luku", tag="648"),
        field(1, "koirat"),
        record[4],
        record[7],
        "653  0 $a uusi sana",
        record[-1],
    ]
    assert dump(exported("mrc")) == dump(exported("xml")) == expected
    statuses = {"koirat": "accepted", "1900-luku": "accepted", "uusi sana": "accepted"}
    statuses |= {"sisu": "given", "Suomi": "machine"}
    rows = list(openpyxl.load_workbook(exported("xlsx")).active.values)
    assert {row[3]: row[6] for row in rows[1:]} == statuses
    rows = csv.DictReader(exported("csv").read_text("utf-8-sig").splitlines(), delimiter=";")
    assert {row["label"]: row["status"] for row in rows} == statuses
    results = json.loads(exported("jsonl").read_bytes())["results"]
    assert {each["label"]: each["status"] for each in results} == statuses
    credits = "SELECT ?s ?by { [] oa:hasBody/rdfs:label ?s ; prov:wasAttributedTo/rdfs:label ?by }"
    assert {(label, by.split()[0]) for label, by in select(exported("ttl"), credits)} == {
        *((label, "Aino") for label in ("koirat", "1900-luku", "uusi sana")),
        *(("koirat", "Asiasana"), ("koirat", "the"), ("Suomi", "the"), ("sisu", "whoever")),
    }
    [back] = read_corpus(exported("mrc"))  # what was checked is gold now
    assert {s.label for s in back.subjects} == statuses.keys() - {"Suomi"}


def test_of_a_field_only_what_was_shown_and_rejected_goes(reviewed, catalogue, dump):
    record = [
        "080    $a 641",
        "082 04 $a 100",
        TITLE,
        "650  7 $6 880-01 $a sobaki $2 x",
        "650  7 $a hoito $x kissat $2 ysa",
        "650  7 $a kissat $z Lappi $2 ysa",
        "653    $a Kissat $a lystit",
        "655  7 $a kissat $2 x",
        "880  7 $6 650-01 $a собаки $2 x",
    ]
    step = [reject(2), reject("SOBAKI"), reject("UDC 641"), Decision(None, "DDC 100")]
    assert dump(reviewed(read_corpus(catalogue(record)), A=step)("mrc")) == [
        "082 04 $a 100",
        TITLE,
        "650  7 $a hoito $2 ysa",
        "651  7 $a Lappi $2 ysa",
        "653    $a lystit",
        "655  7 $a kissat $2 x",
        "880  7 $6 650-00 $a собаки $2 x",
    ]


def test_a_tie_removes_nothing_and_a_retired_uri_goes_with_its_successor(reviewed, catalogue, dump):
    record = [TITLE, field(1, "koirat"), field(5, "kaukotyö")]
    exported = reviewed(read_corpus(catalogue(record)), A=[reject(1), reject(4)], B=[accept(1)])
    assert dump(exported("mrc")) == record[:2]


def test_a_pasted_text_keeps_its_title_and_its_review_is_credited_to_the_reviewer(reviewed, dump):
    exported = reviewed([Document("Hei!\nKoirat haukkuvat.", "a")], Aino=[accept(1)])
    title = "Hei! Koirat haukkuvat."
    assert select(exported("ttl"), "SELECT ?t { [] dct:title ?t }") == {(title,)}
    assert select(exported("ttl"), "SELECT ?n { [] a prov:Person ; rdfs:label ?n }") == {("Aino",)}
    assert openpyxl.load_workbook(exported("xlsx")).active["B2"].value == title
    assert f"245 00 $a {title}" in dump(exported("mrc"))


def test_a_brief_record_keeps_the_subjects_that_nobody_rejected(reviewed, dump):
    document = Document("Sisu", "a", (Subject(None, "sisu"), Subject(None, "kissat")))
    lines = dump(reviewed([document], A=[reject(2)])("mrc"))
    assert [line for line in lines if line[0] == "6"] == [field(3, "sisu")]
