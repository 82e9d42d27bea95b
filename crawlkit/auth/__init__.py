"""Crawling with credentials: who may see them, which links may be followed, and the session."""
