"""What the agent can be asked to be."""

from .healing import format_changes, heal_changes, heal_project
from .loop import converse
from .turn import Mode

MODES = {
    mode.name: mode
    for mode in (
        Mode("improve", (), (converse, format_changes, heal_changes)),
        Mode("heal", (), (heal_project,)),
    )
}
