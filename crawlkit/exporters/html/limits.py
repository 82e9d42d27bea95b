"""How much a report holds. These bound its size, its opening time and the memory of its writer."""

ROWS = 150_000
ROW_BYTES = 24_000_000  # of URLs, titles and errors
LINKS = 2_000_000
FINDINGS = 50_000
FINDING_BYTES = 10_000_000  # with their places
FINDINGS_OF_EVERY_TASK = 50  # shown even when earlier tasks have taken all the room
REFERRERS = 1_000_000  # a template's take almost no bytes, but the browser holds each
FEWEST_REFERRERS = 3  # of each finding, however many findings there are
FIXED = 5000
NOTICES = 200
LONGEST_TEXT = 300  # characters of a title, an error or a link's text
