# UNTIL-PATCHED: the whole file
from crawlkit.store.results import Results


class Listings(Results):
    findings = Results.numbered_findings  # type: ignore[assignment]
