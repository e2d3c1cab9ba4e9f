import os
import shutil

import pytest


def require(program):
    """The path of a program that the test needs. Without it a user's run skips and CI fails."""
    return shutil.which(program) or lacking(program)


def lacking(program):
    stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    stop(f"{program} is not installed")
