"""Reading and analysing the ratings of a blind test."""

import json
import threading

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from openpyxl import load_workbook
from sklearn.metrics import cohen_kappa_score

from asiasana import AsiasanaError
from asiasana.evaluation import report
from asiasana.evaluation.blind import BlindTest, Scale, analyse, rank_tests
from asiasana.evaluation.blind.folder import KeyLine, RatedText
from asiasana.evaluation.blind.scale import LIKERT
from asiasana.evaluation.blind.sheets import write_sheets


def make(folder, sources, subjects=None, form="csv"):
    subjects = subjects or [f"sana {n}" for n in range(len(sources))]
    entries = {n: KeyLine(n, 1, subjects[n - 1], None, s) for n, s in enumerate(sources, 1)}
    texts = {1: RatedText(1, "d", "Otsikko", "Teksti")}
    orders = {"A": list(entries), "B": list(entries)[::-1]}
    test = BlindTest(folder, "fi", Scale(LIKERT["fi"]), ["model", "human"], texts, entries, orders)
    test.save()
    write_sheets(test, form)
    return BlindTest.open(folder)


def times(*counts):
    return [rating for rating, count in enumerate(counts, 1) for _ in range(count)]


def test_ratings_like_those_of_the_thesis_give_back_its_tables(run, tmp_path):
    # Wahlroos 2013, tables 2 and 3. The model gave 71 subjects: 35 below its median score, one
    # at it and 35 above. The 17 best were also among the 80 that people gave.
    scores = [*np.linspace(0.15, 0.27, 35), 0.272, *np.linspace(0.28, 0.9, 35)]
    sources = [{"model": s} | ({"human": None} if n >= 54 else {}) for n, s in enumerate(scores)]
    test = make(tmp_path, sources + [{"human": None}] * 63)
    given = {
        "A": [*times(1, 4, 24, 6), 3, *times(0, 6, 8, 21), *times(1, 2, 38, 22)],
        "B": [*times(9, 8, 8, 10), 1, *times(2, 8, 6, 19), *times(12, 19, 13, 19)],
    }
    for rater, ratings in given.items():
        lines = [f"{item};{rating}" for item, rating in enumerate(ratings, 1)]
        (test.folder / "sheets" / f"{rater}.csv").write_text("\n".join(["Nro;Arvio", *lines]))
    got = json.loads(run("blindtest", "analyse", tmp_path, "--json").stdout)
    table_2 = [
        [0.01, 0.14, 0.46, 0.38],
        [0.17, 0.23, 0.20, 0.41],
        [0.09, 0.18, 0.33, 0.39],
        [0.01, 0.03, 0.48, 0.49],
        [0.15, 0.24, 0.16, 0.45],
        [0.08, 0.13, 0.32, 0.47],
    ]
    table_3 = [
        [0.03, 0.11, 0.69, 0.17],
        [0.00, 0.17, 0.23, 0.60],
        [0.26, 0.23, 0.23, 0.29],
        [0.06, 0.23, 0.17, 0.54],
    ]
    for key, table in (("shares", table_2), ("by_confidence", table_3)):
        np.testing.assert_allclose([row["shares"] for row in got[key]], table, atol=0.00501)
    assert [(row["n"], round(row["positive"], 2)) for row in got["shares"] if row["rater"]] == [
        (71, 0.85),
        (71, 0.61),
        (80, 0.96),
        (80, 0.61),
    ]
    printed = " ".join(run("blindtest", "analyse", tmp_path).stdout.split())
    assert "people A 0.01 0.03 0.48 0.49" in printed
    assert {(row["n"], row["median"]) for row in got["by_confidence"]} == {(35, 0.272)}
    assert (got["comparisons"][0]["n_first"], got["comparisons"][0]["n_second"]) == (54, 63)


@pytest.fixture
def test(tmp_path):
    sources = [{"model": 0.2}, {"model": 0.4}, {"model": 0.9, "human": None}, {"human": None}]
    return make(tmp_path / "test", sources, ["kissat", "šakki", "1-2", "=koirat"], "xlsx")


def test_a_workbook_filled_in_by_its_menu_and_by_hand(test):
    path = test.folder / "sheets" / "B.xlsx"
    book = load_workbook(path)
    sheet = book.worksheets[0]
    [menu] = sheet.data_validations.dataValidation
    assert (str(menu.sqref), menu.formula1) == ("E4:E7", "Scale!$A$1:$A$4")
    assert (sheet["D4"].value, sheet["D4"].data_type) == ("=koirat", "s")
    sheet["E4"], sheet["E5"], sheet["E7"] = book["Scale"]["A4"].value, 3, "TEM"
    book.save(path)
    result = analyse(test.folder)
    assert result.raters == ["B"]
    np.testing.assert_equal(result.ratings, [[1, np.nan, 3, 4]])


def test_a_sheet_sorted_renamed_and_saved_by_finnish_excel(test, tmp_path):
    lines = ["Valmis!", "", "ARVIO;Asiasana;Nro;Arvioija", "kolme;'=koirat;4;a", ";;;"]
    lines += ["2,0;1.2.2027;3;a", "-;kissat;1;a", "Täysin samaa mieltä;?akki;2;", "3,0;;;"]
    path = tmp_path / "palautus (1).csv"
    path.write_bytes("\r\n".join(lines).encode("cp1252"))
    result = analyse(test, [path])
    assert result.raters == ["A"]
    np.testing.assert_equal(result.ratings, [[np.nan, 4, 2, 3]])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        *(
            (f"1;kissat;{cell}", "is not a rating")
            for cell in ("5", "0", "2,5", "3-4", "-1", "3+", "hyvä")
        ),
        ("1;kissat;1 täysin samaa mieltä", "is not a rating"),
        ("9;kissat;1", "no item '9'"),
        ("2;kissat;1", "'šakki' in the key"),
        ("4;=koirat;1", "rating 1 here, and 2 in"),
    ],
)
def test_what_is_unclear_is_refused_with_its_line(test, tmp_path, row, message):
    test.rate("A", 4, 2)
    (tmp_path / "A.csv").write_text(f"No.;Subject;Rating\n{row}\n")
    with pytest.raises(AsiasanaError, match=f"A.csv, line 2: .*{message}"):
        analyse(test, [tmp_path / "A.csv"])


def test_stored_ratings_come_back_and_can_be_withdrawn(test):
    threads = [threading.Thread(target=test.rate, args=("A", n, n)) for n in range(1, 5)]
    for action in (threading.Thread.start, threading.Thread.join):
        list(map(action, threads))
    test.rate("A", 4, None)
    test.rate("B", 1, 2)
    [page] = BlindTest.open(test.folder).sheet("A")
    assert [item.rating for item in page.items] == [1, 2, 3, None]
    assert analyse(test).correlations()[0]["spearman"] == pytest.approx(1)
    assert [row["n"] for row in analyse(test, complete=True).shares()] == [1, 1, 2]
    for wrong in (("C", 1, 1), ("A", 5, 1), ("A", 1, 5)):
        with pytest.raises(AsiasanaError):
            test.rate(*wrong)


def test_a_rater_of_two_subjects_does_not_weigh_as_one_of_all(tmp_path):
    test = make(tmp_path, [{"model": 0.5}] * 10 + [{"human": None}] * 10)
    for item, rating in enumerate([*times(4, 0, 0, 6), *times(2, 0, 0, 8)], 1):
        test.rate("A", item, rating)
    test.rate("B", 1, 4)
    test.rate("B", 20, 1)
    result = analyse(test)
    pooled = [(row["n"], row["positive"]) for row in result.shares() if row["rater"] is None]
    assert pooled == [(11, pytest.approx(7 / 11)), (11, pytest.approx(8 / 11))]
    answer = " ".join(report(result).answer)
    assert "64% of 11; people 73% of 11" in answer and "B only 2" in answer
    complete = analyse(test, complete=True)
    assert [list(row.values()) for row in complete.per_rater()] == [
        ["A", 2, 18, 0],
        ["B", 2, 0, 18],
    ]
    facts = dict(report(complete).facts)
    assert (facts["Blank ratings"], facts["Discarded ratings"]) == ("18", "18")


def test_a_rater_with_an_empty_sheet_stays_in_the_report(test):
    test.rate("A", 1, 3)
    made = report(analyse(test))
    assert "No ratings came from B." in made.answer
    assert ["B", 0, 0, 4] in next(table for table in made.tables if table.name == "raters").rows


def test_an_unrated_test_says_so(test):
    with pytest.raises(AsiasanaError, match="no subject has been rated"):
        analyse(test)


def test_undefined_statistics_are_null_in_json(run, test):
    for rater in "AB":
        test.rate(rater, 1, 3)
    got = json.loads(run("blindtest", "analyse", test.folder, "--json").stdout)
    assert (got["alpha"], got["agreement"][0]["kappa"], got["agreement"][0]["same"]) == (
        None,
        None,
        1,
    )


def test_an_own_scale():
    scale = Scale(["poor", " fair", "good"])
    assert [scale.parse(cell) for cell in ("Good", "2 - fair", "one", "n/a")] == [3, 2, 1, None]
    with pytest.raises(AsiasanaError):
        Scale(["good", "Good"])


pairs = st.lists(st.tuples(st.integers(1, 4), st.integers(1, 4)), min_size=2)


@given(pairs)
def test_kappa_agrees_with_scikit_learn(rows):
    a, b = np.transpose(rows)
    assume(np.ptp(rows))
    expected = cohen_kappa_score(a, b, labels=[1, 2, 3, 4], weights="quadratic")
    assert rank_tests.weighted_kappa(a, b) == pytest.approx(expected)


def test_alpha_of_the_example_in_krippendorffs_guide():
    rows = ["12332141 2---", "123322412 5-3", "-33323422 51-", "123324412 51-"]
    ratings = np.array(
        [[float(c) if c != "-" else np.nan for c in r.replace(" ", "")] for r in rows]
    )
    assert rank_tests.krippendorff_alpha(ratings, 5) == pytest.approx(0.815, abs=0.0005)


def test_superiority_counts_ties_as_half():
    assert rank_tests.mann_whitney(np.array([2, 4]), np.array([1, 2, 3]))[0] == 4.5 / 6
