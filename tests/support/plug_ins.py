"""Installing a plug-in for one test."""

import re
import tomllib
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def examples(page, language="python"):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)


def install(site, group, name, target, source):
    """As pip would, into a folder that then has to be put on the path."""
    module = target.partition(":")[0]
    info = site / f"{module}-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {module}\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[{group}]\n{name} = {target}\n")
    (site / f"{module}.py").write_text(source)
    return site


def install_example(site, page):
    [declared] = [text for text in examples(page, "toml") if "entry-points" in text]
    [(group, points)] = tomllib.loads(declared)["project"]["entry-points"].items()
    [source] = examples(page)
    return install(site, group, *points.popitem(), source)
