"""Old import path."""  # UNTIL-PATCHED

from crawlkit.parsing.headers import http_date as http_date
from crawlkit.parsing.headers import modified_is_clock as modified_is_clock
