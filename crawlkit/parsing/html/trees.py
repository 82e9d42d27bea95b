"""Old import path."""  # UNTIL-PATCHED

from crawlkit.parsing.trees import parse as parse
