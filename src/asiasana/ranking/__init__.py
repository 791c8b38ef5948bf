"""Rankers: trees that turn a candidate's features into a probability."""
