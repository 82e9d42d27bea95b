from crawlkit.store.scratch import in_order as in_order  # UNTIL-PATCHED
