"""Settings, layered from flags, the environment, the project and the user."""

from .load import Loaded, load_settings, save_user_settings
from .schema import Settings

__all__ = ["Loaded", "Settings", "load_settings", "save_user_settings"]
