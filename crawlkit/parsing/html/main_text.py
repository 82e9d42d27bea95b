"""Old import path."""  # UNTIL-PATCHED

from crawlkit.parsing.main_text import count_words as count_words
from crawlkit.parsing.main_text import main_text as main_text
