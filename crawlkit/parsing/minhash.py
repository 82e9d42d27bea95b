"""Old import path."""  # UNTIL-PATCHED

from crawlkit.parsing.near_duplicates import near_duplicates as near_duplicates
from crawlkit.parsing.near_duplicates import text_signature

signature = text_signature
