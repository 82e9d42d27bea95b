"""Processes on this machine that read pages, so that a crawl uses more than one core. They need no server."""
