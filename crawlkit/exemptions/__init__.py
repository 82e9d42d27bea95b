"""What keeps a finding from failing a build: a baseline, an ignore rule, or the grace of an external link."""
