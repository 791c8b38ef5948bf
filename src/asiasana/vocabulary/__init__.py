"""Controlled vocabularies: read from RDF or tables, compiled once, and held in arrays."""

from asiasana.vocabulary.compiled import Repair, VocabularySummary
from asiasana.vocabulary.labels import Labels
from asiasana.vocabulary.links import Links
from asiasana.vocabulary.vocabulary import Source, Vocabulary

__all__ = ["Labels", "Links", "Repair", "Source", "Vocabulary", "VocabularySummary"]
