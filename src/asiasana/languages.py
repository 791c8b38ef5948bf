"""The languages to index in, when the user names none."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, islice

from asiasana.corpus.document import Document
from asiasana.signals.batch import whole_text
from asiasana.text.detection import identify
from asiasana.text.lexicon import Lexicon
from asiasana.text.morphology import default_analyzer
from asiasana.vocabulary import Vocabulary

_LEAST_LABELLED = 0.1  # of the concepts
_SAMPLE = 300  # documents or labels
_LEAST_SHARE = 0.15  # of a corpus


@lru_cache(maxsize=8)
def vocabulary_languages(vocabulary: Vocabulary) -> tuple[str, ...]:
    """Those that it has enough labels in: Finnish first, and then by their number."""
    counts = {tag: own["preferred"] for tag, own in vocabulary.summary().labels.items()}
    found = [tag for tag, count in counts.items() if count >= _LEAST_LABELLED * len(vocabulary)]
    if "und" in found:
        untagged = vocabulary.labels("und").texts
        sample = ", ".join(untagged[:: len(untagged) // _SAMPLE + 1])
        found[found.index("und")] = identify(sample, [_lexicon("fi")], ("sv", "en"))
    return tuple(sorted(dict.fromkeys(found or ["fi"]), key=lambda code: code != "fi"))


def corpus_languages(
    documents: Iterable[Document], vocabulary: Vocabulary
) -> tuple[tuple[str, ...], Iterable[Document]]:
    """The vocabulary's languages that many of the first documents are in, and all the documents."""
    offered, rest = vocabulary_languages(vocabulary), iter(documents)
    sample, first = list(islice(rest, _SAMPLE)), [_lexicon(offered[0])]
    counts = Counter(identify(whole_text(document), first, offered) for document in sample)
    least = _LEAST_SHARE * len(sample)
    common = [code for code, count in counts.most_common() if count >= least]
    # If the vocabulary has none of them, the reader says so.
    languages = [code for code in common if code in offered] or common[:1] or offered[:1]
    return tuple(languages), chain(sample, rest)


def _lexicon(language: str) -> Lexicon:
    return Lexicon(language, default_analyzer(language))
