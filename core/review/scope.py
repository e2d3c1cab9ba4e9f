"""The allow-list of paths that the model may change."""

from collections.abc import Sequence
from dataclasses import replace

from ..edits import Staging, Unplaced
from ..files.globs import glob_matcher


def is_allowed(path: str, globs: Sequence[str]) -> bool:
    """No globs allow everything. A folder's name allows what is in it."""
    return not globs or any(glob_matcher(glob)(path) or path.startswith(f"{glob}/") for glob in globs)


def confined(staging: Staging, globs: Sequence[str]) -> Staging:
    """With the changes to other paths refused. A move needs both of its ends."""
    outside = [path for path in staging.files if not is_allowed(path, globs)]
    if not outside:
        return staging
    dropped = {*outside, *(end for ends in staging.renames.items() if set(ends) & set(outside) for end in ends)}
    hint = f"Only these may be changed: {', '.join(globs)}."
    refusals = (Unplaced(path, "refused", f"{path} is outside the allowed paths.", hint=hint) for path in outside)
    return replace(
        staging,
        files={path: file for path, file in staging.files.items() if path not in dropped},
        renames={new: old for new, old in staging.renames.items() if new not in dropped},
        placed=tuple(each for each in staging.placed if each.path not in dropped),
        unplaced=(*staging.unplaced, *refusals),
    )
