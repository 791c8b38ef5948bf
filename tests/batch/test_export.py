import gzip
import json
import stat

import openpyxl
import pyoxigraph
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdflib import DCTERMS, RDFS, Graph, Literal, URIRef

from asiasana import Document, Mention, Subject, Suggestion
from asiasana.errors import InputError
from asiasana.export import to_graph, write

BASE = "https://example.org/docs/"
CATS, DOGS = "https://example.org/cats", "https://example.org/dogs"
RESULTS = [
    (
        Document(
            "Kissa ja koira",
            "eläimet/1 a.txt",
            (Subject(CATS), Subject(None, "Lemmikit ")),
            {"title": 'Otsikko "<&>" \\', "oma kenttä": "arvo"},
        ),
        [
            Suggestion(CATS, "kissat", None, 0.875, (Mention(0, 5, "Kissa"),)),
            Suggestion(DOGS, "koirat", "59.1", 0.5, (Mention(9, 14, "koira"),)),
        ],
    ),
    (Document("Lemmikki", "urn:nbn:fi-fe1"), [Suggestion(None, "lemmikit", None, 0.25)]),
    (Document("", "empty"), []),
]
FIRST = URIRef(BASE + "el%C3%A4imet/1%20a.txt")
SYNTAXES = {"ttl": "turtle", "nt": "nt", "rdf": "xml", "jsonld": "json-ld"}


def select(graph, query):
    return {tuple(term.toPython() for term in row) for row in graph.query(query)}


def test_json_lines(tmp_path):
    write(RESULTS, tmp_path / "out.jsonl")
    first, *rest = map(json.loads, (tmp_path / "out.jsonl").read_text("utf-8").splitlines())
    assert first["document_id"] == "eläimet/1 a.txt"
    assert first["results"][1] == {"uri": DOGS, "label": "koirat", "notation": "59.1", "score": 0.5}
    keyphrase = {"uri": None, "label": "lemmikit", "notation": None, "score": 0.25}
    assert rest == [
        {"document_id": "urn:nbn:fi-fe1", "results": [keyphrase]},
        {"document_id": "empty", "results": []},
    ]


def test_json_lines_have_mentions_on_request(tmp_path):
    write(RESULTS[:1], tmp_path / "out.jsonl", mentions=True)
    results = json.loads((tmp_path / "out.jsonl").read_bytes())["results"]
    assert results[1]["mentions"] == [{"start": 9, "end": 14, "text": "koira"}]


@pytest.mark.parametrize("id", ["a\nb", "a\u2028b\x85", "half \ud83d"])
def test_any_id_stays_on_its_line(tmp_path, id):
    write([(Document("", id), [])], tmp_path / "out.jsonl")
    (line,) = (tmp_path / "out.jsonl").read_text("utf-8").splitlines()
    assert json.loads(line)["document_id"] == id


def test_a_document_has_its_metadata_and_all_subjects():
    graph = to_graph(RESULTS, base_uri=BASE, metadata=["Oma kenttä"], language="fi")
    subjects = set(map(str, graph.objects(FIRST, DCTERMS.subject)))
    assert subjects == {CATS, DOGS, BASE + "keyword/lemmikit"}
    assert graph.value(FIRST, DCTERMS.title) == Literal('Otsikko "<&>" \\')
    assert graph.value(FIRST, URIRef(BASE + "field/oma_kenttä")) == Literal("arvo")
    assert graph.value(URIRef(DOGS), RDFS.label) == Literal("koirat", "fi")


@pytest.mark.parametrize(
    ("name", "uri"),
    [
        ("date.issued", DCTERMS.issued),
        ("contributor.author", DCTERMS.creator),
        ("identifier.isbn", BASE + "field/identifier.isbn"),
        ("1. osa.", BASE + "field/_x31_._osa_x2E_"),
    ],
)
def test_field_names(tmp_path, name, uri):
    results = [(Document("", "1", metadata={name: "arvo"}), [])]
    write(results, tmp_path / "out.ttl", base_uri=BASE, metadata=[name])
    assert list(Graph().parse(tmp_path / "out.ttl").predicates(None, Literal("arvo"))) == [
        URIRef(uri)
    ]


def test_the_text_is_written_on_request():
    text = (FIRST, URIRef("https://schema.org/text"), Literal("Kissa ja koira"))
    assert text in to_graph(RESULTS, base_uri=BASE, text=True)
    assert text not in to_graph(RESULTS, base_uri=BASE)


def test_human_and_machine_subjects_are_told_apart():
    found = select(
        to_graph(RESULTS, base_uri=BASE),
        f"""SELECT ?subject ?kind (COALESCE(?score, -1) AS ?sure) {{
            ?a oa:hasTarget <{FIRST}> ; oa:hasBody ?subject ; prov:wasAttributedTo/a ?kind .
            OPTIONAL {{ ?a itsrdf:taConfidence ?score }} }}""",
    )
    person, machine = (f"http://www.w3.org/ns/prov#{k}" for k in ("Person", "SoftwareAgent"))
    assert found == {
        (CATS, person, -1),
        (BASE + "keyword/lemmikit", person, -1),
        (CATS, machine, 0.875),
        (DOGS, machine, 0.5),
    }


def test_a_free_keyword_is_one_resource_for_all_documents():
    graph = to_graph(RESULTS, base_uri=BASE)
    (keyword,) = select(graph, "SELECT ?keyword { ?keyword a skos:Concept }")
    documents = set(graph.subjects(DCTERMS.subject, URIRef(*keyword)))
    assert documents == {FIRST, URIRef("urn:nbn:fi-fe1")}


def test_mentions_are_web_annotations_on_request():
    query = """SELECT ?concept ?start ?end ?text {
        ?a oa:hasBody ?concept ; oa:hasTarget ?passage .
        ?passage oa:hasSource/dct:title [] ;
            oa:hasSelector [ oa:start ?start ; oa:end ?end ], [ oa:exact ?text ] }"""
    assert select(to_graph(RESULTS), query) == set()
    expected = {(CATS, 0, 5, "Kissa"), (DOGS, 9, 14, "koira")}
    assert select(to_graph(RESULTS, mentions=True), query) == expected


@pytest.mark.parametrize(
    ("id", "base", "uri"),
    [
        ("7", None, "urn:asiasana:7"),
        ("10024/7", "https://hdl.example.org", "https://hdl.example.org/10024/7"),
        ("titles.tsv:7", BASE, BASE + "titles.tsv:7"),
        ("../a?b#c%20", BASE, BASE + "%2E%2E/a%3Fb%23c%2520"),
        ("https://example.com/a b", BASE, "https://example.com/a%20b"),
        ("URN:NBN:fi:1", BASE, "URN:NBN:fi:1"),
        ("http://[::1]/x[1]", BASE, "http://[::1]/x%5B1%5D"),
        ("http://example.org:abc/x", BASE, BASE + "http://example.org:abc/x"),
    ],
)
def test_document_uris(id, base, uri):
    graph = to_graph([(Document("", id), [])], base_uri=base)
    assert graph.value(None, DCTERMS.identifier, Literal(id)) == URIRef(uri)


@pytest.mark.parametrize(
    "base", ["example.org/docs", "https://example.org/my docs/", "http://a:b/", "http://a:"]
)
def test_a_base_must_be_a_uri(base):
    with pytest.raises(InputError, match="not an absolute URI"):
        to_graph([], base_uri=base)


@pytest.mark.parametrize("gz", ["", ".gz"])
@pytest.mark.parametrize("ending", SYNTAXES)
@pytest.mark.parametrize("results", [RESULTS, []], ids=["some", "none"])
def test_every_syntax_says_the_same(tmp_path, monkeypatch, results, ending, gz):
    monkeypatch.setattr("asiasana.export.writing._BATCH", 1)
    path, settings = tmp_path / f"out.{ending}{gz}", {"base_uri": BASE, "mentions": True}
    settings["language"] = "fi"
    write(results, path, **settings)
    data = gzip.decompress(path.read_bytes()) if gz else path.read_bytes()
    graph = Graph().parse(data=data, format=SYNTAXES[ending])
    assert set(graph) == set(to_graph(results, **settings))


AWKWARD = st.text(st.sampled_from("aä1 .:/#%<>&\"'\\{}[]|^`@_\n\r\t\x7f\u2028²😀"), min_size=1)


@pytest.mark.parametrize("ending", [*SYNTAXES, "nq", "trig"])
@given(id=AWKWARD, name=AWKWARD, text=AWKWARD)
def test_users_text_stays_text_for_a_strict_parser(tmp_path_factory, ending, id, name, text):
    path, text = tmp_path_factory.getbasetemp() / f"strict.{ending}", f"x{text}x"
    subjects = (Subject(None, text), Subject(f"https://example.org/{id}"), Subject(f"_{id}"))
    write([(Document("", id, subjects, {name: text}), [])], path, metadata=["all"])
    quads = list(pyoxigraph.parse(path=path))
    fields = [q.object.value for q in quads if q.predicate.value.startswith("urn:asiasana:field/")]
    assert fields == [text]
    assert sum(quad.predicate.value == str(DCTERMS.subject) for quad in quads) == 3


def test_characters_that_xml_forbids_become_spaces(tmp_path):
    write([(Document("", "1", metadata={"title": "a\x0cb\0c"}), [])], tmp_path / "out.rdf")
    assert list(Graph().parse(tmp_path / "out.rdf").objects(None, DCTERMS.title)) == [
        Literal("a b c")
    ]


def test_an_unknown_ending_lists_the_known(tmp_path):
    with pytest.raises(InputError, match=r"out\.doc.*\.jsonl, \.ttl"):
        write(RESULTS, tmp_path / "out.doc")


def test_a_failure_leaves_the_earlier_file_and_nothing_else(tmp_path):
    def failing():
        yield from RESULTS * 500
        raise KeyboardInterrupt

    path = tmp_path / "out.ttl"
    path.write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        write(failing(), path)
    assert path.read_text() == "earlier"
    assert list(tmp_path.iterdir()) == [path]


def test_a_private_file_behind_a_link_stays_so(tmp_path):
    real, link = tmp_path / "real.jsonl", tmp_path / "link.jsonl"
    real.touch(0o600)
    link.symlink_to(real)
    write(RESULTS, link)
    assert link.is_symlink()
    assert len(real.read_bytes().splitlines()) == 3
    assert stat.S_IMODE(real.stat().st_mode) == 0o600


def test_a_replaced_file_keeps_a_mode_that_the_umask_would_narrow(tmp_path):
    for name in "out.jsonl", "out.xlsx":
        (tmp_path / name).touch()
        (tmp_path / name).chmod(0o666)
        write(RESULTS, tmp_path / name)
        assert stat.S_IMODE((tmp_path / name).stat().st_mode) == 0o666


URI_LIKE = st.lists(st.sampled_from([*"[]:/@#?%.a1 ", "::1", "v1.x", "ä", "\ufdd0", "\x85"]))


@given(start=st.sampled_from(["http://", "urn:", "doi:", "oai:"]), rest=URI_LIKE)
def test_whatever_looks_like_a_uri_loads_into_a_store(tmp_path_factory, start, rest):
    path, name = tmp_path_factory.getbasetemp() / "uris.nq", start + "".join(rest)
    write([(Document("", name, (Subject(name),)), [])], path)
    store = pyoxigraph.Store()
    store.load(path=path)
    query = (
        f"SELECT ?id {{ GRAPH ?g {{ ?d <{DCTERMS.identifier}> ?id ; <{DCTERMS.subject}> [] }} }}"
    )
    assert [row["id"].value for row in store.query(query)] == [name]


def test_rows_that_one_sheet_cannot_hold_go_on_in_the_next(tmp_path, monkeypatch):
    monkeypatch.setattr("asiasana.plumbing.tables.MAX_XLSX_ROWS", 3)
    write([(Document("", name), []) for name in "abcde"], tmp_path / "out.xlsx")
    sheets = openpyxl.load_workbook(tmp_path / "out.xlsx").worksheets
    assert [[cell.value for cell in sheet["A"]] for sheet in sheets] == [
        ["document_id", "a", "b"],
        ["document_id", "c", "d"],
        ["document_id", "e"],
    ]
