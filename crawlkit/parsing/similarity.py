"""Old import path."""  # UNTIL-PATCHED

from crawlkit.parsing.not_found import claims_not_found as claims_not_found
from crawlkit.parsing.not_found import fingerprint as fingerprint
from crawlkit.parsing.not_found import same_page as same_page
