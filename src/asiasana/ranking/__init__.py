"""Stages: from candidates with features to probabilities."""
