"""Signals that suggest concepts which the text need not name, from its TF×IDF vector."""
