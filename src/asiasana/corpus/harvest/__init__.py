"""Fetching a repository's records by OAI-PMH, and keeping them up to date."""
