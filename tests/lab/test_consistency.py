import json
import math

import pytest

from asiasana import AsiasanaError, Document, Indexer, Subject, consistency, evaluate


def labelled(**documents):
    return [
        Document("", name, tuple(Subject(None, label) for label in labels.split()))
        for name, labels in documents.items()
    ]


@pytest.fixture
def vocabulary(tmp_path):
    path = tmp_path / "v.ttl"
    path.write_text("""@prefix s: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://v/> .
        :dog a s:Concept; s:prefLabel "dogs"@en; s:altLabel "hounds"@en;
            s:broader :pet; s:related :bone .
        :pet a s:Concept; s:prefLabel "pets"@en . :bone a s:Concept; s:prefLabel "bones"@en .""")
    return path


def test_rolling_is_a_mean_over_the_documents_that_both_indexed():
    result = consistency(
        {
            "a": labelled(one="x y z", two="x"),
            "b": labelled(one="X w", two="x", three="q"),
            "c": labelled(one="w", two=""),
        }
    )
    assert result.matrix()[0].tolist() == pytest.approx([1, (2 / 5 + 1) / 2, 0])
    assert result.rolling == pytest.approx((0.7 + 0 + 2 / 3) / 3)
    assert [row["rolling"] for row in result.per_indexer()] == pytest.approx(
        [0.35, 0.35 + 1 / 3, 1 / 3]
    )


def test_a_vocabulary_joins_synonyms_and_keeps_what_it_lacks(vocabulary):
    people = [labelled(one="dogs zebras"), labelled(one="hounds Zebras")]
    assert consistency(people).rolling == 0.5
    assert consistency(people, vocabulary, language="en").rolling == 1


def test_the_cosine_credits_neighbours(vocabulary):
    people = [labelled(one="dogs"), labelled(one="pets")]
    result = consistency(people, vocabulary, language="en", weights=(0.2, 0.15))
    # "pets" spreads to (pets .65, dogs .15); "dogs" to (dogs .65, pets .15, bones .2).
    expected = (0.15 / math.hypot(0.65, 0.15) + 0.15 / math.hypot(0.65, 0.15, 0.2)) / 2
    assert (result.rolling, result.mean("cosine")) == pytest.approx((0, expected))


def test_fitted_weights_go_to_the_links_that_explain_the_disagreement(vocabulary):
    people = [labelled(one="dogs"), labelled(one="bones")]
    assert consistency(people, vocabulary, language="en").weights == (0.5, 0.5, 0)


def test_key_files_a_corpus_and_a_tool_meet(run, tmp_path, vocabulary):
    (tmp_path / "keys").mkdir()
    (tmp_path / "keys" / "one.key").write_bytes("dogs\r\ncafé\r\n".encode("cp1252"))
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts" / "one.txt").write_text("A text.")
    (tmp_path / "texts" / "one.key").write_text("<http://v/dog>\nCafé\n")
    results = [{"uri": "http://v/dog", "score": 0.9}, {"uri": "http://v/pet", "score": 0.1}]
    (tmp_path / "tool.jsonl").write_text(json.dumps({"document_id": "one.txt", "results": results}))
    indexers = [tmp_path / name for name in ("keys", "texts", "tool.jsonl")]
    options = ["--vocabulary", vocabulary, "--language", "en", "--limit", 1, "--json"]
    got = json.loads(run("consistency", *indexers, *options).stdout)
    assert got["rolling"] == 1  # the tool does not move the people's figure
    assert [(row["name"], row["rolling"]) for row in got["indexers"]] == [
        ("keys", 1),
        ("texts", 1),
        ("tool", pytest.approx(2 / 3)),
    ]


def test_records_with_no_ids_are_matched_by_their_texts(tmp_path):
    (tmp_path / "a.tsv").write_text(
        "First\t<http://v/1>\nSecond\t<http://v/2>\nOwn\t<http://v/3>\n"
    )
    (tmp_path / "b.tsv").write_text(
        "Other\t<http://v/4>\nFirst\t<http://v/1>\nSecond\t<http://v/2>\n"
    )
    result = consistency([tmp_path / "a.tsv", tmp_path / "b.tsv"])
    assert (result.rolling, len(result.per_document())) == (1, 2)


def test_a_model_joins_as_it_would_be_evaluated(documents, example_vocabulary):
    model = Indexer.train(documents[:20], example_vocabulary, method="kea++", jobs=1)
    result = consistency([documents], models=[model], limit=5)
    assert result.rolling == pytest.approx(evaluate(model, documents, jobs=1).metrics["f1@5"])


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (labelled(two="x"), "shares no document"),
        (labelled(one=""), "no subjects"),
        ([Document("", "one", (Subject("http://v/dog"),))], "--vocabulary"),
    ],
)
def test_indexers_that_cannot_be_compared_are_refused(other, message):
    with pytest.raises(AsiasanaError, match=message):
        consistency([labelled(one="x"), other])


def test_the_six_professionals_of_fao30(run, shared):
    got = json.loads(
        run("consistency", *(shared / "fao30" / "indexers").iterdir(), "--json").stdout
    )
    each = [round(row["rolling"], 3) for row in got["indexers"]]
    assert (round(got["rolling"], 3), min(each), max(each)) == (0.387, 0.353, 0.438)
