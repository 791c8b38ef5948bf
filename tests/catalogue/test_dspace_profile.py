import pytest

from asiasana import Document, annotate, read_corpus
from asiasana.errors import InputError
from asiasana.review import Collection, Database, Decision, export

YSO, ITEM = "http://www.yso.fi/onto/yso/p", "0b9c1c8e-3f5d-4a57-9d0e-6c1f6f2a7b11"


@pytest.fixture
def items(tmp_path):
    path = tmp_path / "export.csv"
    columns = "id,collection,dc.title[fi],dc.subject.yso[fi],dc.subject.yso[sv]"
    path.write_text(f"{columns}\n{ITEM},10024/1,Koirat,sisu||oma sana,\n", "utf-8")
    return path


@pytest.mark.parametrize(
    ("options", "language", "cell"),
    [
        ({}, "fi", "sisu||oma sana||koirat"),
        ({"label_language": "sv"}, "sv", "hundar"),
        ({"dspace_field": "dc.subject.yso[sv]"}, "sv", "hundar"),
    ],
)
def test_labels_are_in_the_language_of_their_field(indexer, items, options, language, cell):
    output = items.with_name("import.csv")
    annotate(indexer, items, output, profile="dspace", limit=1, **options)
    assert output.read_text() == f'id,dc.subject.yso[{language}]\n"{ITEM}","{cell}::{YSO}1::500"\n'


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("a.xlsx", {"profile": "dspace"}, "writes .csv"),
        ("a.csv", {"dspace_field": "dc.subject"}, "--profile dspace"),
        ("a.csv", {"profile": "dspace", "label_language": "en"}, "nothing was written"),
        ("a.csv", {"profile": "dspace", "label_language": "sv", "dspace_field": "a.b[fi]"}, "'fi'"),
    ],
)
def test_what_cannot_be_imported_is_refused(indexer, items, name, options, words):
    with pytest.raises(InputError, match=words):
        annotate(indexer, items, items.with_name(name), **options)
    assert list(items.parent.iterdir()) == [items]


def test_a_review_adds_what_was_accepted_and_removes_nothing(indexer, items):
    collection, output = (
        Collection(Database(items.with_name("r.sqlite")), "p"),
        items.with_name("d.csv"),
    )
    collection.add([Document("Liitetty teksti"), *read_corpus(items)], indexer)
    collection.finish(1, "A")
    with pytest.raises(InputError, match="no finished document"):
        export(collection, indexer, output, "dspace")
    collection.decide(
        2, "A", [Decision(f"{YSO}2", "kissat"), Decision(f"{YSO}3", "sisu", "reject")]
    )
    collection.finish(2, "A")
    export(collection, indexer, output, "dspace")
    assert output.read_text().splitlines()[1:] == [
        f'"{ITEM}","sisu||oma sana||kissat::{YSO}2::600"'
    ]


def test_an_update_follows_a_change_in_nothing_but_an_authority(indexer, items):
    output = items.with_name("import.csv")
    annotate(indexer, items, output, profile="dspace", limit=1, update=True)
    items.write_text(items.read_text().replace("oma sana", "oma sana::k7::600"))
    assert annotate(indexer, items, output, profile="dspace", limit=1, update=True) == (1, 0, 0)
    assert "||oma sana::k7::600||" in output.read_text()


@pytest.mark.parametrize("count", [2, 30])
def test_a_missing_column_leaves_nothing_to_resume(indexer, items, caplog, monkeypatch, count):
    monkeypatch.setattr("asiasana.export.draft.CHECKPOINT_SECONDS", 0)
    rows = "".join(f"{n},Koirat,\n" for n in range(count))
    items.write_text(f"id,dc.title,dc.subject.yso[fi_FI]\n{rows}")
    with pytest.raises(InputError) as raised:
        annotate(indexer, items, items.with_name("import.csv"), profile="dspace")
    told = caplog.text + str(raised.value)
    assert told.count("--dspace-field one of dc.subject.yso[fi_FI]") == (2 if count == 2 else 1)
    assert list(items.parent.iterdir()) == [items]
