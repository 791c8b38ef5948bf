"""Keyphrases in the text's own words, with no vocabulary."""

from asiasana.keyphrases.extractor import METHODS, KeyphraseExtractor

__all__ = ["METHODS", "KeyphraseExtractor"]
