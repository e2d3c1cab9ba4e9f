"""Results as a table, or as JSON."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from attempt import Result

Row = dict[str, Any]

_COUNTS = ("edits_placed", "edits_unplaced", "heals_tried", "heals_succeeded")
_SANDBOX_LIMITS = ("time", "cpu", "memory", "processes", "output", "other")
_LINE = "{:<16}{:>8}{:>8}{:>10}{:>8}{:>8}{:>10}{:>9}  {}"

HEADING = _LINE.format("Task", "Solved", "Placed", "Unplaced", "Heals", "Limits", "Cost", "Time", "").rstrip()


def total(results: Sequence[Result]) -> Row:
    costs = [each.stats["cost"] for each in results]
    limits = sum((Counter(each.stats["limits"]) for each in results), Counter[str]())
    return {
        "tasks": len(results),
        "solved": sum(each.solved for each in results),
        **{name: sum(each.stats[name] for each in results) for name in _COUNTS},
        "limits": {name: times for name, times in limits.items() if name in _SANDBOX_LIMITS},
        "cost": None if None in costs else round(sum(costs), 6),
        "seconds": round(sum(each.seconds for each in results), 1),
    }


def row(result: Result) -> Row:
    figures = {name: value for name, value in total([result]).items() if name != "tasks"}
    return {"task": result.task, **figures, "solved": result.solved, "note": result.note}


def line(row: Row) -> str:
    return _LINE.format(
        row.get("task", "In all"),
        f"{row['solved']} of {row['tasks']}" if "tasks" in row else "yes" if row["solved"] else "no",
        row["edits_placed"],
        row["edits_unplaced"],
        f"{row['heals_succeeded']} of {row['heals_tried']}",
        sum(row["limits"].values()),
        "unknown" if row["cost"] is None else f"${row['cost']:.4f}",
        f"{row['seconds']:.1f} s",
        row.get("note", ""),
    ).rstrip()
