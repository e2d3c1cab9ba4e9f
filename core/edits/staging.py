from collections.abc import Sequence
from dataclasses import replace

from ..errors import UserError
from ..files import File, FileView
from .edit import Delete, Edit, Move, Replace, Write
from .outcome import Candidate, Placed, Staging, Unplaced


def stage(edits: Sequence[Edit], view: FileView, *, focus: Sequence[str] = ()) -> Staging:
    files: dict[str, File | None] = {}
    renames: dict[str, str] = {}
    placed: list[Placed] = []
    unplaced: list[Unplaced] = []
    for edit in edits:
        try:
            path = view.resolve(edit.path)
            file = files[path] if path in files else view.read(path)
            match edit:
                case Write(content=content) | Replace(old="", new=content):
                    files[path] = (file or File(path, b"")).with_text(content)
                case Replace() if file and (edit.every or file.text.count(edit.old) == 1):
                    start = file.text.count("\n", 0, file.text.find(edit.old))
                    files[path] = file.with_text(file.text.replace(edit.old, edit.new))
                    placed.append(Placed(path, start, start + len(edit.new.splitlines()), "exact", False))
                case Delete() if file:
                    files[path] = None
                case Move() if file:
                    to = view.resolve(edit.to)
                    files[path], files[to], renames[to] = None, replace(file, path=to), path
                case _:
                    unplaced.append(Unplaced(path, "missing", "The text to replace is not there exactly once."))
        except UserError as error:
            unplaced.append(Unplaced(edit.path, "refused", error.cause, hint=error.hint))
    return Staging(files, renames, tuple(placed), (), tuple(unplaced))


def place_at(unplaced: Unplaced, candidate: Candidate, view: FileView) -> Staging:
    return stage([Replace(candidate.path, candidate.text, unplaced.new)], view)
