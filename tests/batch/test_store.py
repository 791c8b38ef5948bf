"""The RDF as a real store sees it, week after week."""

import re
from pathlib import Path

import pyoxigraph
import pytest

from asiasana import Document, Indexer, Subject, annotate, convert, read_corpus
from asiasana.errors import InputError
from asiasana.export.statements import NAMESPACES

ROOT = Path(__file__).parents[2]
SKOS = NAMESPACES["skos"]
BASE, EX = "https://example.org/docs/", "https://example.org/asiasana/"
DOG = Document("Naapurin koira haukkuu öisin.", "a.txt")
CAT = Document("Kissa nukkuu.", "https://example.com/b", metadata={"language": "fin; swe"})
TABLE = """id;title;description;dc.description.provenance;dc.contributor.author;Puhelin
1;Koirat;Luottamuksellinen kuvaus;Submitted by a@example.org;Kivi, Aleksis;040 123
"""


def select(store, query):
    rows = store.query(query, prefixes=NAMESPACES, use_default_graph_as_union=True)
    return {tuple(term and term.value for term in row) for row in rows}


@pytest.fixture
def load(example_indexer, tmp_path):
    def call(documents, store=None, ending="nq", indexer=example_indexer, **options):
        store, path = pyoxigraph.Store() if store is None else store, tmp_path / f"a.{ending}"
        annotate(indexer, documents, path, base_uri=BASE, jobs=1, **options)
        store.load(path=path)
        return store

    return call


def test_each_document_has_a_graph_that_is_whole_by_itself(load):
    store = load([DOG, CAT], mentions=True)
    assert set(store) == set(load([DOG, CAT], ending="trig", mentions=True))
    assert {q.triple for q in store} == {
        q.triple for q in load([DOG, CAT], None, "nt", mentions=True)
    }
    assert not list(store.quads_for_pattern(None, None, None, pyoxigraph.DefaultGraph()))
    query = """SELECT ?g ?d { GRAPH ?g { [] oa:hasTarget ?d ; prov:wasGeneratedBy/prov:used [] ;
        prov:wasAttributedTo/a prov:SoftwareAgent ; oa:hasBody/rdfs:label [] .
        ?d a foaf:Document } }"""
    assert select(store, query) == {
        (f"{BASE}graph/a.txt", f"{BASE}a.txt"),
        (f"{BASE}graph/https://example.com/b", CAT.id),
    }


def test_the_manuals_recipe_replaces_a_load_and_leaves_the_rest(load):
    page = (ROOT / "docs/triple-store.md").read_text("utf-8")
    recipe = re.search(r"^DELETE .*?^}", page, re.DOTALL | re.MULTILINE)[0]
    other = pyoxigraph.Quad(*[pyoxigraph.NamedNode(f"{BASE}other")] * 4)
    store = load([DOG, CAT])
    store.add(other)
    store.update(recipe.replace("https://example.org/documents/", BASE))
    later = [Document("Metsässä on sieniä.", "a.txt")]
    assert set(load(later, store)) == {*load(later), other}


def test_identity_follows_the_model_and_the_text(load, example_indexer, tmp_path):
    renamed = tmp_path / "v.ttl"
    renamed.write_text((ROOT / "vocabularies/example.ttl").read_text().replace("hundar", "vovvar"))
    store = load([DOG])
    first = set(store)
    assert set(load([DOG], store)) == first
    load([Document("Koira ja toinen koira.", DOG.id)], store)
    load([DOG], store, indexer=Indexer.untrained(example_indexer.vocabulary))
    load([DOG], store, indexer=Indexer.untrained(renamed))
    load([DOG], store, indexer=example_indexer.update(renamed))
    assert len(select(store, "SELECT ?a { ?a a prov:Activity }")) == 5
    assert len(select(store, "SELECT ?m { [] prov:used ?m }")) == 4
    twice = "SELECT ?a { ?a ?p ?x, ?y FILTER(?x != ?y) ?a a oa:Annotation }"
    assert not select(store, twice)


def test_languages_and_the_words_around_a_mention(load):
    store = load([DOG, CAT], mentions=True, label_language="sv,en")
    assert select(store, f"SELECT ?l (LANG(?l) AS ?t) {{ <{EX}dogs> rdfs:label ?l }}") == {
        ("hundar", "sv"),
        ("dogs", "en"),
    }
    assert select(store, "SELECT ?id ?l { [] dct:identifier ?id ; dct:language ?l }") == {
        (DOG.id, "fi"),
        (CAT.id, "fi"),
        (CAT.id, "sv"),
    }
    around = 'SELECT ?p ?s { [] oa:exact "koira" ; oa:prefix ?p ; oa:suffix ?s }'
    assert select(store, around) == {("Naapurin ", " haukkuu öisin.")}
    assert not select(load([DOG], mentions=True, text=False), around)


def test_a_label_is_tagged_with_the_language_that_it_is_in(load, tmp_path):
    (tmp_path / "v.csv").write_text(f"uri,label_fi,label_sv\n{EX}1,koirat,\n{EX}2,kissat,katter\n")
    documents = [Document(DOG.text, "a", (Subject(f"{EX}2"),))]
    store = load(documents, indexer=Indexer.untrained(tmp_path / "v.csv"), label_language="sv")
    labels = "SELECT ?l (LANG(?l) AS ?t) { [] dct:subject/rdfs:label ?l }"
    assert select(store, labels) == {("koirat", "fi"), ("katter", "sv")}


@pytest.mark.parametrize("ending", ["ttl", "nq", "jsonl", "csv"])
def test_only_descriptive_metadata_is_written_unless_asked_for(run, tmp_path, ending):
    (source := tmp_path / "in.csv").write_text(TABLE)
    output = tmp_path / f"out.{ending}"
    assert "puhelin" in run("convert", source, "-o", output).stderr
    written = output.read_text("utf-8")
    assert ("Kivi" in written, "a@example" in written, "040" in written) == (True, False, False)
    run("convert", source, "-o", output, "--metadata", "Puhelin")
    written = output.read_text("utf-8")
    assert ("a@example" in written, "040 123" in written) == (False, True)


def test_no_text_leaves_out_a_description_too(tmp_path):
    (source := tmp_path / "in.csv").write_text(TABLE)
    convert(source, tmp_path / "out.trig", text=False)
    [document] = read_corpus(tmp_path / "out.trig")
    assert document.text == "Koirat"


@pytest.mark.parametrize(
    ("name", "option"),
    [
        ("a.csv", {"base_uri": BASE}),
        ("a.tsv", {"metadata": "x"}),
        ("a.jsonl", {"language": "sv"}),
        ("a.ttl", {"analyzer": "none"}),
        ("a.ttl", {"report": "report.csv"}),
    ],
)
def test_convert_refuses_an_option_that_would_do_nothing(tmp_path, monkeypatch, name, option):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=f"--{next(iter(option))[:4]}"):
        convert(ROOT / "corpora/example.jsonl", name, **option)
    assert not list(tmp_path.iterdir())


def test_the_fields_that_a_mapping_names_have_been_asked_for(tmp_path):
    (tmp_path / "a.xml").write_text("<a><nimi>Koirat</nimi><osasto>Esikunta</osasto></a>")
    (tmp_path / "a.toml").write_text('title = "nimi"\n[fields]\nOsasto = "osasto"')
    convert(tmp_path / "a.xml", tmp_path / "a.nt", mapping=tmp_path / "a.toml")
    assert '<urn:asiasana:field/osasto> "Esikunta"' in (tmp_path / "a.nt").read_text()


def test_a_merged_concept_keeps_all_its_uris_and_marc_has_ysos(load, tmp_path):
    own, yso = f"{EX}own", "http://www.yso.fi/onto/yso/p1"
    (tmp_path / "own.ttl").write_text(
        f'<{own}> a <{SKOS}Concept> ; <{SKOS}prefLabel> "koirat"@fi ; <{SKOS}exactMatch> <{yso}> .'
    )
    (tmp_path / "yso.ttl").write_text(
        f'<{yso}> a <{SKOS}Concept> ; <{SKOS}prefLabel> "koirat"@fi .'
    )
    indexer = Indexer.untrained([tmp_path / "own.ttl", tmp_path / "yso.ttl"])
    given = Document("", "b", (Subject(yso), Subject(own)))
    store = load([DOG, given], indexer=indexer, limit=1)
    rows = select(store, "SELECT ?d ?s ?o { ?d dct:subject ?s . ?s skos:exactMatch ?o }")
    assert sorted((row[0][-1], {*row[1:]}) for row in rows) == [
        ("b", {own, yso}),
        ("t", {own, yso}),
    ]
    annotate(indexer, [DOG], tmp_path / "a.xml", limit=1)
    annotate(indexer, tmp_path / "a.xml", tmp_path / "b.xml", limit=1)
    written = re.findall('code="[20]">(.*?)<', (tmp_path / "b.xml").read_text())
    assert written == ["yso/fin", yso]
