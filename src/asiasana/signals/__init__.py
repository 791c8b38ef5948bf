"""Signals propose candidate concepts and describe them with named features."""
