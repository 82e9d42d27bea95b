"""Old import path."""  # UNTIL-PATCHED

from crawlkit.parsing.reader import Reader as Reader
from crawlkit.parsing.reader import Received as Received
from crawlkit.parsing.reader import Scripted as Scripted
