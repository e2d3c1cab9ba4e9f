from dataclasses import dataclass


@dataclass(frozen=True)
class Edit:
    path: str


@dataclass(frozen=True)
class Replace(Edit):
    old: str
    new: str
    every: bool = False


@dataclass(frozen=True)
class Write(Edit):
    content: str


@dataclass(frozen=True)
class Delete(Edit):
    pass


@dataclass(frozen=True)
class Move(Edit):
    to: str


def replace_text(path: str, old: str, new: str, *, every: bool = False) -> Edit:
    return Replace(path, old, new, every)


def write_file(path: str, content: str) -> Edit:
    return Write(path, content)


def delete_file(path: str) -> Edit:
    return Delete(path)


def move_file(path: str, to: str) -> Edit:
    return Move(path, to)
