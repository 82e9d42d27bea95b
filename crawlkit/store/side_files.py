# UNTIL-PATCHED: the whole file
from crawlkit.store.reader import SideFile, side_file, side_files
from crawlkit.store.writer import SideFileWriter as SideFiles

__all__ = ["SideFile", "SideFiles", "side_file", "side_files"]
