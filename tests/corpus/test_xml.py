import pytest

from asiasana import Document, Subject, Suggestion, export, read_corpus
from asiasana.corpus.xmlstream import XmlStream
from asiasana.errors import InputError, LimitError

DIALECTS = {
    "oai_dc": """<o:dc xmlns:o="o" xmlns:dc="d"><dc:title>Sää</dc:title>
        <dc:subject>lumi</dc:subject>
        <dc:description>&lt;p&gt;Sataa&nbsp;lunta.&lt;/p&gt;</dc:description></o:dc>""",
    "kk": """<metadata><field schema="dc" element="title" value="Sää"/>
        <field element="description" qualifier="abstract" value="Sataa lunta."/>
        <field element="description" qualifier="provenance" value="Submitted by"/>
        <field element="subject" qualifier="yso" value="lumi"/></metadata>""",
    "dim": """<dim><field element="title">Sää</field><field element="subject">lumi</field>
        <field element="description" qualifier="abstract">Sataa lunta.</field></dim>""",
    "xoai": """<metadata><element name="dc">
        <element name="title"><element name="fi"><field name="value">Sää</field></element></element>
        <element name="subject"><element name="yso"><element name="none">
          <field name="value">lumi</field><field name="confidence">-1</field>
        </element></element></element>
        <element name="description"><element name="abstract"><element name="fi">
          <field name="value">Sataa lunta.</field></element></element></element>
        </element></metadata>""",
    "mods": """<mods><titleInfo><title>Sää</title></titleInfo><abstract>Sataa lunta.</abstract>
        <subject><topic>lumi</topic></subject></mods>""",
}
WEATHER = Document(
    "Sää\n\nSataa lunta.",
    "oai:x:1",
    (Subject(None, "lumi"),),
    {"title": "Sää", "abstract": "Sataa lunta."},
)


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("encoding", ["utf-8", "iso-8859-1"])
def test_oai_pmh_replies(write, dialect, encoding):
    reply = f"""
    <?xml version="1.0" encoding="{encoding}"?>
    <OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/"><ListRecords>
    <record><header status="deleted"><identifier>oai:x:0</identifier></header></record>
    <record><header><identifier>oai:x:1</identifier></header>
    <metadata>{DIALECTS[dialect]}</metadata></record></ListRecords></OAI-PMH>"""
    assert list(read_corpus(write("a.xml", reply, encoding))) == [WEATHER]


def test_real_dublin_core(shared):
    folder = shared / "formats" / "records"
    kk, plain, qualified = read_corpus(
        folder / n for n in ("oai-pmh-dspace-kk.xml", "oai_dc.xml", "qdc1.xml")
    )
    assert (
        kk.text == "<\"Cool Stuff\", like 'this': Dublin Core & MARC21 ♥ >\n\nExample description"
    )
    assert [s.label for s in kk.subjects] == ["esimerkit", "tietotekniikka", "ohjelmointi"]
    assert kk.dspace.handle == kk.metadata["identifier"] == "10024/456"
    assert plain.text.startswith("Test case prioritization")
    assert len(qualified.subjects) == 10
    assert "lannoitteet" not in f"{qualified.text}{qualified.metadata}"


@pytest.mark.parametrize(
    ("content", "error", "message"),
    [
        ("<c><record><title>a</title></record><record><tit", InputError, "cut short"),
        ("<c>\n<record><title>a</b></record></c>", InputError, "line 2.*mismatch"),
        ("<normit><normi>a</normi></normit>", InputError, "--mapping"),
        ('<OAI-PMH><error code="badVerb"/></OAI-PMH>', InputError, "badVerb"),
        ("koira,kissa", InputError, "not XML"),
        ("", InputError, "empty"),
        ("<a>" * 300, LimitError, "256 deep"),
    ],
    ids=range(7),
)
def test_faults_are_named(write, content, error, message):
    with pytest.raises(error, match=message):
        list(read_corpus(write("a.xml", content)))


def test_entities_neither_reach_outside_nor_explode(write):
    private = write("private.txt", "PRIVATE")
    outside = f'<!DOCTYPE dc [<!ENTITY e SYSTEM "{private.as_uri()}">]><dc><title>&e;</title></dc>'
    with pytest.raises(InputError, match="External entities are not read"):
        list(read_corpus(write("a.xml", outside)))
    steps = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    growing = f'<!DOCTYPE dc [<!ENTITY e0 "ab">{steps}]><dc><title>&e%d;</title></dc>'
    assert [d.text for d in read_corpus(write("b.xml", growing % 1))] == ["ab" * 10]
    with pytest.raises(LimitError):
        list(read_corpus(write("c.xml", growing % 9)))


def test_the_tree_holds_only_the_latest_records(write):
    path = write("a.xml", "<c>" + "<record><title>Koira &auml;</title></record>" * 20_000 + "</c>")
    with path.open("rb") as file:
        sizes = [(len(b), len(b[0].getparent())) for b in XmlStream(file, path).batches(["record"])]
    assert sum(count for count, _ in sizes) == 20_000
    assert max(held for _, held in sizes) < 2000


NORMS = """<normit xmlns:m="urn:m"><ryhmä nimi="R">
  <normi tunnus="N1" m:tila="voimassa"><nimi>Aseet</nimi>
    <sanat><s>ase</s><s>huolto; öljy</s></sanat>
    <kuvaus><p>Yksi.</p><p>Kaksi.</p></kuvaus>
    <liite>liitteet\\a.txt</liite><liite>b.txt</liite></normi>
  <normi tunnus="N2" m:tila="kumottu"><nimi>Toinen</nimi></normi></ryhmä></normit>"""
MAPPING = """
id = "@tunnus"
title = "nimi"
abstract = "kuvaus"
subjects = "sanat/s"
attachments = "liite"
[fields]
tila = "@m:tila"
"""


@pytest.mark.parametrize(
    ("records", "ids"),
    [
        ("normi", ["N1", "N2"]),
        ("/normit/*/normi", ["N1", "N2"]),
        ("//normi[@m:tila='voimassa']", ["N1"]),
        ("//normi[1] | //muu", ["N1"]),
    ],
)
def test_a_mapping_joins_fields_and_attachments(write, tmp_path, records, ids):
    write("in/liitteet/a.txt", "Liite A")
    write("in/b.txt", "Liite B")
    write("in/a.xml", NORMS)
    mapping = write("m.toml", f'record = "{records}"{MAPPING}')
    documents = list(read_corpus(tmp_path / "in", mapping=mapping))
    assert [document.id for document in documents] == ids
    assert documents[0] == Document(
        "Aseet\n\nYksi.\nKaksi.\n\nLiite A\n\nLiite B",
        "N1",
        tuple(Subject(None, label) for label in ("ase", "huolto", "öljy")),
        {"title": "Aseet", "abstract": "Yksi.\nKaksi.", "tila": "voimassa"},
    )


def test_a_mapping_may_look_outside_the_record_in_a_long_file(write):
    path = write("a.xml", "<c>" + "<r>a</r>" * 20_000 + "<end>z</end></c>")
    mapping = write("m.toml", 'record = "/c/r[position() > 19998]"\ntitle = "."\ntext = "../end"')
    assert [d.text for d in read_corpus(path, mapping=mapping)] == ["a\n\nz"] * 2


@pytest.mark.parametrize(
    "name", ["../private.txt", "{folder}/private.txt", "link.txt", "file://{folder}/private.txt"]
)
def test_an_attachment_outside_the_folder_is_not_read(write, tmp_path, name):
    path = write("in/a.xml", f"<c><r><f>{name.format(folder=tmp_path)}</f></r><r><t>a</t></r></c>")
    (tmp_path / "in" / "link.txt").symlink_to(write("private.txt", "PRIVATE"))
    mapping, errors = write("m.toml", 'record = "r"\ntitle = "t"\nattachments = "f"'), []
    assert [d.text for d in read_corpus(path, mapping=mapping, on_error=errors.append)] == ["a"]
    assert "is outside" in str(errors[0])


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ("title: nimi", "not TOML"),
        ('otsikko = "nimi"', "not a key"),
        ('title = "nimi["', "not XPath"),
        ('title = "x:nimi"', "declare each prefix"),
        ('record = "r"\ntitle = "nimi"', 'no element matches //r.*x = "urn:n"'),
    ],
)
def test_a_faulty_mapping(write, mapping, message):
    path = write("a.xml", '<c xmlns="urn:n"><r><nimi>a</nimi></r></c>')
    with pytest.raises(InputError, match=message):
        list(read_corpus(path, mapping=write("m.toml", mapping)))


def test_rdf_descriptions(write):
    turtle = """@prefix dct: <http://purl.org/dc/terms/> . @prefix s: <https://schema.org/> .
    @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
    <oai:x:1> dct:abstract "Sataa lunta."@fi ; dct:title "Sää" ; dct:subject "lumi" .
    <urn:b> s:name "Susi" ; s:about <urn:wolf> ; s:author [ s:name "Toimitus" ] .
    <urn:wolf> a skos:Concept ; skos:prefLabel "susi" ; dct:description "Peto" ."""
    assert list(read_corpus(write("a.ttl", turtle))) == [
        WEATHER,
        Document(
            "Susi", "urn:b", (Subject("urn:wolf", "susi"),), {"title": "Susi", "author": "Toimitus"}
        ),
    ]


def test_rdf_xml_in_a_file_called_xml(write):
    content = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
    xmlns:dc="http://purl.org/dc/elements/1.1/"><rdf:Description rdf:about="oai:x:1">
    <dc:title>Sää</dc:title><dc:description>Sataa lunta.</dc:description>
    <dc:subject><rdf:Bag><rdf:li>lumi</rdf:li></rdf:Bag></dc:subject></rdf:Description></rdf:RDF>"""
    assert list(read_corpus(write("a.xml", content))) == [WEATHER]


@pytest.mark.parametrize("ending", [".ttl", ".nt", ".rdf", ".jsonld"])
def test_our_own_rdf_reads_back_without_the_machines_subjects(tmp_path, ending):
    document = Document(
        "Sää\n\nSataa.",
        "a b.txt",
        (Subject("urn:snow", "lumi"), Subject(None, "räntä")),
        {"title": "Sää"},
    )
    suggestions = [
        Suggestion("urn:snow", "lumi", None, 0.9),
        Suggestion("urn:rain", "sade", None, 0.5),
    ]
    export.write([(document, suggestions)], tmp_path / f"a{ending}", text=True)
    assert list(read_corpus(tmp_path / f"a{ending}")) == [document]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (b"a\x0bb\x00c\x1f", "a b c"),
        (b"a&#11;b&#x1;c&#0;d&#xFFFE;", "a b c d"),
        (b"a\xef\xbf\xbfb", "a b"),
        (b"p\xe4\xe4 ja y\xc3\xb6 \x96 1", "pää ja yö – 1"),
        (b"&#55357;&#56832; &#xD83D;x &#146;", "😀 \ufffdx ’"),
        (b"R&D; A & B &amp; p < 0,05 <3 &#;", "R&D; A & B & p < 0,05 <3 &#;"),
        (b"&auml;&rsquo;&check;", "ä’✓"),
        (b"<![CDATA[a & b < c]]> &", "a & b < c &"),
        (b"a &amp;amp; b &amp;amp;amp; &amp;#228; &amp;auml; &amp;copy=1", "a & b & ä ä &copy=1"),
    ],
)
@pytest.mark.parametrize("padding", [0, 65_400, 65_440])  # astride the end of a block
def test_a_stray_character_costs_no_record(write, written, meant, padding):
    titles = b"eka" + b" " * padding, written, b"vika"
    records = b"".join(b"<dc><title>%s</title></dc>" % title for title in titles)
    path = write("a.xml", b'<?xml version="1.0" encoding="UTF-8"?><c>%s</c>' % records)
    assert [document.text for document in read_corpus(path)] == ["eka", meant, "vika"]


def test_cdata_longer_than_a_block_is_kept(write):
    text = "a > b & c " * 20_000
    [document] = read_corpus(write("a.xml", f"<dc><title><![CDATA[{text}]]>&</title></dc>"))
    assert document.text == f"{text}&"


@pytest.mark.parametrize("dialect", DIALECTS)
def test_entities_escaped_twice_are_undone_in_every_field(write, dialect):
    record = (
        DIALECTS[dialect].replace("lumi", "T&amp;amp;K").replace("Sää", "S&amp;auml;&amp;#228;")
    )
    record = record.replace("lunta.", "lunta&amp;#46;")
    [document] = read_corpus(write("a.xml", f"<record>{record}</record>"))
    assert (document.text, document.subjects) == (WEATHER.text, (Subject(None, "T&K"),))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("declared", ["", "UTF-8", "ISO-8859-1"])
def test_a_file_saved_again_under_its_old_declaration(write, declared, encoding):
    top = f'<?xml version="1.0" encoding="{declared}"?>' if declared else ""
    [document] = read_corpus(write("a.xml", f"{top}<dc><title>Hyvää yötä</title></dc>", encoding))
    assert document.text == "Hyvää yötä"


@pytest.mark.parametrize(
    ("value", "text"),
    [("a<br>b", "a\nb"), ("<p>a<p>b</p>", "a\n\nb"), ("<a@b.fi> x<y", "<a@b.fi> x<y")],
)
def test_tags_that_do_not_pair_up_in_a_value_lose_no_record(write, value, text):
    record = f"<record><dc:description>{value}</dc:description></record>"
    path = write("a.xml", f'<c xmlns:dc="http://purl.org/dc/elements/1.1/">{record * 4000}</c>')
    assert [document.text for document in read_corpus(path)] == [text] * 4000
