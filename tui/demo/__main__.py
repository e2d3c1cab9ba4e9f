"""How the workbench starts the tour: in a process of its own, since the tour has its own settings."""

import sys

from .tour import run_tour

sys.exit(run_tour())
