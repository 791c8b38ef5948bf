import unicodedata

import pytest

from asiasana import Subject, read_corpus
from asiasana.corpus.catalogue import machine_subjects
from asiasana.corpus.subjects import SubjectMapper

GND, YKL = "https://d-nb.info/gnd/", "http://urn.fi/URN:NBN:fi:au:ykl:"


def raw(*titles, leader=b" "):
    contents = (b"00\x1fa" + title + b"\x1e" for title in titles)
    head = b"%05dnam %b2200037   4500245%04d00000\x1e"
    return b"".join(head % (38 + len(c), leader, len(c)) + c + b"\x1d" for c in contents)


def texts(tmp_path, data, **options):
    (tmp_path / "a.mrc").write_bytes(data)
    problems = []
    found = [d.text for d in read_corpus(tmp_path / "a.mrc", on_error=problems.append, **options)]
    return found, [problem.problem for problem in problems]


@pytest.mark.parametrize("leader", [b" ", b"a"])
@pytest.mark.parametrize(
    "title",
    ["Metsänhoito", "Hyvä", "Päivä", "Äiti", "Åbo", "Frågor", "Müller", "Été à Paris", "Smørbrød"],
)
def test_latin1_is_read_whatever_the_leader_says(tmp_path, title, leader):
    assert texts(tmp_path, raw(title.encode("latin-1"), leader=leader)) == ([title], [])


@pytest.mark.parametrize(
    "title",
    [
        "Hyvää yötä",
        "España",
        "Dvořák",
        "Café",
        "Smørbrød",
        "Łódź",
        "История",
        "1939–1945",
        "Ḥadīth",
    ],
)
def test_marc8_as_yaz_writes_it(catalogue, title):
    lines = [f"245 00 $a {unicodedata.normalize('NFD', title)}"]
    path = catalogue(lines, convert=["-f", "utf8", "-t", "marc8lossless", "-l", "9=32"])
    assert [document.text for document in read_corpus(path)] == [title]


def test_the_other_records_settle_one_that_could_be_either(tmp_path):
    either = b"Mus\xe9e"
    assert texts(tmp_path, raw(either, b"Y\xf6"))[0] == ["Musée", "Yö"]
    assert texts(tmp_path, raw(either, b"Y\xe8o"))[0] == ["Musě", "Yö"]
    [problem] = texts(tmp_path, raw(either))[1]
    assert "MARC-8 or Latin-1" in problem


@pytest.mark.parametrize("leader", [b" ", b"a"])
def test_a_cut_character_spoils_nothing_else(tmp_path, caplog, leader):
    data = raw("Hyvää yötä".encode()[:-1], "Hinta 5 € tai 6€".encode()[:-1], leader=leader)
    assert texts(tmp_path, data) == (["Hyvää yöt", "Hinta 5 € tai 6"], [])
    assert "record 2: a subfield ends in half a UTF-8 character" in caplog.text


@pytest.mark.parametrize(
    "title",
    [
        "Hyvää".encode() + " yöpalaa".encode("latin-1"),
        "Metsänhoito".encode("cp850"),
        "Metsänhoito".encode("mac-roman"),
        "История".encode("cp1251"),
        b"Mets\xc8anhoito",  # ISO 6937
    ],
)
def test_other_encodings_are_refused_and_the_rest_read(tmp_path, title):
    found, [problem] = texts(tmp_path, raw(title, b"Koira"))
    assert found == ["Koira"]
    assert "encoding" in problem or "UTF-8" in problem


@pytest.mark.parametrize(
    ("title", "encoding", "text"),
    [(b"Mus\xe9e", "MARC-8", "Musě"), (b"Mus\xe9e", "latin-1", "Musée"), (b"Y\x94", "cp850", "Yö")],
)
def test_a_named_encoding_is_followed(tmp_path, title, encoding, text):
    assert texts(tmp_path, raw(title, "Yö".encode()), encoding=encoding) == ([text, "Yö"], [])


@pytest.mark.parametrize(("was", "now"), [("latin-1", "utf-8"), ("utf-8", "latin-1")])
def test_a_file_that_was_converted_as_text_is_read_in_spite_of_its_lengths(tmp_path, was, now):
    data = raw("Hyvää yötä".encode(was), b"Koira").decode(was).encode(now)
    assert texts(tmp_path, data) == (["Hyvää yötä", "Koira"], [])
    assert texts(tmp_path, data.replace(b"Hyv", b"H"))[0] == ["Koira"]


def test_fields_in_their_own_script_are_read_as_those_that_they_stand_for(catalogue):
    [document] = read_corpus(
        catalogue(
            [
                "245 10 $6 880-01 $a Sobaki / $c N.",
                "880 10 $6 245-01/(N $a Собаки / $c Н.",
                "880    $6 520-00/(N $a О собаках.",
                "880  4 $6 650-00/(N $a Животные",
                "880    $6 500-00/(N $a Примечание",
            ]
        )
    )
    assert document.text == "Sobaki\n\nСобаки\n\nО собаках."
    assert document.subjects == (Subject(None, "Животные"),)


def test_german_subject_chains(catalogue):
    [document] = read_corpus(
        catalogue(
            [
                "689 00 $0 (uri) https://portal.dnb.de/opac.htm $0 (DE-588)4026181-5 $D s $a Hund",
                "689 01 $0 (DE-101)040118827 $0 http://d-nb.info/gnd/4011882-4 $a Deutschland",
                "689 02 $A z $a Geschichte 1900-1950",
                "689 03 $A f $a Bildband",
                "689 0  $5 DE-101",
                "689 10 $8 1\\p $0 (DE-588)4030046-8 $a Katze",
                "883 0  $8 1\\p $a aepgnd",
            ]
        )
    )
    assert document.subjects == (
        Subject(f"{GND}4026181-5", "Hund"),
        Subject(f"{GND}4011882-4", "Deutschland"),
        Subject(None, "Geschichte 1900-1950"),
    )
    assert machine_subjects(document.marc) == [Subject(f"{GND}4030046-8", "Katze")]


@pytest.mark.parametrize(
    ("line", "uris"),
    [
        ("080    $a 54", ["http://udcdata.info/027829"]),
        ("084    $a 54 $2 ykl", [f"{YKL}54"]),
        ("084    $a 54 $2 rvk", []),
        ("082 04 $a 54", []),
        ("082 04 $a 636/.7 $2 23", ["http://dewey.info/class/636.7/"]),
        ("084 9  $a Spänning $2 ykl", [f"{YKL}f4"]),
        ("084 9  $a Koirat $2 ykl", []),
        ("648  7 $a 1900-luku $2 yso/fin", ["http://www.yso.fi/onto/yso/p99999"]),
    ],
)
def test_a_class_is_found_in_its_own_scheme_alone(catalogue, indexer, line, uris):
    [document] = read_corpus(catalogue([line]))
    found = SubjectMapper(indexer.vocabulary, "fi").concepts(document)
    assert [indexer.vocabulary.uris[concept] for concept in found] == uris
    assert {subject.uri for subject in document.subjects} <= {None, *uris}  # none is invented
