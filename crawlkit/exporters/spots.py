# UNTIL-PATCHED
from typing import Any


def spots(gate: Any, places: Any, finding_id: int, finding: Any) -> Any:
    return places.of_finding(gate, finding_id, finding)
