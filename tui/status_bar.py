"""The bottom line: the model and its use, and the keys of the pane in hand."""

from typing import TYPE_CHECKING

from rich.text import Text
from textual.strip import Strip
from textual.widget import Widget

from ..core.text import count, plain
from .drawing import line
from .keys import key_for
from .palette import palette_of

if TYPE_CHECKING:
    from ..core.workbench import Workbench


class StatusBar(Widget):
    bench: "Workbench | None" = None
    hints: tuple[tuple[str, str], ...] = ()
    _shown: tuple[str, ...] = ()

    def update(self) -> None:
        """Most events change nothing here."""
        if tuple(self._facts()) != self._shown:
            self.refresh()

    def render_line(self, y: int) -> Strip:
        palette, width = palette_of(self.app.theme), self.size.width  # pyright: ignore[reportUnknownMemberType]
        hints = [
            Text.assemble((key_for(action), palette.primary), (f" {word} ", palette.muted))
            for action, word in (*self.hints, ("help", "help"))
        ]
        while len(hints) > 1 and sum(hint.cell_len + 1 for hint in hints) > width - 12:
            del hints[-2]
        keys = Text(" ").join(hints)
        self._shown = tuple(self._facts())
        facts = line(Text(f" {' · '.join(self._shown)}", palette.muted), width - keys.cell_len - 1)
        return Strip.join([facts, line(Text(" ") + keys, keys.cell_len + 1)]).apply_style(self.rich_style)

    def _facts(self) -> list[str]:
        if self.bench is None:
            return []
        from ..core.session.narration import dollars, thousands

        state, model = self.bench.session.state, self.bench.settings.model
        facts = [plain(model).rpartition("/")[2] if model else "no model: /model"]
        sandbox = self.bench.sandbox
        runner = sandbox.runner.name if sandbox.runner else self.bench.settings.sandbox
        if runner == "none":
            facts.insert(0, "NO SANDBOX")
        elif runner != "auto":
            facts.append(runner)
        if jobs := sum(run.purpose == "job" for run in sandbox.running.values()):
            facts.append(count(jobs, "job"))
        if state.context_tokens:
            window = f" of {thousands(state.context_window)}" if state.context_window else ""
            facts.append(f"{thousands(state.context_tokens)}{window} tokens")
        if state.usage.cost:
            facts.append(dollars(state.usage.cost))
        return facts
