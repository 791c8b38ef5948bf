import io
from contextlib import suppress

import pymarc
import pytest
from hypothesis import given
from hypothesis import strategies as st

from asiasana import Document, Subject, Suggestion, export, read_corpus
from asiasana.corpus.marc import MarcRecord
from asiasana.errors import InputError

YSO = "http://www.yso.fi/onto/yso/"
DOG = Suggestion(f"{YSO}p5319", "koira", None, 0.9)
CAT = Suggestion(f"{YSO}p19378", "kissa", None, 0.5)
FINLAND = Suggestion(f"{YSO}p94426", "Suomi", None, 0.25)


def field(tag, indicators, *parts):
    return pymarc.Field(
        tag, pymarc.Indicators(*indicators), [pymarc.Subfield(p[0], p[1:]) for p in parts]
    )


def record(number="1"):
    made = pymarc.Record(force_utf8=True)
    made.add_field(
        pymarc.Field("001", data=number),
        field("245", "10", "aKoirat & yöt :", "bopas /", "cTekijä."),
        field("520", "  ", "aHoito-ohjeita."),
        field("650", " 7", "83\\u", "akoira", "2yso/fin", f"0{DOG.uri}"),
        field("650", " 7", "83\\u", "ahund", "2yso/swe", f"0{DOG.uri}"),
        field("650", " 7", "ahoito", "zLappi", "2ysa"),
        field("700", "1 ", "aToinen, Tekijä."),
        field("LOW", "  ", "aOMA"),
    )
    return made


def read_back(path):
    if path.suffix == ".xml":
        return pymarc.parse_xml_to_array(str(path))
    return list(pymarc.MARCReader(path.read_bytes()))


def enrich(source, target, suggestions, **settings):
    export.write([(d, suggestions) for d in read_corpus(source)], target, **settings)
    return read_back(target)


@pytest.mark.parametrize("name", ["a.mrc", "a.xml"])
def test_title_and_abstract_are_the_text_and_subjects_the_gold(write, name):
    data = record().as_marc() if name == "a.mrc" else pymarc.record_to_xml(record())
    assert list(read_corpus(write(name, data))) == [
        Document(
            "Koirat & yöt : opas\n\nHoito-ohjeita.",
            "1",
            (Subject(DOG.uri, "koira"), Subject(None, "hoito"), Subject(None, "Lappi")),
            {
                "title": "Koirat & yöt : opas",
                "abstract": "Hoito-ohjeita.",
                "contributor": "Toinen, Tekijä",
            },
        )
    ]


@pytest.mark.parametrize("ending", [".mrc", ".xml"])
def test_subjects_are_added_as_finnish_libraries_expect(write, tmp_path, ending):
    source, first, second = (
        write("a.mrc", record().as_marc()),
        tmp_path / f"b{ending}",
        tmp_path / f"c{ending}",
    )
    suggestions = [DOG, FINLAND, CAT]
    [enriched] = enrich(source, first, suggestions)
    old = list(map(str, record().fields))
    assert list(map(str, enriched.fields)) == [
        *old[:6],
        rf"=650  \7$akissa$2yso/fin$0{CAT.uri}$7(dpenmw)AI",
        rf"=651  \7$aSuomi$2yso/fin$0{FINLAND.uri}$7(dpenmw)AI",
        *old[6:],
    ]
    enrich(first, second, suggestions, marc_883=True)
    assert second.read_bytes() == first.read_bytes()
    assert list(read_corpus(first)) == list(read_corpus(source))  # a machine's subjects are no gold


def test_883_is_linked_by_a_number_not_in_use(write, tmp_path):
    source = write("a.mrc", record().as_marc())
    [enriched] = enrich(source, tmp_path / "b.mrc", [CAT], marc_883=True, language="sv")
    added, provenance = enriched.get_fields("650")[-1], enriched["883"]
    assert (added["8"], added["2"]) == ("4\\p", "yso/swe")
    assert (provenance.indicator1, provenance["8"], provenance["c"]) == ("0", "4\\p", "0.50")
    assert provenance["a"].startswith("Asiasana") and len(provenance["d"]) == 8


def test_other_vocabularies_and_documents_that_are_not_marc(tmp_path):
    suggestions = [
        Suggestion("http://x.example/oulu", "Oulu", None, 0.5),
        Suggestion("http://urn.fi/URN:NBN:fi:au:ykl:67.45", "Koirat", "67.45", 0.5),
    ]
    results = [(Document("Otsikko\nTeksti", "a.txt"), suggestions)]
    export.write(results, tmp_path / "a.mrc", places=frozenset({suggestions[0].uri}))
    assert [str(f) for f in read_back(tmp_path / "a.mrc")[0].fields if f.tag != "008"] == [
        "=001  a.txt",
        rf"=084  \\$a67.45$2ykl$0{suggestions[1].uri}$7(dpenmw)AI",
        "=245  00$aOtsikko.",
        r"=651  \4$aOulu$0http://x.example/oulu$7(dpenmw)AI",
    ]


@pytest.mark.parametrize("title", [b"P\xe8a\xe8a", "Pää".encode()], ids=["MARC-8", "UTF-8"])
def test_a_leader_that_says_marc8(write, title):
    content = b"00\x1fa" + title + b"\x1e"
    head = b"%05dnam  2200037   4500245%04d00000\x1e" % (38 + len(content), len(content))
    assert [d.text for d in read_corpus(write("a.mrc", head + content + b"\x1d"))] == ["Pää"]


def test_a_damaged_record_spoils_no_other(write):
    good, errors = record().as_marc(), []
    data = good + b"\r\n" + good[:50] + good[60:] + record("3").as_marc() + good[:99]
    assert [d.id for d in read_corpus(write("a.mrc", data), on_error=errors.append)] == ["1", "3"]
    assert [error.problem[:15] for error in errors] == ["record 2 cannot", "record 4 is cut"]


def test_a_full_record_is_kept_and_one_too_large_refused(tmp_path):
    def document(size):
        fields = [("500", "  \x1fa" + "x" * 9900)] * 10 + [("500", "  \x1fa" + "x" * size)]
        return Document("", "1", marc=MarcRecord("00000nam a2200000 i 4500", fields))

    export.write([(document(780), [CAT])], tmp_path / "a.mrc")
    assert len(read_back(tmp_path / "a.mrc")[0].fields) == 11
    with pytest.raises(InputError, match="MARCXML"):
        export.write([(document(2000), [CAT])], tmp_path / "b.mrc")


@given(
    st.lists(st.lists(st.text("aä€ $\\😀", min_size=1).map("a".__add__), min_size=1), min_size=1)
)
def test_iso2709_agrees_with_pymarc(contents):
    theirs = pymarc.Record(
        force_utf8=True, fields=[field("500", "1 ", *parts) for parts in contents]
    )
    ours = MarcRecord.from_iso2709(theirs.as_marc()[:-1])
    assert [content.split("\x1f")[1:] for _, content in ours.fields] == contents
    assert ours.as_iso2709() == theirs.as_marc()


@given(st.integers(0, 300), st.integers(1, 20), st.binary(max_size=20))
def test_damage_raises_only_value_errors(start, length, junk):
    data = record().as_marc()[:-1]
    with suppress(ValueError):
        assert (
            len(MarcRecord.from_iso2709(data[:start] + junk + data[start + length :]).fields) == 8
        )


@pytest.mark.parametrize("ending", ["mrc", "xml"])
def test_records_come_before_the_file_is_read_through(monkeypatch, ending):
    many = (record().as_marc() if ending == "mrc" else pymarc.record_to_xml(record())) * 10_000
    stream = io.BytesIO(many if ending == "mrc" else b"<collection>%s</collection>" % many)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(stream))
    assert next(read_corpus("-", input_format=ending)).id == "1"
    assert stream.tell() < len(many) / 5


@pytest.mark.parametrize("ending", [".mrc", ".xml"])
@pytest.mark.parametrize(
    "name",
    ["marc-thesis1.xml", "marc_geo.xml", "melinda-2records.xml", "melinda.mrc", "yso-650.mrc"],
)
def test_real_records_keep_every_field(shared, tmp_path, name, ending):
    source = shared / "formats" / "records" / name
    enriched = enrich(source, tmp_path / f"a{ending}", [CAT])
    for before, after in zip(read_back(source), enriched, strict=True):
        kept = [str(f) for f in after.fields if "(dpenmw)AI" not in str(f)]
        # One 008 has control characters, which XML cannot hold.
        assert kept == [
            str(f).replace("\x1f", "\\" if ending == ".xml" else "\x1f") for f in before.fields
        ]
        assert len(after.fields) == len(kept) + 1
    if source.suffix == ending == ".mrc":
        enrich(source, tmp_path / "same.mrc", [])
        assert (tmp_path / "same.mrc").read_bytes() == source.read_bytes()


def test_genres_with_a_uri_are_subjects_and_what_883_calls_a_machines_is_not(write):
    novels = "http://urn.fi/URN:NBN:fi:au:slm:s518"
    made = pymarc.Record(force_utf8=True)
    made.add_field(
        field("245", "10", "aKoirat"),
        field("650", " 7", "81.1\\p", "akoira", f"0{DOG.uri}"),
        field("650", " 7", "82\\p", "akissa", f"0{CAT.uri}"),
        field("655", " 7", "aromaanit", f"0{novels}"),
        field("655", " 7", "aoppaat"),
        field("883", "0 ", "81\\p", "akone"),
        field("883", "2 ", "82\\p", "aihminen"),
    )
    [document] = read_corpus(write("a.mrc", made.as_marc()))
    assert document.subjects == (Subject(CAT.uri, "kissa"), Subject(novels, "romaanit"))
