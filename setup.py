"""For scrapyd-deploy, which writes a setup.py into any project that has none. pyproject.toml holds the settings."""

from setuptools import setup

setup()
