"""crawl.db: its schema, its writer, and the queries that several features share.

`opening` makes or opens a `Database`. While crawling, `writer` fills a `batch`, and the queue holds each `queued_url`.
`reader` reads that record back, and `results` what the checks made of it. `topology` has its links as arrays, from
which `walk` gives depths and `link_graph` scores. `scratch` holds what may outgrow memory.
"""
