"""What `annotate` makes of files as such: their ids, their pages, and when it parses them."""

import json

import pyoxigraph
import pytest

from asiasana import annotate, read_corpus
from asiasana.corpus.readers import pdf as pdf_reader
from asiasana.errors import InputError
from asiasana.export.statements import NAMESPACES


def test_with_a_root_a_file_has_one_id_however_it_is_named(write, tmp_path, monkeypatch):
    path = write("docs/2026/a.txt", "Koira")
    monkeypatch.chdir(path.parent)
    for named in path, "a.txt", ".", "..", "../2026/a.txt":
        for root in tmp_path / "docs", "..":
            assert [d.id for d in read_corpus(named, root=root)] == ["2026/a.txt"]
    for named in write("b.txt", "Kissa"), "-":
        with pytest.raises(InputError, match="not within"):
            read_corpus(named, root="..")


def test_a_mention_in_a_pdf_has_its_page(example_indexer, write, pdf, tmp_path):
    lines = ["Kissa nukkuu sohvalla.", None, "Naapurin koira haukkuu."]
    source = write("a.pdf", pdf([[(400, line)] if line else [] for line in lines]))
    for name in "a.jsonl", "a.ttl":
        annotate(example_indexer, source, tmp_path / name, mentions=True, limit=5)
    results = json.loads((tmp_path / "a.jsonl").read_bytes())["results"]
    pages = {m["text"]: m["page"] for each in results for m in each["mentions"]}
    assert (pages["Kissa"], pages["koira"]) == (1, 3)
    (store := pyoxigraph.Store()).load(path=tmp_path / "a.ttl")
    query = """SELECT ?page { [] oa:hasSelector [ oa:exact "koira" ],
        [ a oa:FragmentSelector ; rdf:value ?page ] }"""
    assert [row[0].value for row in store.query(query, prefixes=NAMESPACES)] == ["page=3"]


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_update_parses_only_changed_files(
    example_indexer, write, pdf, tmp_path, monkeypatch, jobs
):
    parsed, read = tmp_path / "parsed", pdf_reader.read_pdf

    def watched(source):
        with parsed.open("a") as log:
            log.write(source.name[0])
        return read(source)

    def update():
        parsed.write_text("")
        annotate(example_indexer, tmp_path / "in", tmp_path / "a.nq.gz", jobs=jobs, update=True)
        names = "".join(sorted(parsed.read_text()))
        annotate(example_indexer, tmp_path / "in", tmp_path / "b.nq.gz", jobs=1)
        assert (tmp_path / "a.nq.gz").read_bytes() == (tmp_path / "b.nq.gz").read_bytes()
        return names

    monkeypatch.setattr(pdf_reader, "read_pdf", watched)
    monkeypatch.setattr("asiasana.suggesting._BATCH_CHARACTERS", 420)
    for name, text in zip("abcd", ["Koira haukkuu.", "Kissa", "Metsä", "Järvi"], strict=True):
        write(f"in/{name}.pdf", pdf([[(400, text)]]))
    update()
    write("in/b.pdf", pdf([[(400, "Musiikki soi.")]]))
    write("in/c.key", "oma sana")
    assert update() == "bc" or jobs > 1  # a spawned worker is not watched
    write("in/0.jsonl", '{"document_id": "d.pdf", "text": "Kirjasto"}')  # takes a file's id
    assert update() == "d" or jobs > 1
