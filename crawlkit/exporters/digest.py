# UNTIL-PATCHED
from crawlkit.exporters.escaping import code
from crawlkit.exporters.markdown import ITEMS_SHOWN, Digest, finding_item

__all__ = ["ITEMS_SHOWN", "Digest", "code", "finding_item"]
