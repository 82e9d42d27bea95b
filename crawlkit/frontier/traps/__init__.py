"""Ending endless sites by what they yield. docs/traps.md gives the rule."""
