"""The sitemap that is written: which pages belong in it, and replacing the published one on evidence."""
