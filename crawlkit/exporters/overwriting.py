# UNTIL-PATCHED
from crawlkit.core.outputs import names_in_out, protect_inputs
from crawlkit.sitemap.folder import sitemap_files

__all__ = ["names_in_out", "protect_inputs", "sitemap_files"]
