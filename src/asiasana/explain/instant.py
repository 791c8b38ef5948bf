"""The explanation that is read off the model itself."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from asiasana.explain.explanation import (
    Explanation,
    Factor,
    FeatureCredit,
    LabelMention,
    SignalWords,
    Support,
)
from asiasana.explain.reasons import Credit, Reasons
from asiasana.explain.tokens import Tokens
from asiasana.explain.wording import Wording
from asiasana.ranking.stage import Cut
from asiasana.signals.batch import Batch
from asiasana.signals.features import Group
from asiasana.signals.lexical import MENTIONS, mentioned
from asiasana.signals.links import LinkedConcepts
from asiasana.signals.matching import MatchKind
from asiasana.signals.ontology import SUPPORT
from asiasana.signals.patterns import label_languages
from asiasana.signals.usage import USAGE, Usage
from asiasana.vocabulary import Vocabulary

MOST_WORDS = 20
_LABEL_KINDS = ("preferred", "alternative", "hidden")
_SIGNAL_WORDS = 8
_QUOTED = 4  # words or concepts in one sentence
_LEAST_SUPPORT = 0.05
_NOTABLE = 0.05  # of the words' whole weight

_labels = lru_cache(maxsize=6)(Vocabulary.labels)


def explain_at_once(
    reasons: Reasons, cut: Cut, wording: Wording, label_language: str
) -> Explanation:
    """Explain a concept of a trace's only document."""
    model, concept, ranking = reasons.model, reasons.concept, reasons.trace.ranking
    evidence, vocabulary = reasons.trace.evidence, model.reader.vocabulary
    assert evidence is not None
    batch = evidence.batch
    rank = next((int(at) + 1 for at in np.flatnonzero(ranking.concepts == concept)), None)
    score = float(ranking.scores[rank - 1]) if rank else 0.0
    status = _status(reasons, rank, score, cut)

    tokens, weights = Tokens.of(batch), reasons.word_weights()
    mentions = list(_mentions(reasons, batch, wording))
    named = mentioned(batch, 0, concept) > 0
    support = sorted(_support(reasons, wording, label_language), key=lambda link: -link.score)
    present = {group: bool(shares.any()) for group, shares in reasons.words.items()}
    present |= {MENTIONS: bool(named.any()), SUPPORT: bool(support)}
    present[USAGE] = not _untaught(reasons)
    factors = _factors(reasons.credits, present, wording)

    def quoted(texts: list[str]) -> str:
        distinct = list(dict.fromkeys(" ".join(text.split()) for text in texts))
        return ", ".join(wording.say("quoted", text=text) for text in distinct[:_QUOTED])

    limit, threshold = cut
    verdict: dict[str, Any] = {"score": score, "rank": rank, "limit": limit, "threshold": threshold}
    if status == "below_threshold":
        # With as many digits as it takes to tell the two apart.
        digits = next((n for n in range(2, 6) if f"{score:.{n}f}" != f"{threshold:.{n}f}"), 6)
        shown = {"score": score, "threshold": threshold or 0}
        verdict |= {name: wording.number(value, f".{digits}f") for name, value in shown.items()}
    if reasons.dropped_by:
        verdict["reason"] = wording.phrase(reasons.dropped_by.group.hinders)
    summary = [wording.say(status, **verdict)]
    if mentions:
        forms = quoted([mention.text for mention in mentions])
        sentence = "named" if mentions[1:] else "named_once"
        summary.append(wording.say(sentence, count=len(mentions), forms=forms))
    elif named.any():
        summary.append(wording.say("named_in_field"))
    elif status != "not_candidate":
        summary.append(wording.say("unnamed"))
    links = next((own for own in model.signals if isinstance(own, LinkedConcepts)), None)
    if links and (sponsor := links.sponsor(evidence, 0, concept)) is not None:
        label = quoted([vocabulary.label(sponsor, label_language)])
        summary.append(wording.say("linked", label=label))
    others = tokens.strongest(weights * ~np.isin(tokens.lemmas, tokens.lemmas[named]), _QUOTED)
    least = _NOTABLE * abs(weights * ~named).sum()
    if pointing := [word.text for word in others if word.weight > least]:
        sentence = "pointing" if named.any() else "pointing_alone"
        summary.append(wording.say(sentence, forms=quoted(pointing)))
    if support and any(f.name == SUPPORT.name and f.contribution > 0 for f in factors):
        summary.append(wording.say("supported", forms=quoted([link.label for link in support])))
    if status != "suggested":
        if factors and factors[-1].contribution < 0:
            summary.append(wording.say("held_down", reason=factors[-1].description))
        if status != "excluded" and _untaught(reasons):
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
            SignalWords(group.name, wording.title(group), words)
            for group, shares in reasons.words.items()
            if group.title and (words := tokens.strongest(shares, _SIGNAL_WORDS))
        ],
        support=support,
        factors=factors,
        baseline=reasons.baseline,
        raw=reasons.raw,
        scale="log-odds" if reasons.in_log_odds else "probability",
        method="instant",
        words=tokens.strongest(weights, MOST_WORDS),
        heat=tokens.heat(weights),
        text=batch.documents[0].text,
    )


def _status(reasons: Reasons, rank: int | None, score: float, cut: Cut) -> str:
    limit, threshold = cut
    if rank is None and reasons.dropped_by:
        return "dropped"
    if rank is None:
        return "not_candidate" if reasons.model.allowed[reasons.concept] else "excluded"
    if score < (threshold or 0):
        return "below_threshold"
    return "below_limit" if rank > (limit or rank) else "suggested"


def _mentions(reasons: Reasons, batch: Batch, wording: Wording) -> Iterator[LabelMention]:
    vocabulary, matches = reasons.model.reader.vocabulary, batch.matches
    languages = label_languages(vocabulary, reasons.model.reader.languages)
    columns: Any = matches.patterns
    for mention, at in batch.places(0, reasons.concept):
        language = languages[columns.language[at]]
        label = _labels(vocabulary, language).texts[columns.label[at]]
        kind, how = _LABEL_KINDS[columns.kind[at]], MatchKind(matches.how[at]).name.lower()
        description = wording.say(kind, label=label, how=wording.say(how))
        yield LabelMention(*mention, label, kind, language, how, description)


def _factors(credits: list[Credit], present: dict[Group, bool], wording: Wording) -> list[Factor]:
    """From the one that helps most to the one that hinders most."""
    groups: dict[Group, list[FeatureCredit]] = {}
    for feature, value, added in sorted(credits, key=lambda credit: -abs(credit.contribution)):
        if added:
            credit = FeatureCredit(feature.name, wording.feature(feature), value, added)
            groups.setdefault(feature.group, []).append(credit)
    factors = []
    for group, own in groups.items():
        added = sum(credit.contribution for credit in own)
        phrase = group.helps if added > 0 else group.hinders
        # A tree may reward the very lack of something, which must not read as its presence.
        if not present.get(group, True):
            phrase = group.absent or group.hinders
        factors.append(Factor(group.name, wording.phrase(phrase, group.origin), added, own))
    return sorted(factors, key=lambda factor: -factor.contribution)


def _support(reasons: Reasons, wording: Wording, language: str) -> Iterator[Support]:
    vocabulary, concept = reasons.model.reader.vocabulary, reasons.concept
    likely = reasons.trace.ranking.cut(None, _LEAST_SUPPORT)
    for relation in ("broader", "narrower", "related"):
        linked = likely.where(np.isin(likely.concepts, getattr(vocabulary, relation)[concept]))
        for other, score in zip(linked.concepts.tolist(), linked.scores.tolist(), strict=True):
            label = vocabulary.label(other, language)
            yield Support(vocabulary.uris[other], label, relation, wording.say(relation), score)


def _untaught(reasons: Reasons) -> bool:
    usages = [signal for signal in reasons.model.signals if isinstance(signal, Usage)]
    taught = any(usage.of_concepts("subject_share")[reasons.concept] for usage in usages)
    return bool(reasons.model.info["trained"] and usages) and not taught
