"""The file under the cursor, as the proposal would leave it."""

from collections.abc import Sequence

from rich.text import Text
from textual.geometry import Size
from textual.strip import Strip

from ...core.errors import UserError
from ...core.files import FileView
from ...core.text import plain
from ..drawing import TAB, Canvas, line


class Preview(Canvas):
    _lines: Sequence[str] = ()
    _language = ""
    _remark = ""

    def show(self, view: FileView, path: str | None) -> None:
        self._lines, self._remark = (), "Space selects files to send with every message."
        try:
            if path and (file := view.read(path)):
                self._lines, self._language = file.lines, file.language
                self._remark = f"A binary file of {len(file.data):,} bytes." if file.binary else "An empty file."
        except UserError as error:
            self._remark = plain(error.cause)
        self.jump(0)
        self.lay_out()

    def lay_out(self) -> None:
        if self._lines:
            from ..review.passage import Passage

            self._passage = Passage([each[:500] for each in self._lines], self._language, self.palette.dark)
        self.virtual_size = Size(self.columns, len(self._lines))
        self.refresh()

    def row(self, index: int) -> Strip:
        if index >= len(self._lines):
            return line(Text(f" {self._remark}" if index == 0 else "", self.palette.muted), self.columns)
        text = self._passage.text(index)
        text.expand_tabs(TAB)
        return line(Text.assemble((f"{index + 1:>5}  ", self.palette.faint), text), self.columns)
