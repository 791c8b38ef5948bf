"""Blind tests: people rate subjects without knowing whether a person or a model gave them."""

from asiasana.evaluation.blind.analysis import BlindAnalysis, analyse
from asiasana.evaluation.blind.creation import create
from asiasana.evaluation.blind.folder import BlindTest, Item, Page
from asiasana.evaluation.blind.scale import Scale

__all__ = ["BlindAnalysis", "BlindTest", "Item", "Page", "Scale", "analyse", "create"]
