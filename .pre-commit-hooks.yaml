- id: crawlkit
  name: crawlkit
  description: Check the links in Markdown files
  entry: crawlkit check
  language: python
  types: [markdown]
  require_serial: true
