"""Prompts are the files in prompts/. Each opens with its version, which rises whenever its wording changes."""

from functools import cache
from pathlib import Path

import jinja2


def render(name: str, /, **values: object) -> str:
    return template(name).render(values).strip()


def template(name: str) -> jinja2.Template:
    return _environment().get_template(f"{name}.md")


@cache
def _environment() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("prompts"))
    return jinja2.Environment(loader=loader, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True)
