"""A paired comparison of two runs, as precise as it may be shown."""

import math
from typing import Any

from emphasis_scorer import compare
from emphasis_site import visibility
from emphasis_site.leaderboards.boards import Board
from emphasis_site.leaderboards.runs import Run, results_of


def comparison_of(board: Board, a: Run, b: Run) -> dict[str, Any]:
    """As `emphasis compare --json` gives it. The difference follows from the two scores anyway."""

    def test() -> dict[str, Any]:
        decimals = visibility.comparison_decimals(board.phase.split)
        comparison = compare(*results_of(board, a, b)).as_dict()
        for part in (comparison, *comparison["slices"]):
            if part["interval"]:
                part["interval"] = [round(end, decimals) + 0.0 for end in part["interval"]]
            if part["p_value"]:  # upwards, so that it never becomes 0 or passes a threshold
                part["p_value"] = math.ceil(part["p_value"] * 10**decimals) / 10**decimals
        return comparison

    return board.remember((comparison_of, a.evaluation_id, b.evaluation_id), test)
