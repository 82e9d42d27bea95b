"""Old import path."""  # UNTIL-PATCHED

from crawlkit.urls.rules import AcceptRules as AcceptRules
