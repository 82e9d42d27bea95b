"""Old import path."""  # UNTIL-PATCHED

from crawlkit.parsing.headers import header_text as header_text
