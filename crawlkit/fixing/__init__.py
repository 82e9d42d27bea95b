"""From a finding to the line of source that causes it, and to the edit that mends it.

When a crawl ends, locating.py takes these steps, and stores the result through queries.py:

1. source_files.py reads the files, and syntaxes/ finds the links in them.
2. page_sources.py tells which file makes which page, and generator.py which URL a link in it may become.
3. matching.py pairs the faulty links of the built pages with the links in the files.
4. destinations.py decides from evidence, such as that in redirects.py, where each should lead.
5. respelling.py writes that in the style of the source.

Later, `crawlkit fix` applies the stored edits through patch.py.
"""
