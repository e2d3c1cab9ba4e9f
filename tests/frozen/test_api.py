"""Every public name, with its signature. api.txt may gain lines; a line may change only to allow more."""

import dataclasses
import inspect
import re
import types
import typing
from functools import cached_property
from pathlib import Path

from agent_tui import api
from agent_tui.api import plugins
from support.plug_ins import DOCS

FROZEN = Path(__file__).with_name("api.txt")
EXPORTED = {name: (module, getattr(module, name)) for module in (api, plugins) for name in module.__all__}


def documented():
    """The manual's names, each with the parameters that it shows, or None if it shows it without brackets."""
    names, owner = {}, ""
    for cell in re.findall(r"^\| (`.*?) \|", (DOCS / "python-api.md").read_text(), re.M):
        for name, member, call in re.findall(r"`(\w*)(\.\w+)?(\(.*?\))?`", cell):
            owner = name or owner
            names.setdefault(owner, None)
            names[owner + member] = re.findall(r"\w+", call) if call else None
    return names


def spelt(kind):
    """The same in every version of Python, and without the internal modules' names."""
    origin, inner = typing.get_origin(kind), typing.get_args(kind)
    if origin in (typing.Union, types.UnionType):
        return " | ".join(map(spelt, inner))
    if origin or isinstance(kind, list):
        return f"{spelt(origin) if origin else ''}[{', '.join(map(spelt, inner or kind))}]"
    return "..." if kind is ... else "None" if kind is type(None) else getattr(kind, "__name__", repr(kind))


def signature(function, shown):
    """A constructor's further parameters are internal, and so must be optional."""
    hints = typing.get_type_hints(function.__init__ if inspect.isclass(function) else function)
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    public, further = parameters[: len(shown)], parameters[len(shown) :]
    assert [each.name for each in public] == shown, f"The manual gives other parameters for {function}"
    assert all(inspect.isclass(function) and each.default is not each.empty for each in further), function

    def one(each):
        mark = {each.VAR_POSITIONAL: "*", each.KEYWORD_ONLY: "keyword "}.get(each.kind, "")
        default = "" if each.default is each.empty else " = ..." if callable(each.default) else f" = {each.default!r}"
        return f"{mark}{each.name}: {spelt(hints[each.name])}{default}"

    gives = "" if inspect.isclass(function) else f" -> {spelt(hints['return'])}"
    return f"({', '.join(map(one, public))}){gives}{' (async)' * inspect.iscoroutinefunction(function)}"


def described(name, shown):
    top, _, member = name.partition(".")
    module, thing = EXPORTED[top]
    if shown is not None:
        details = signature(getattr(thing, member) if member else thing, shown)
    elif not member:
        details = ""
    elif isinstance(found := getattr(thing, member, None), property | cached_property):
        details = f": {spelt(typing.get_type_hints(getattr(found, 'fget', None) or found.func)['return'])}"
    elif dataclasses.is_dataclass(thing):
        details = f": {spelt(typing.get_type_hints(thing)[member])}"
    else:
        details = f": {spelt(type(getattr(thing('A cause.'), member)))}"
    bases = [] if member else getattr(thing, "__mro__", ())[1:]
    kinds = "".join(f" < {base.__name__}" for base in bases if base.__name__ in ("Exception", "Mapping", *EXPORTED))
    return f"{module.__name__}.{name}{details}{kinds}"


def test_what_the_manual_lists_is_as_it_was_frozen():
    assert sorted(described(*each) for each in documented().items()) == FROZEN.read_text().splitlines()


def test_the_manual_lists_every_name_and_all_of_our_facades():
    members = {
        f"{name}.{member}"
        for name, (_, thing) in EXPORTED.items()
        if inspect.isclass(thing) and thing.__module__.startswith(api.__name__)
        for member in (*vars(thing), *typing.get_type_hints(thing))
        if not member.startswith("_")
    }
    assert EXPORTED.keys() | members <= documented().keys()
