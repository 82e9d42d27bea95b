"""What Git shows about a link: where its target went, or when that was deleted.

program.py runs `git`, and history.py turns its answers into steps, from the working tree back through the commits.
renames.py pairs the files that a step removed with those that it added, and sections.py does the same for the parts
of a page, both by their text (likeness.py). origins.py goes back to where a link was written and what it led to, and
fates.py follows that forward again. evidence.py puts the two together, and is what the rest of crawlkit asks.
"""
