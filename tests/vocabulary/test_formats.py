import gzip
import json
import random

import pytest
import rdflib
from rdflib.namespace import SKOS

from asiasana import Vocabulary
from asiasana.errors import InputError, LimitError
from asiasana.plumbing.tables import write_table

SAMPLE = """
    :a a skos:Concept ; skos:prefLabel "eläimet"@fi, "djur"@sv ; skos:notation "1" .
    :b a skos:Concept ; skos:prefLabel "kissat"@fi ; skos:altLabel "katit"@fi, "mirrit"@fi ;
        skos:broader :a ; skos:related :c .
    :c a skos:Concept ; skos:prefLabel "hiiret, \\"pienet\\" & <isot>"@fi .
    :d a skos:Concept ; skos:prefLabel "vanha"@fi ; owl:deprecated true ; dct:isReplacedBy :b .
"""
XML = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
  xmlns:skos="http://www.w3.org/2004/02/skos/core#">
<skos:Concept rdf:about="http://example.org/a"><skos:prefLabel>%s</skos:prefLabel></skos:Concept>
</rdf:RDF>"""


def saved(folder, name, content):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


@pytest.mark.parametrize("syntax", ["turtle", "xml", "pretty-xml", "nt", "json-ld"])
@pytest.mark.parametrize("name", ["v.owl", "v.gz"])
def test_every_syntax_gives_the_same_vocabulary(turtle, tmp_path, syntax, name):
    path = turtle(SAMPLE)
    data = rdflib.Graph().parse(path).serialize(format=syntax, encoding="utf-8")
    other = saved(tmp_path, name, gzip.compress(data) if name == "v.gz" else data)
    assert Vocabulary.load(other).fingerprint == Vocabulary.load(path).fingerprint


def test_neither_order_nor_division_into_files_matters(turtle, tmp_path):
    path = turtle(SAMPLE + ':c skos:prefLabel "rotat"@fi . :group skos:memberList (:a :b) .')
    lines = rdflib.Graph().parse(path).serialize(format="nt").splitlines(keepends=True)
    blanks = [line for line in lines if "_:" in line or "rotat" in line or "hiiret" in line]
    lines = sorted(set(lines) - set(blanks))
    for seed in range(4):
        random.Random(seed).shuffle(lines)
        halves = "".join(lines[:9] + blanks), "".join(lines[9:])
        paths = [saved(tmp_path, f"{n}.nt", half) for n, half in enumerate(halves)]
        assert Vocabulary.load(paths).fingerprint == Vocabulary.load(path).fingerprint


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(turtle, tmp_path, encoding):
    declared = {"utf-8-sig": "UTF-8", "cp1252": "ISO-8859-1"}.get(encoding, encoding)
    xml = f'<?xml version="1.0" encoding="{declared}"?>' + XML % "eläimet"
    for text in (turtle(SAMPLE).read_text(encoding="utf-8"), xml):
        path = saved(tmp_path, "v", text.replace("\n", "\r\n").encode(encoding))
        assert Vocabulary.load(path).label(0, "fi") == "eläimet"


def test_uris_are_opaque(load):
    uris = ["#relative", "http://example.org/(A)_b", "http://example.org/%C3%A4", "urn:x:ä"]
    vocabulary = load("".join(f'<{uri}> a skos:Concept ; skos:prefLabel "x" .' for uri in uris))
    assert list(vocabulary.uris) == sorted(uris)


def test_internal_entities_are_expanded(tmp_path):
    path = saved(tmp_path, "v.rdf", "<!DOCTYPE rdf:RDF [<!ENTITY e 'kissat'>]>" + XML % "&e;")
    assert Vocabulary.load(path).label(0, "fi") == "kissat"


def test_external_entities_are_refused(tmp_path):
    other = saved(tmp_path, "other.txt", "private")
    doctype = f'<!DOCTYPE rdf:RDF [<!ENTITY e SYSTEM "{other.as_uri()}">]>'
    with pytest.raises(InputError, match=r"line 3: .*external entity"):
        Vocabulary.load(saved(tmp_path, "v.rdf", doctype + XML % "&e;"))


def test_entities_cannot_grow_without_bound(tmp_path):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    doctype = f'<!DOCTYPE rdf:RDF [<!ENTITY e0 "{"x" * 1000}">{entities}]>'
    with pytest.raises(InputError, match="amplification"):
        Vocabulary.load(saved(tmp_path, "v.rdf", doctype + XML % "&e9;"))


@pytest.mark.parametrize(
    "content",
    [
        '{"a":' * 300 + "1" + "}" * 300,
        '{"a":' * 100_000 + "1" + "}" * 100_000,
        XML % ("<a>" * 100_000),
        XML % ("x" * 20_000),
        "<a> <b> " + "<<( <a> <b> " * 100_000,
        '<a> <b> """' + "x" * 17_000_000,
        json.dumps({"@context": {f"t{n}": f"t{n + 1}:x" for n in range(5_000)}}),
    ],
    ids=["JSON", "deeper JSON", "XML", "label", "triples", "open quote", "context"],
)
def test_limits(tmp_path, content):
    with pytest.raises(LimitError, match=r"v\.rdf.* over"):
        Vocabulary.load(saved(tmp_path, "v.rdf", content))


def test_deeply_nested_turtle_is_read(load):
    depth = 50_000
    assert len(load(":a :p " + "[ :p " * depth + ":b" + " ]" * depth + " .", "a")) == 1


TRIPLE = '<http://example.org/a> <http://www.w3.org/2004/02/skos/core#prefLabel> "a" .\n'


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("v.ttl", TRIPLE + "<a> <b> .", "line 2: this is not valid Turtle"),
        ("v.ttl", TRIPLE + TRIPLE[:-9], "line 2: this is not valid Turtle"),
        ("v.ttl", "", "found no concepts"),
        ("v.ttl", "<a> a <b> .", "found no concepts"),
        ("v.ttl", "<!DOCTYPE html><html></html>", "web page"),
        ("v.obo", "format-version: 1.2\n\n[Term]\nid: GO:1\n", r"\.owl edition"),
        ("v.ttl", b"%PDF-1.4\n\xff", "PDF"),
        ("v.ttl.gz", gzip.compress(TRIPLE.encode() * 20_000)[:-20], "cut short"),
        ("v.rdf", (XML % "a")[:-10], "line 4: this is not valid XML"),
        ("v.rdf", '<?xml version="1.0"?><a>b</a>', "not valid RDF/XML"),
        ("v.rdf", (XML % "a").replace("<skos:pref", "\nx<skos:pref"), "line 4: .* RDF/XML"),
        ("v.json", '{"a": ' + "1" * 9_000 + "}", "found no concepts"),
        ("v.jsonld", '{\n"@id": }', "line 2: this is not valid JSON"),
        ("v.csv", "id,name\n1,kissat\n", "uri, label_fi"),
        ("v.csv", "uri,label_fi\nkissat,kissat\n", "line 2: 'kissat' is not a URI"),
        ("v.csv", "uri,label_fi\n,kissat\n", "line 2: this row has no URI"),
        ("v.csv", "uri,label_fi\n", "found no concepts"),
        ("v.csv", "uri,label_fi,deprecated\nurn:a,a,true\n", "every concept is deprecated"),
        ("v.tsv", "<urn:a>\ta\n<urn:b> b\n", "line 2: this line has no label"),
        ("v.tsv", "<urn:a>\ta\nb\t<urn:b>\n", "line 2: 'b' is not a URI"),
        ("v.tsv", "a text\t<urn:a>\n", "<URI> TAB label"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_bad_input_is_named(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message) as caught:
        Vocabulary.load(saved(tmp_path, name, content))
    assert name in str(caught.value) and caught.value.remedy


@pytest.mark.parametrize("ending", [".csv", ".tsv", ".xlsx", ".csv.gz"])
def test_a_table_says_what_rdf_says(turtle, tmp_path, ending):
    a, b, c, d = (f"http://example.org/{name}" for name in "abcd")
    header = "URI notation label_fi Label_SV alt_label_fi broader related deprecated replaced_by"
    rows = [
        [f"<{a}>", "1", "eläimet", "djur"],
        [b, "", "kissat", "", "mirrit | katit", a, c],
        [c, "", 'hiiret, "pienet" & <isot>'],
        [d, "", "vanha", "", "", "", "", "TRUE", b],
    ]
    write_table(path := tmp_path / f"v{ending}", header.split(), rows)
    assert Vocabulary.load(path).fingerprint == Vocabulary.load(turtle(SAMPLE)).fingerprint


def test_headless_tsv(tmp_path):
    text = 'Oma sanasto\n\n<urn:a>\t"Hyvä" tapa\t1.1\r\nurn:b\t"a ""b"", c"\t\t\n'
    vocabulary = Vocabulary.load(saved(tmp_path, "v.tsv", text.encode("cp1252")))
    assert vocabulary.labels("fi").texts == ['"Hyvä" tapa', 'a "b", c']
    assert (vocabulary.notation(0), vocabulary.languages) == ("1.1", ())


@pytest.mark.parametrize(
    ("name", "concepts"),
    [
        ("vocabularies/yso.ttl.gz", 35_999),
        ("vocabularies/gnd.csv", 41_218),
        ("vocabularies/agrovoc-en.rdf.gz", 28_174),
        ("vocabularies/ykl.ttl.gz", 2_406),
        ("formats/vocabularies/puho-excerpt.ttl", 14),
        ("formats/vocabularies/skosify-dctype.in.rdf", 12),
        ("formats/vocabularies/skosmos-cycle.ttl", 4),
        ("formats/vocabularies/skosmos-xl.ttl", 1),
        ("formats/vocabularies/skosmos-yso.ttl", 270),
    ],
)
def test_published_vocabularies(shared, name, concepts):
    assert len(Vocabulary.load(shared / name)) == concepts


def test_a_domain_ontology_keeps_its_one_root(shared):
    vocabulary = Vocabulary.load(shared / "vocabularies/pto.ttl.gz")
    assert len(vocabulary) + len(vocabulary.former_uris) == 24_148
    assert vocabulary.summary().roots == 1
    police = vocabulary.index("http://www.yso.fi/onto/yso/p3398")
    assert vocabulary.uris[police] == "http://paikkatiedot.fi/def/1001001/p102"


def test_labels_and_links_agree_with_rdflib(shared):
    path = shared / "formats/vocabularies/slm-skos.ttl"
    graph, vocabulary = rdflib.Graph().parse(path), Vocabulary.load(path)
    for concept, uri in enumerate(map(rdflib.URIRef, vocabulary.uris)):
        for label in graph.objects(uri, SKOS.prefLabel):
            assert vocabulary.label(concept, label.language) == " ".join(label.split())
        broader = {vocabulary.uris[parent] for parent in vocabulary.broader[concept]}
        assert broader == set(map(str, graph.objects(uri, SKOS.broader)))


def test_the_command_summarises_and_reports_repairs(run, turtle):
    path = turtle(SAMPLE + ":a skos:broader :a .")
    summary = json.loads(run("vocabulary", path, "--json").stdout)
    assert [summary[key] for key in ("concepts", "broader", "related", "roots")] == [3, 1, 1, 2]
    assert summary["labels"]["fi"] == {"preferred": 3, "alternative": 2, "hidden": 0}
    printed = run("vocabulary", path).stdout
    assert "1  retired concepts replaced, such as http://example.org/d" in printed
    assert "1  broader links of a concept to itself left out" in printed


@pytest.mark.parametrize("name", ["v.ttl.gz", "v.csv.gz"])
def test_too_much_gzip_is_refused_before_any_of_it_is_parsed(tmp_path, monkeypatch, name):
    monkeypatch.setattr("asiasana.plumbing.files.MAX_BYTES", 3_000_000)
    with pytest.raises(LimitError, match="unpacks"):
        Vocabulary.load(saved(tmp_path, name, gzip.compress(b"no syntax\n" * 500_000)))
