"""Old import path."""  # UNTIL-PATCHED
