"""Which findings fail a build: ignore rules, baselines, the grace of external links, and the exit code."""
