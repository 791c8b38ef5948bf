"""How well subject strings find their concepts, on a corpus whose concepts are known.

Each gold concept is retyped as a careless cataloguer might: without its qualifier, in lower
case, and with a one-word label in its base form. The strings are then mapped back.

    python scripts/measure_subject_mapping.py CORPUS VOCABULARY
"""

import sys
from collections import Counter
from dataclasses import replace

from asiasana import Subject, Vocabulary, read_corpus
from asiasana.corpus.subjects import SubjectMapper
from asiasana.text.morphology import morphology_for
from asiasana.vocabulary.labels import split_qualifier


def retyped(label: str) -> str:
    name = split_qualifier(label)[0]
    return morphology_for("fi").readings(name)[0].lemma if name.isalpha() else name.lower()


def main(corpus: str, source: str) -> None:
    vocabulary = Vocabulary.load(source)
    mapper, outcomes = SubjectMapper(vocabulary, ["fi"]), Counter[str]()
    for document in read_corpus(corpus):
        gold = mapper.concepts(document)
        typed = tuple(Subject(None, retyped(vocabulary.label(c, "fi"))) for c in gold)
        for match in mapper.match(replace(document, subjects=typed)):
            how = "by context" if match.by_context else match.outcome
            outcomes[f"{how}, {'right' if set(match.concepts) & set(gold) else 'wrong'}"] += 1
    for outcome, count in outcomes.most_common():
        print(f"{outcome}: {count:,} ({count / outcomes.total():.1%})")


if __name__ == "__main__":
    main(*sys.argv[1:])
