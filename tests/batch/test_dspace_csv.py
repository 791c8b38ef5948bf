import csv
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from asiasana import Document, Suggestion, read_corpus
from asiasana.errors import InputError
from asiasana.export.dspace import BatchCsv, default_field

FIELD, ID = "dc.subject.yso[fi]", "0b9c1c8e-3f5d-4a57-9d0e-6c1f6f2a7b11"
DOG = Suggestion("http://www.yso.fi/onto/yso/p5319", "koira", None, 0.9)


def item(tmp_path, cell, *, field=FIELD, item_id=ID):
    with (tmp_path / "a.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["id", "dc.title", field], [item_id, "Koirat", cell]])
    return next(read_corpus(tmp_path / "a.csv"))


def test_new_subjects_follow_the_old(tmp_path):
    form = BatchCsv(default_field([DOG.uri], "fi"))
    written = form.header() + form.render([(item(tmp_path, "sää::17::600||R&amp;D"), [DOG])])
    assert written.decode() == (
        f'id,{FIELD}\n"{ID}","sää::17::600||R&amp;D||koira::{DOG.uri}::500"\n'
    )


@pytest.mark.parametrize("cell", ["Koira", f"hund::{DOG.uri}::600"])
def test_an_item_that_gains_nothing_has_no_row(tmp_path, cell):
    document = item(tmp_path, cell)
    assert BatchCsv(FIELD).render([(document, [DOG]), (document, [])]) == b""


@pytest.mark.parametrize(
    ("other", "is_added"),
    [("yso", False), ("yso[]", False), ("yso[fi_FI]", False), ("yso[sv]", True), ("ysa[fi]", True)],
)
def test_a_field_with_no_language_or_the_same_one_is_not_repeated(tmp_path, other, is_added):
    (path := tmp_path / "a.csv").write_text(
        f"id,dc.title,{FIELD},dc.subject.{other}\n{ID},Koirat,,koira\n"
    )
    assert bool(BatchCsv(FIELD).render([(next(read_corpus(path)), [DOG])])) == is_added


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.text('aä,;"\n &', min_size=1).map(str.strip).filter(bool), max_size=4),
    st.text('b|:" ').map(lambda text: f"{text}b{text}"),
)
def test_no_value_is_ever_removed(tmp_path, old, label):
    results = [(item(tmp_path, "||".join(old)), [DOG._replace(label=label)])]
    [[item_id, cell]] = csv.reader(io.StringIO(BatchCsv(FIELD).render(results).decode()))
    *kept, new = cell.split("||")
    assert (item_id, kept, new.split("::")[1:]) == (ID, old, [DOG.uri, "500"])


@pytest.mark.parametrize(
    ("cell", "change", "message"),
    [
        ("", {"field": "dc.subject.yso"}, "no column"),
        ("", {"field": "dc.subject.yso[FI]"}, "no column"),
        ("", {"item_id": "+"}, "no id"),
        ("Tieteet::Biologia", {}, "would cut"),
    ],
)
def test_what_could_lose_a_value_is_refused(tmp_path, cell, change, message):
    with pytest.raises(InputError, match=message):
        BatchCsv(FIELD).render([(item(tmp_path, cell, **change), [DOG])])


def test_only_the_batch_csv_shows_enough(tmp_path):
    (tmp_path / "a.xml").write_text('<dim><field element="title">Koirat</field></dim>')
    for document in next(read_corpus(tmp_path / "a.xml")), Document("Koirat", ID):
        with pytest.raises(InputError, match="Export Metadata"):
            BatchCsv(FIELD).render([(document, [DOG])])
