# Both check every file, since a rename or a deletion breaks links in files that the commit does not touch.
- id: crawlkit
  name: crawlkit
  description: Check the links in Markdown and HTML files
  entry: crawlkit check .
  language: python
  pass_filenames: false
  always_run: true
- id: crawlkit-fix
  name: crawlkit --fix
  description: Check the links in Markdown and HTML files, and mend those that a rename has broken
  entry: crawlkit check . --fix
  language: python
  pass_filenames: false
  always_run: true
