"""What it costs to know the kinds, which the options and `--help` need."""

import subprocess
import sys

PROGRAM = "import sys; before = set(sys.modules); import crawlkit.checks.kinds; print(*set(sys.modules) - before)"


def test_loading_the_kinds_imports_no_heavy_library():
    modules = subprocess.check_output([sys.executable, "-c", PROGRAM], text=True).split()
    packages = {name.partition(".")[0] for name in modules if not name.startswith("_")}
    assert packages - sys.stdlib_module_names <= {"crawlkit", "ada_url", "orjson"}
