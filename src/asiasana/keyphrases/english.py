"""English word classes with no tagger: from the lists in english.toml, endings and neighbours."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from asiasana.keyphrases.grammar import Columns, Grammar, Tag, before, neighbours
from asiasana.text.reading import Reading, WordClass
from asiasana.text.words import STOP

# What may be a verb, as the code of its inflection.
_NEVER, _STEM, _THIRD_PERSON, _GERUND = range(4)
_ENDINGS = (
    (re.compile(r".{3,}(?<![pba])ly|.+ably|.+ibly"), Tag.VAGUE),
    (re.compile(r".*[aeiouy].*(?<!e)ed|.+-(driven|known|built|made)"), Tag.PARTICIPLE),
    (re.compile(r".*[aeiouy].*ing"), Tag.GERUND),
    (re.compile(r".{2,}(ous|ful|less|ical|ional|ible|ular|-like|-free)|.{4,}able"), Tag.ADJECTIVE),
)


class English(Grammar):
    longest = 5
    nested = False
    phrase_weight = 10

    def classify(self, form: str, reading: Reading) -> tuple[Tag, bool, int]:
        word = form.lower()
        tags, verbs, nouns_too = _lists()
        plural = word.endswith("s") and not word.endswith(("ss", "us", "is", "'s", "’s", "ics"))
        if not reading.lemma or form.endswith("-"):
            return Tag.FUNCTION, False, _NEVER
        if reading.word_class == WordClass.NUMBER:
            return Tag.NUMBER, False, _NEVER
        if form[1:].isupper() and form.isalpha() and (len(form) == 2 or word not in tags):
            return Tag.NAME, False, _NEVER  # "IT" and "US" are no pronouns
        if word in tags:
            return tags[word], plural, _NEVER
        tag = next((tag for ending, tag in _ENDINGS if ending.fullmatch(word)), Tag.NOUN)
        if word in verbs and tag != Tag.PARTICIPLE:
            return Tag.VERB, False, _NEVER
        code = _GERUND if tag == Tag.GERUND else _THIRD_PERSON if plural else _STEM
        return tag, plural, code if word in verbs or word in nouns_too else _NEVER

    def in_context(self, words: Columns, joined: np.ndarray) -> np.ndarray:
        tags, inflection = words.tag.copy(), words.inflection
        left, right = neighbours(tags, joined)
        after_noun, after_plural = left <= Tag.GERUND, joined & (before(words.plural) > 0)
        listed, participle = inflection != _NEVER, tags == Tag.PARTICIPLE
        verb = (
            (left == Tag.BEFORE_VERB)
            | (right == Tag.DETERMINER)
            | (left == Tag.TO) & (inflection == _STEM) & ~participle
            | after_noun & after_plural & listed
            | after_noun & (inflection == _THIRD_PERSON) & (right <= Tag.VAGUE)
            | (tags == Tag.GERUND) & listed & (left >= Tag.PREPOSITION) & (right <= Tag.VAGUE)
            | (tags == Tag.GERUND) & (left == Tag.AUXILIARY)
            | participle & ((left == Tag.AUXILIARY) | (right > Tag.PARTICIPLE))
            | participle & listed & (left != Tag.ADJECTIVE)
        )
        tags[verb & (tags <= Tag.PARTICIPLE) & (tags != Tag.NAME)] = Tag.VERB
        return tags

    def continues(self, words: Columns, tags: np.ndarray) -> np.ndarray:
        # Only a phrase's last noun is a plural.
        return super().continues(words, tags) & (before(words.plural) == 0)

    def base_form(self, forms: Sequence[str], head: int, gap: int) -> str:
        phrase = " ".join(forms)
        return phrase.lower() if gap >= STOP and phrase[1:].islower() else phrase


def closed_classes() -> set[str]:
    return {word for word, tag in _lists()[0].items() if tag >= Tag.DETERMINER}


@cache
def _lists() -> tuple[dict[str, Tag], set[str], set[str]]:
    """Words of a known tag; the forms of verbs; and those of verbs that are nouns too."""
    lists = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    tags = {w: Tag[name.upper()] for name, words in lists["tags"].items() for w in words.split()}
    verbs, nouns_too = (
        {form for verb in lists[name].split() for form in _conjugated(verb)}
        for name in ("verbs", "verbs_and_nouns")
    )
    return tags, verbs, nouns_too


def _conjugated(verb: str) -> list[str]:
    """The regular forms, with some that no text has."""
    stems = [verb, verb.removesuffix("e"), verb + verb[-1], re.sub("y$", "i", verb)]
    return [verb, verb + "s", *(stem + end for stem in stems for end in ("es", "ed", "ing"))]
