from crawlkit.terminal.console import Tally as Tally  # UNTIL-PATCHED
