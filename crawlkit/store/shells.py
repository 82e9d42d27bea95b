from crawlkit.store.reader import shells as shells  # UNTIL-PATCHED
