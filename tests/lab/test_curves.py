"""Learning curves, fixed test sets and several seeds."""

import csv
import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from asiasana import (
    AsiasanaError,
    Document,
    Indexer,
    Subject,
    crossvalidate,
    evaluate,
    experiment,
    read_corpus,
)
from asiasana.evaluation import LearningCurve, evaluate_suggestions, report
from asiasana.evaluation.curves import MEASURES, halved_sizes

KEA = {"method": "kea++", "jobs": 1}


def test_a_test_set_is_scored_as_by_a_model_that_never_saw_it(
    models, documents, example_vocabulary
):
    own, held = documents[:20], documents[20:]
    copies = [replace(document, text=document.text.upper()) for document in held[:5]]
    result = crossvalidate([*copies, *own], example_vocabulary, test=held, **KEA)
    assert result.metrics == pytest.approx(
        evaluate(models["kea++"], held, jobs=1).metrics, abs=1e-5
    )
    assert (result.setup["copies_of_test_texts"], result.setup["training_documents"]) == (5, 20)
    with pytest.raises(AsiasanaError, match="only 0 of the 20 training documents"):
        crossvalidate(own, example_vocabulary, test=own, **KEA)


def test_repeats_are_the_mean_of_the_seeds_and_no_more_documents(documents, example_vocabulary):
    both = crossvalidate(documents, example_vocabulary, folds=2, seed=3, repeats=2, **KEA)
    each = [crossvalidate(documents, example_vocabulary, folds=2, seed=s, **KEA) for s in (3, 4)]
    assert each[0].metrics != each[1].metrics
    assert both.scores["f1"] == pytest.approx((each[0].scores["f1"] + each[1].scores["f1"]) / 2)
    assert [row["f1@5"] for row in both.per_seed()] == [own.metrics["f1@5"] for own in each]
    assert both.per_fold()[2:] == [{"seed": 4} | row for row in each[1].per_fold()]
    assert both.as_json()["documents"] == len(both.per_document()) == 71
    assert sum(row["gold"] for row in both.per_concept()) == each[0].rankings.gold_counts.sum()
    for metric in "f1@5", "f1_micro":  # twice the documents would narrow it by three tenths
        assert np.ptp(both.intervals[metric]) > 0.82 * np.ptp(each[0].intervals[metric])


def test_the_curve_runs_from_the_untrained_indexer_to_all_documents(documents, example_vocabulary):
    options = {"folds": 2, "repeats": 2, **KEA}
    curve = crossvalidate(documents, example_vocabulary, learning_curve=True, **options)
    first, middle, last = curve.points
    untrained = evaluate(Indexer.untrained(example_vocabulary), documents, jobs=1)
    whole = crossvalidate(documents, example_vocabulary, **options)
    assert [point["documents"] for point in curve.points] == [0, 18, 36]
    assert first["by_seed"] == pytest.approx([untrained.metrics["f1@5"]] * 2)
    assert last["by_seed"] == pytest.approx([row["f1@5"] for row in whole.per_seed()])
    assert last["interval"] == pytest.approx(whole.intervals["f1@5"])
    assert last["gain"] == pytest.approx(last["f1@5"] - middle["f1@5"])


@given(st.integers(2, 10**7))
def test_each_size_is_twice_the_last(whole):
    zero, *sizes, everything = halved_sizes(whole)
    assert (zero, everything) == (0, None) and len(sizes) <= 7 and bool(sizes) == (whole >= 19)
    assert all(abs(2 * a - b) <= 1 for a, b in zip(sizes, [*sizes[1:], whole], strict=False))


@pytest.mark.parametrize(
    ("means", "noise", "sentences"),
    [
        ([0.2, 0.3, 0.4], 0.01, ["another 200 documents would buy about 0.100 more"]),
        ([0.2, 0.39, 0.4], 0.3, ["100 documents already reach 95%", "buy at most about 0.0"]),
        ([0.39, 0.3, 0.4], 0.01, ["untrained indexer already"]),
        ([0.4, 0.42, 0.4], 0.01, ["untrained indexer already", "Nothing here shows"]),
    ],
)
def test_the_answer_says_what_more_indexing_would_buy(means, noise, sentences):
    scores = np.repeat(means, 100).reshape(3, 1, 100)
    scores[-1] += np.tile([noise, -noise], 50)
    setup = {"seed": 0, "method": "auto"}
    curve = LearningCurve([0, 100, 200], dict.fromkeys(MEASURES, scores), setup, [(5, 0.1)])
    answer = " ".join(report(curve).answer)
    assert all(sentence in answer for sentence in sentences), answer


def test_free_keyphrases_have_a_curve_too():
    topics = ["solar panel", "wind turbine", "heat pump", "river dam", "coal mine", "oil field"]
    text = "{0}s\n\nThe {0} was built last year. People in the town now talk about the {0}."
    documents = [Document(text.format(t), t, (Subject(None, t),)) for t in topics]
    curve = crossvalidate(documents, language="en", folds=2, repeats=1, learning_curve=True, jobs=1)
    assert curve.sizes == [0, 3] and curve.points[0]["ndcg@5"] == 1
    assert "too small to tell" in " ".join(report(curve).answer)


def test_an_experiment_takes_a_test_set_and_seeds(
    run, corpus_file, vocabulary_file, documents, tmp_path
):
    lines = corpus_file.read_text("utf-8").splitlines()
    (tmp_path / "held.jsonl").write_text("\n".join(lines[40:]), "utf-8")
    plan = tmp_path / "plan.toml"
    plan.write_text('method = "kea++"\ntest = "held.jsonl"\nrepeats = 2\n[grid]\nsize = [0, 10]')
    arguments = "experiment", plan, corpus_file, "--vocabulary", vocabulary_file, "--jobs", 1
    got = json.loads(run(*arguments, "--json").stdout)
    untrained, ten = got["variants"]
    expected = evaluate(Indexer.untrained(vocabulary_file), documents[40:], jobs=1)
    assert untrained["name"] == "no documents"
    assert untrained["metrics"] == pytest.approx(expected.metrics)
    gaps = [seed["f1@5"] - expected.metrics["f1@5"] for seed in ten["seeds"]]
    assert got["comparisons"][0]["by_seed"] == pytest.approx(gaps) and gaps[0] != gaps[1]
    assert got["comparisons"][0]["difference"] == pytest.approx(np.mean(gaps))
    with pytest.raises(AsiasanaError, match="takes no 'folds'"):
        experiment({"test": "held.jsonl", "folds": 3})


def test_each_documents_suggestions_can_be_written(
    run, corpus_file, vocabulary_file, documents, tmp_path
):
    arguments = ["crossvalidate", corpus_file, "--vocabulary", vocabulary_file, "--json"]
    arguments += ["--method", "kea++", "--folds", 2, "--jobs", 1, "--output"]
    got = json.loads(run(*arguments, tmp_path / "found.jsonl").stdout)["metrics"]
    again = evaluate_suggestions(tmp_path / "found.jsonl", documents).metrics
    assert (again["f1@5"], again["ndcg@10"]) == pytest.approx((got["f1@5"], got["ndcg@10"]))
    run(*arguments, tmp_path / "found.csv")
    with (tmp_path / "found.csv").open(encoding="utf-8-sig") as file:
        kept = [row for row in csv.DictReader(file, delimiter=";") if row["passes_cut"] == "True"]
    assert np.mean([row["right"] == "True" for row in kept]) == pytest.approx(
        got["precision_micro"]
    )
    assert "would overwrite" in run(*arguments, corpus_file).stderr
    assert "End its name" in run(*arguments, tmp_path / "found.ttl").stderr
    assert "only one of" in run(*arguments[:-1], "--test", corpus_file).stderr


def test_a_curve_can_do_without_pretrained_knowledge(run, tmp_path):
    yso = "http://www.yso.fi/onto/yso/"
    (tmp_path / "v.csv").write_text(f"uri,label_fi\n{yso}p5319,koira\n{yso}p19378,kissa\n")
    texts = {"p5319": "Koira haukkuu, ja pentu {}.", "p19378": "Kissa kehrää, kun koira {}."}
    lines = [
        f"{t.format(n)}\t<{yso}{c}>" for c, t in texts.items() for n in ("syö", "nukkuu", "on")
    ]
    (tmp_path / "c.tsv").write_text("\n".join(lines), "utf-8")
    documents, vocabulary = list(read_corpus(tmp_path / "c.tsv")), tmp_path / "v.csv"
    plan = {"folds": 2, "size": 0, "grid": {"without": [[], ["pretrained"]]}}
    results = experiment(plan, documents, vocabulary, jobs=1).results.values()
    scores = [result.rankings.scores.tolist() for result in results]
    plain = evaluate(Indexer.untrained(vocabulary, "fi", pretrained=False), documents, jobs=1)
    assert scores[0] != scores[1] == plain.rankings.scores.tolist()
    arguments = "crossvalidate", tmp_path / "c.tsv", "--vocabulary", vocabulary, "--folds", 2
    got = json.loads(run(*arguments, "--no-pretrained", "--jobs", 1, "--json").stdout)
    assert got["setup"]["without"] == ["pretrained"]
