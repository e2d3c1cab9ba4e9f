"""Settings, layered from flags, the environment, the project and the user."""

from .schema import Settings

__all__ = ["Settings"]
