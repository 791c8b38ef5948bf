import json
from pathlib import Path

import docx
import pytest
import rdflib
from lxml import etree
from rdflib.namespace import DCTERMS, RDFS

from asiasana import Subject, convert, read_corpus
from asiasana.plumbing import tables

EX = "https://example.org/asiasana/"
TABLE = """Tunnus;Nimeke;Tiivistelmä;Asiasanat;Vuosi
1;Pennut;Hoito-opas.;"koira; Kissanpäivät";2020
2;Metsän puut;Kuusi on puu.;"Koirat ; kuusi; kissanpäivä";
3;Sanoja;;kieli;
"""


@pytest.fixture
def table(write):
    return write("books.csv", TABLE)


@pytest.mark.parametrize("ending", [".jsonl", ".jsonl.gz", ".tsv", ".csv", ".xlsx"])
def test_a_corpus_has_the_concepts_and_no_free_keywords(table, vocabulary, tmp_path, ending):
    report = convert(table, tmp_path / f"out{ending}", vocabulary)
    assert report.counts == {"matched": 3, "by_context": 1, "ambiguous": 1, "free": 2, "unknown": 0}
    documents = list(read_corpus(tmp_path / f"out{ending}"))
    labels = [
        [vocabulary.label(vocabulary.index(s.uri), "fi") for s in d.subjects] for d in documents
    ]
    assert labels == [["koirat"], ["koirat", "kuusi (puut)"], []]
    assert documents[0].text.split() == ["Pennut", "Hoito-opas."]
    if ending != ".tsv":
        assert (documents[0].id, documents[0].metadata["vuosi"]) == ("1", "2020")


def test_rdf_has_one_resource_for_each_free_keyword(table, vocabulary, tmp_path):
    convert(table, tmp_path / "out.ttl", vocabulary, base_uri="https://x.example/")
    graph = rdflib.Graph().parse(tmp_path / "out.ttl")
    first, second = (
        set(graph.objects(rdflib.URIRef(f"https://x.example/{n}"), DCTERMS.subject)) for n in "12"
    )
    [keyword] = (first & second) - {rdflib.URIRef(f"{EX}dogs")}
    assert list(map(str, graph.objects(keyword, RDFS.label))) == ["Kissanpäivät"]


def test_the_command_lists_homonyms_for_a_person(run, table, example_vocabulary, tmp_path):
    outputs = ["--output", tmp_path / "a.jsonl", "--report", tmp_path / "r.xlsx", "--json"]
    result = run("convert", table, "--vocabulary", example_vocabulary, *outputs)
    assert (result.exit_code, json.loads(result.stdout)["ambiguous"]) == (0, 1)
    assert "ambiguous: 'kieli' (1) in 3: kieli (" in result.stderr
    _, row = next(tables.read_table(tmp_path / "r.xlsx", lambda names: "outcome" in names))
    senses = {"kieli (anatomia)", "kieli (soittimet)", "kieli (viestintä)"}
    assert (row["subject"], set(row["labels"].split(" | ")), row["documents"]) == (
        "kieli",
        senses,
        "3",
    )


def test_no_input_is_overwritten(run, table, write, tmp_path):
    text, subjects = write("a.txt", "Koira"), write("a.tsv", "koirat")
    for arguments in (
        [table, "--output", table],
        [table, "--output", tmp_path / "b.jsonl", "--report", table],
        [text, "--output", subjects],
    ):
        result = run("convert", *arguments)
        assert (result.exit_code, "overwrite" in result.stderr) == (1, True)
    assert (table.read_text(), subjects.read_text()) == (TABLE, "koirat")


def test_subjects_are_in_the_vocabularys_language_by_default(write, tmp_path):
    vocabulary = write("v.csv", "uri,label_en,alt_label_en\nurn:x:dogs,dogs,hounds\n")
    convert(write("a.tsv", "A\tdog\nB\thound\n"), tmp_path / "b.jsonl", vocabulary)
    found = [document.subjects for document in read_corpus(tmp_path / "b.jsonl")]
    assert found == [(Subject("urn:x:dogs", "dogs"),)] * 2


def test_a_report_that_cannot_be_written_is_refused_first(run, table, tmp_path):
    output = tmp_path / "a.jsonl"
    result = run("convert", table, "--output", output, "--report", tmp_path / "r.xls")
    assert (".csv, .tsv, .xlsx." in result.stderr, output.exists()) == (True, False)


def test_an_unreadable_document_is_reported_and_the_rest_written(run, write, tmp_path):
    output, broken = write("out.jsonl", "old"), write("a.pdf", "no PDF")
    assert (run("convert", broken, "-o", output).exit_code, output.read_text()) == (1, "old")
    write("b.key", "koirat")
    result = run("convert", broken, write("b.txt", "Koira"), "-o", output)
    assert (result.exit_code, "a.pdf" in result.stderr) == (3, True)
    assert [d.subjects for d in read_corpus(output)] == [(Subject(None, "koirat"),)]


def test_the_workflow_of_the_thesis(run, vocabulary, example_vocabulary, write, tmp_path):
    """XML metadata with Word attachments, through to a search by a broader concept."""
    examples = list(read_corpus(Path(__file__).parents[2] / "corpora" / "example.jsonl"))[:40]
    root, word = etree.Element("normit"), docx.Document()
    paragraph = word.add_paragraph()
    for document in examples:
        title, _, paragraph.text = document.text.partition("\n")
        word.save(tmp_path / f"{document.id}.docx")
        norm = etree.SubElement(root, "normi", tunnus=document.id, liite=f"{document.id}.docx")
        etree.SubElement(norm, "nimi").text = title
        for subject in document.subjects:
            label = vocabulary.label(vocabulary.index(subject.uri), "fi")
            etree.SubElement(norm, "asiasana").text = f"{label.capitalize()} "
    source = write("normit.xml", etree.tostring(root))
    mapping = 'record = "normi"\nid = "@tunnus"\ntitle = "nimi"\nattachments = "@liite"\n'
    with_subjects = write("m.toml", mapping + 'subjects = "asiasana"')
    corpus, model, output = (tmp_path / name for name in ("corpus.ttl", "model", "out.ttl"))
    terms = ["--vocabulary", example_vocabulary, "--jobs", "1"]

    assert run("convert", source, "--mapping", with_subjects, *terms, "-o", corpus).exit_code == 0
    gold = [[subject.uri for subject in document.subjects] for document in examples]
    assert [[subject.uri for subject in d.subjects] for d in read_corpus(corpus)] == gold

    result = run("crossvalidate", corpus, *terms, "--folds", "2", "--json")
    assert json.loads(result.stdout)["metrics"]["f1@5"] > 0.4

    assert run("train", corpus, *terms, "--model", model).exit_code == 0
    options = ["--mapping", write("bare.toml", mapping), "--base-uri", "https://x.example/"]
    assert (
        run("annotate", source, *options, "--model", model, "-o", output, "--jobs", "1").exit_code
        == 0
    )
    graph = rdflib.Graph().parse(output).parse(example_vocabulary)
    query = f"SELECT ?d WHERE {{ ?d dct:subject/skos:broader+ <{EX}mammals> }}"
    found = {str(row.d) for row in graph.query(query)}
    assert "https://x.example/example-01" in found  # about dogs, and never says "nisäkäs"
    assert len(found) < 10
