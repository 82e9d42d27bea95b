"""Answering requests from a built site on disk."""
