"""The explanation that is read off the model itself."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from asiasana.explain.explanation import (
    Explanation,
    Factor,
    Feature,
    LabelMention,
    SignalWords,
    Support,
)
from asiasana.explain.inspection import Credits, Inspection
from asiasana.explain.tokens import Tokens
from asiasana.explain.wording import MENTIONS, SUPPORT, Wording, group_of
from asiasana.signals.matching import MatchKind
from asiasana.signals.patterns import label_languages
from asiasana.vocabulary import Vocabulary

MOST_WORDS = 20
_LABEL_KINDS = ("preferred", "alternative", "hidden")
_SIGNAL_WORDS = 8
_QUOTED = 4  # words or concepts in one sentence
_LEAST_SUPPORT = 0.05
_NOTABLE = 0.05  # of the words' whole weight

_labels = lru_cache(maxsize=6)(Vocabulary.labels)

Cut = tuple[int | None, float | None]


def explain_at_once(
    inspection: Inspection, concept: int, cut: Cut, wording: Wording, label_language: str
) -> Explanation:
    """Explain a concept of the inspection's only document."""
    model, reading, ranking = inspection.model, inspection.reading, inspection.ranking
    vocabulary, tokens = model.observer.vocabulary, Tokens.of(reading)
    rank = next((int(at) + 1 for at in np.flatnonzero(ranking.concepts == concept)), None)
    score = float(ranking.scores[rank - 1]) if rank else 0.0
    status = _status(bool(model.signals.allowed[concept]), rank, score, cut)

    credits = inspection.credits(0, concept)
    influences = dict(inspection.influences(0, concept))
    weights = inspection.word_weights(0, concept, credits, influences)
    mentions = list(_mentions(inspection, concept, wording))
    named = inspection.mentioned(0, concept) > 0
    support = sorted(
        _support(inspection, concept, wording, label_language), key=lambda link: -link.score
    )
    present = {name: bool(shares.any()) for name, shares in influences.items()}
    present |= {MENTIONS: bool(named.any()), SUPPORT: bool(support)}
    factors = _factors(credits, present, wording) if credits else []

    def quoted(texts: list[str]) -> str:
        distinct = list(dict.fromkeys(" ".join(text.split()) for text in texts))
        return ", ".join(wording.say("quoted", text=text) for text in distinct[:_QUOTED])

    limit, threshold = cut
    summary = [wording.say(status, score=score, rank=rank, limit=limit, threshold=threshold)]
    if mentions:
        forms = quoted([mention.text for mention in mentions])
        sentence = "named" if mentions[1:] else "named_once"
        summary.append(wording.say(sentence, count=len(mentions), forms=forms))
    elif named.any():
        summary.append(wording.say("named_in_field"))
    elif status != "not_candidate":
        summary.append(wording.say("unnamed"))
    if (sponsor := inspection.sponsor(0, concept)) is not None:
        label = quoted([vocabulary.label(sponsor, label_language)])
        summary.append(wording.say("linked", label=label))
    others = tokens.strongest(weights * ~np.isin(tokens.lemmas, tokens.lemmas[named]), _QUOTED)
    least = _NOTABLE * abs(weights * ~named).sum()
    if pointing := [word.text for word in others if word.weight > least]:
        sentence = "pointing" if named.any() else "pointing_alone"
        summary.append(wording.say(sentence, forms=quoted(pointing)))
    if support and any(f.name == SUPPORT and f.contribution > 0 for f in factors):
        summary.append(wording.say("supported", forms=quoted([link.label for link in support])))
    if status != "suggested":
        if factors and factors[-1].contribution < 0:
            summary.append(wording.say("held_down", reason=factors[-1].description))
        if status != "excluded" and _untaught(inspection, concept):
            summary.append(wording.say("untaught"))

    return Explanation(
        uri=vocabulary.uris[concept],
        label=vocabulary.label(concept, label_language),
        notation=vocabulary.notation(concept),
        status=status,
        score=score,
        rank=rank,
        language=wording.language,
        summary=summary,
        mentions=mentions,
        signals=[
            SignalWords(name, wording.factor(name, "name"), words)
            for name, shares in influences.items()
            if (words := tokens.strongest(shares, _SIGNAL_WORDS))
        ],
        support=support,
        factors=factors,
        baseline=credits.baseline if credits else None,
        raw=credits.raw if credits else None,
        scale="log-odds" if model.ranker.forest.logistic else "probability",
        method="instant",
        words=tokens.strongest(weights, MOST_WORDS),
        heat=tokens.heat(weights),
        text=reading.documents[0].text,
    )


def _status(allowed: bool, rank: int | None, score: float, cut: Cut) -> str:
    limit, threshold = cut
    if rank is None:
        return "not_candidate" if allowed else "excluded"
    if score < (threshold or 0):
        return "below_threshold"
    return "below_limit" if rank > (limit or rank) else "suggested"


def _mentions(inspection: Inspection, concept: int, wording: Wording) -> Iterator[LabelMention]:
    vocabulary, matches = inspection.model.observer.vocabulary, inspection.reading.matches
    languages = label_languages(vocabulary, inspection.model.info["languages"])
    columns: Any = matches.patterns
    for mention, at in inspection.reading.places(0, concept):
        language = languages[columns.language[at]]
        label = _labels(vocabulary, language).texts[columns.label[at]]
        kind, how = _LABEL_KINDS[columns.kind[at]], MatchKind(matches.how[at]).name.lower()
        description = wording.say(kind, label=label, how=wording.feature(how, MENTIONS))
        yield LabelMention(*mention, label, kind, language, how, description)


def _factors(credits: Credits, present: dict[str, bool], wording: Wording) -> list[Factor]:
    """From the one that helps most to the one that hinders most."""
    groups: dict[str, list[Feature]] = {}
    for name, added in sorted(credits.contributions.items(), key=lambda item: -abs(item[1])):
        if added:
            group = group_of(name, present)
            feature = Feature(name, wording.feature(name, group), credits.values[name], added)
            groups.setdefault(group, []).append(feature)
    sums = {group: sum(f.contribution for f in features) for group, features in groups.items()}
    factors = []
    for group, added in sorted(sums.items(), key=lambda item: -item[1]):
        side = "for" if added > 0 else "against"
        # A tree may reward the very lack of something, which must not read as its presence.
        if not present.get(group, True):
            side = "absent" if group in (MENTIONS, SUPPORT) else "against"
        factors.append(Factor(group, wording.factor(group, side), added, groups[group]))
    return factors


def _support(
    inspection: Inspection, concept: int, wording: Wording, language: str
) -> Iterator[Support]:
    vocabulary = inspection.model.observer.vocabulary
    likely = inspection.ranking.cut(None, _LEAST_SUPPORT)
    for relation in ("broader", "narrower", "related"):
        linked = likely.where(np.isin(likely.concepts, getattr(vocabulary, relation)[concept]))
        for other, score in zip(linked.concepts.tolist(), linked.scores.tolist(), strict=True):
            label = vocabulary.label(other, language)
            yield Support(vocabulary.uris[other], label, relation, wording.say(relation), score)


def _untaught(inspection: Inspection, concept: int) -> bool:
    model, key = inspection.model, np.array([concept])
    sources = filter(None, (model.signals.own, model.signals.background))
    taught = any(knowledge.usage.at(key).row("subject_share")[0] for knowledge in sources)
    return bool(model.info["trained"]) and not taught
