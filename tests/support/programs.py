import os
import shutil

import pytest


def require(program):
    """The path of a program that the test needs. Without it a user's run skips and CI fails."""
    if found := shutil.which(program):
        return found
    stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    return stop(f"{program} is not installed")
