"""Writing a model's new lines with the file's indentation."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from ..edit import Run
from .document import Document, indent_steps
from .lines import indent
from .match import Match

Sample = tuple[str, str]
"""A line's indentation as quoted, and as it is."""


def is_even(samples: Sequence[Sample]) -> bool:
    """Whether the quote nests its lines as the file does."""
    levels = sorted({(_width(quoted), _width(real)) for quoted, real in samples})
    return all(a[0] < b[0] and a[1] < b[1] for a, b in pairwise(levels))


@dataclass
class Indenter:
    match: Match
    document: Document

    def lines(self, run: Run) -> tuple[str, ...] | None:
        """None if the quote's indentation is too confused to tell how deep they go."""
        if all(quoted == real for quoted, real in self._samples.values()) or self._written_for_the_file(run):
            return run.added
        removed = [self._samples[index] for index in range(run.start, run.end) if index in self._samples]
        solid = [line for line in run.added if line.strip()]
        if [quoted for quoted, _ in removed] == [indent(line) for line in solid]:
            indents = [real for _, real in removed]
        else:
            indents = [self._real(indent(line), run, removed) for line in solid]
        if None in indents:
            return None
        remaining = iter(indents)
        return tuple(f"{next(remaining)}{line.lstrip(' ' + chr(9))}" if line.strip() else "" for line in run.added)

    @cached_property
    def _samples(self) -> dict[int, Sample]:
        old, lines = self.match.patch.old, self.document.lines
        return {i: (indent(old[i]), indent(lines[line])) for i, line in self.match.pairs.items() if old[i].strip()}

    def _written_for_the_file(self, run: Run) -> bool:
        """Whether only the quoted lines are off, and the new ones are right as they stand."""
        first = next((indent(line) for line in run.added if line.strip()), "")
        patch, samples = self.match.patch, self._samples
        if samples.keys() <= patch.removed:
            quoted, real = samples[min(samples)]
            return first == real != quoted and run is patch.runs[0]
        # A diff whose context lines lack their leading space.
        kept = [sample for index, sample in samples.items() if index not in patch.removed]
        gone = [sample for index, sample in samples.items() if index in patch.removed]
        lacks_sign = all(real in (quoted + " ", "") for quoted, real in kept) and all(a == b for a, b in gone)
        return patch.whole_lines and lacks_sign and len(first) % 2 == 0

    def _real(self, quoted: str, run: Run, removed: list[Sample]) -> str | None:
        above = [sample for index, sample in self._samples.items() if index < run.start]
        below = [sample for index, sample in self._samples.items() if index >= run.end]
        for samples in (removed, above[-1:] + below[:1], above + below):
            if alike := {real for given, real in samples if given == quoted}:
                return alike.pop() if len(alike) == 1 else None
        return self._extrapolated(quoted, removed or above[-1:] + below[:1])

    def _extrapolated(self, quoted: str, nearest: list[Sample]) -> str | None:
        samples = list(self._samples.values())
        if not is_even(samples):
            # The first line of a quote often loses its indentation, and says nothing of the others.
            samples = nearest = samples[1:]
            if len({_width(real) - _width(given) for given, real in samples}) != 1:
                return None
        given, real = min(samples or nearest, key=lambda sample: abs(_width(sample[0]) - _width(quoted)))
        their_step, our_unit = self._units(samples)
        levels, spare = divmod(_width(quoted) - _width(given), their_step)
        width = _width(real) + levels * _width(our_unit) + spare
        if width < 0:
            return None
        return "\t" * (width // 4) + " " * (width % 4) if "\t" in our_unit + real else " " * width

    def _units(self, samples: list[Sample]) -> tuple[int, str]:
        """The width of one level in the model's lines, and one level of the file's."""
        unit = self.document.indent_unit or "    "
        patch = self.match.patch
        steps: Counter[str] = indent_steps(patch.old) + indent_steps(patch.new)
        step = min(map(_width, steps), default=_width(unit))
        scaled = len({_width(real) * step - _width(given) * _width(unit) for given, real in samples}) == 1
        levels = {given for given, _ in samples}
        given, real = samples[0]
        in_step = len(levels) > 1 or step < _width(unit) or _width(real) * step == _width(given) * _width(unit)
        return (step, unit) if scaled and in_step else (_width(unit), unit)


def _width(indentation: str) -> int:
    return len(indentation.expandtabs(4))
