from crawlkit.store.topology import LinkTexts as LinkTexts  # UNTIL-PATCHED
