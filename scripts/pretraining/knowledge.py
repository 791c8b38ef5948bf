"""Usage counts for each language, and one embedding for all three."""

from pathlib import Path
from typing import Any

import numpy as np
from public_corpora import CORPORA
from scipy.sparse import csr_matrix, diags, vstack

from asiasana.plumbing.storage import unnest, write_folder
from asiasana.signals.associative.contrast import SHARPNESS, Schedule, train_vectors
from asiasana.signals.associative.embedding import composition, popularity
from asiasana.signals.pairs import find
from asiasana.signals.pretrained import knowledge
from asiasana.signals.pretrained.embedding import term_rows
from asiasana.signals.pretrained.quantising import POINT_BITS, TERM_BITS, quantise
from asiasana.signals.sparse import link_matrix, strongest, unit_rows
from asiasana.signals.terms import VIEW_SHIFT, View
from asiasana.signals.usage import count_uses
from asiasana.signals.weighting import Weighting
from asiasana.vocabulary.yso import NAMESPACE
from pretraining.records import records

TERMS = 330_000
# What a use of a term is worth when they are chosen. Titles' words have the words' own vectors.
WORTH = {View.WORD: 1, View.GRAM: 0.25, View.PAIR: 0.25, View.CONCEPT: 5}
LONG = 50  # words
LONG_REPEATS = 6  # the few abstracts are all that teaches what running text is like
# The records were gathered from lists that stop at about 200 titles for each concept.
CAPPED = 110
LABEL_TERMS = 10  # in each language
SCHEDULE = Schedule(passes=4, batch=1024, rivals=1024, start=0.1, rate=0.17)
CREDIT = (
    "Learned from the catalogue records of Finna (National Library of Finland, CC0), as gathered "
    "in NatLibFi/Annif-corpora, and from YSO (CC BY 4.0). It holds numbers and hashes, no text."
)


def choose_terms(corpora: list[dict[str, Any]]) -> tuple[np.ndarray, np.ndarray]:
    """The commonest terms, and their IDF in the language and genre that has most of each."""
    terms = np.unique(np.concatenate([np.unique(own["obs"]["terms"].indices) for own in corpora]))
    uses, shares = np.zeros((2, len(terms)))

    def frequencies(counts: csr_matrix) -> np.ndarray:
        present, documents = np.unique(counts.indices, return_counts=True)
        return np.bincount(find(terms, present)[1], documents, len(terms))

    for own in corpora:
        counts = own["obs"]["terms"]
        long, found = counts[own["obs"]["lengths"] > LONG], frequencies(counts)
        uses += found * (1e6 / counts.shape[0]) ** 0.3
        in_long = (frequencies(long) - 1) / (long.shape[0] + 500)
        shares = np.maximum.reduce([shares, found / counts.shape[0], in_long / 2])
    worth = uses * np.array([WORTH.get(view, 0) for view in View])[terms >> VIEW_SHIFT]
    kept = np.sort(np.argsort(-worth, kind="stable")[:TERMS])
    return terms[kept], -np.log(shares[kept] + 1e-5)


def build(work: Path) -> None:
    vocabulary = CORPORA["finna-fi"].vocabulary()
    corpora = [records(language, work) for language in knowledge.LANGUAGES]
    counts = np.array([count_uses(own["obs"]["named"], own["subjects"]) for own in corpora])
    uses = counts[:, -1].sum(axis=0)
    numbers = np.array([int(uri.removeprefix(f"{NAMESPACE}p")) for uri in vocabulary.uris])
    seen = np.flatnonzero(uses)
    seen = seen[numbers[seen].argsort()]
    terms, idf = choose_terms(corpora)
    space = term_rows(terms, idf, np.arange(len(terms)))
    weighting = Weighting(unnest("weighting", space))

    def vectors(counts: csr_matrix, chosen: np.ndarray | None = None) -> csr_matrix:
        own = weighting.vectors(counts, chosen)
        own = csr_matrix(
            (own.data, space["rows"][own.indices], own.indptr), (own.shape[0], len(terms))
        )
        own.sum_duplicates()
        return own

    documents, subjects, unjudged, labels = [], [], [], []
    for own, listed in zip(corpora, counts[:, -1], strict=True):
        lengths = own["obs"]["lengths"]
        rows = np.arange(len(lengths)).repeat(np.where(lengths > LONG, LONG_REPEATS, 1))
        documents.append(vectors(own["obs"].pop("terms"), rows))
        subjects.append(own["subjects"][rows][:, seen])
        # A record that names a concept with a full list may have had it, and lost it to the cap.
        doubtful = (own["obs"]["named"] > 1) @ diags((listed >= CAPPED).astype(np.float32))
        doubtful.eliminate_zeros()
        unjudged.append(doubtful[rows][:, seen])
        label_counts, owners = own["labels"]
        labels.append(
            unit_rows(strongest(owners.T.tocsr()[seen] @ vectors(label_counts), LABEL_TERMS))
        )
    sizes = np.array([own["subjects"].shape[0] for own in corpora])
    del corpora
    documents, subjects, unjudged = (
        vstack(parts, "csr") for parts in (documents, subjects, unjudged)
    )
    links = link_matrix(vocabulary.broader) + link_matrix(vocabulary.related)
    concepts, bias = composition(unit_rows(sum(labels)), links, seen), popularity(uses[seen])
    table = train_vectors(
        documents, subjects, concepts, bias, seed=0, schedule=SCHEDULE, unjudged=unjudged
    )

    packed, scales = quantise(table[: len(terms)], TERM_BITS)
    arrays = {
        "numbers": numbers[seen].astype(np.int32),
        "points": quantise(concepts @ table, POINT_BITS)[0],
        "bias": ((bias - bias.min()) / SHARPNESS).astype(np.float32),
        "hashes": terms.astype(np.int32),
        "idf": idf.astype(np.float16),
        "terms": packed,
        "scales": scales.astype(np.float16),
        "counts": counts[:, :, seen].clip(0, 0xFFFF).astype(np.uint16),
        "documents": sizes,
    }
    write_folder(knowledge.FOLDER, knowledge.KIND, knowledge.VERSION, {"credit": CREDIT}, arrays)
