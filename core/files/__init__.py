"""Files as values, and the project they are read from."""

from .file import File, FilesDict
from .project import FileRefused, FileView, Project

__all__ = ["File", "FileRefused", "FileView", "FilesDict", "Project"]
