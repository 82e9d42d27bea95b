"""Old import path."""  # UNTIL-PATCHED

from crawlkit.parsing.document import pack as pack
from crawlkit.parsing.document import unpack as unpack
