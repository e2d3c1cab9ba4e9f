"""New content for an existing file, which may turn out to be only a part of it."""

from itertools import groupby

from ..edit import Write, bare_lines
from ..outcome import AlreadyApplied, Unplaced
from .document import BLANK, Cut, Document
from .lines import defined_name, indent, is_ellipsis, is_placeholder, is_telling, loose
from .locate import Placement, Verdict


def locate_whole(edit: Write, document: Document) -> Verdict:
    lines = bare_lines(edit.content.removeprefix("\ufeff"))
    if lines == document.lines:
        return AlreadyApplied(document.file.path)
    if not document.solid:
        return Placement(document.cuts_to(lines))
    if edit.claim == "creates":
        return _refused(edit, document, "The edit creates this file, but it already exists.")
    lost = _lost_share(lines, document)
    gaps = [_is_gap(line, document, shrinks=lost > 0.3 and edit.claim != "replaces") for line in lines]
    if not any(gaps) and (edit.claim == "replaces" or _is_whole(lines, lost, document)):
        return Placement(document.cuts_to(lines))
    cuts = _merged(lines, gaps, document)
    if not cuts:
        return _refused(edit, document, "This is only a part of the file, and its lines do not settle where it goes.")
    return Placement(cuts, "merged snippet")


def resembles(content: str, document: Document) -> bool:
    return _lost_share(bare_lines(content), document) <= 0.5


def _refused(edit: Write, document: Document, reason: str) -> Unplaced:
    hint = "Send the whole file, or an edit that quotes the lines to change."
    return Unplaced(document.file.path, "refused", reason, new=edit.content, hint=hint)


def _is_gap(line: str, document: Document, *, shrinks: bool) -> bool:
    return (is_placeholder(line) or (shrinks and is_ellipsis(line))) and not document.counts[document.encode([line])]


def _lost_share(lines: list[str], document: Document) -> float:
    kept = set(document.encode(lines))
    return sum(code not in kept for code in document.solid) / max(len(document.solid), 1)


def _is_whole(lines: list[str], lost: float, document: Document) -> bool:
    solid = [line for line in lines if line.strip()]
    size = len(document.solid)
    if not solid or len(indent(solid[0])) > len(indent(document.lines[next(document.solid_lines(0))])):
        return False
    if lost > 0.5:
        names = {name for line in document.lines if (name := defined_name(line))}
        keeps_names = 2 * len(names.intersection(map(defined_name, solid))) > len(names) or not names
        return keeps_names and (size <= 3 or len(solid) >= 0.6 * size)
    cuts = document.cuts_to(lines)
    ends = [cut for cut in cuts if cut.start == 0 or next(document.solid_lines(cut.end), None) is None]
    dropped = sum(max(len(document.codes[cut.start : cut.end].replace(BLANK, "")) - len(cut.lines), 0) for cut in ends)
    return dropped <= 2 and dropped * 4 <= size


def _merged(lines: list[str], gaps: list[bool], document: Document) -> list[Cut] | None:
    """Each part between the gaps replaces the passage that begins and ends as it does."""
    parts = [[index for index, _ in group] for gap, group in groupby(enumerate(gaps), lambda g: g[1]) if not gap]
    cuts: list[Cut] = []
    floor = 0
    for indexes in parts:
        solid = [index for index in indexes if lines[index].strip()]
        if not solid:
            continue
        part = lines[solid[0] : solid[-1] + 1]
        opens, closes = any(gaps) and indexes[0] == 0, any(gaps) and indexes[-1] == len(lines) - 1
        gap_below = lines[indexes[-1] + 1] if indexes[-1] + 1 < len(lines) else ""
        if closes and _is_new(part, document):
            size = len(document.lines)
            return [*cuts, Cut(size, size, tuple(lines[indexes[0] :]))]
        start = _start(part, document, floor)
        if opens and (start is None or document.rank_at(start)):
            start = 0 if start is None and document.solid[0] in document.encode(part) else start
        end = None if start is None else _end(part, document, start, gap_below, closes=closes)
        if start is None or end is None or _drops_code(part, document.lines[start:end]):
            return None
        cuts += document.cuts_to(part, start, end)
        floor = end
    return cuts


def _is_new(part: list[str], document: Document) -> bool:
    """Top-level definitions, none of which the file has."""
    names = {name for line in part if (name := defined_name(line))}
    return bool(names) and not indent(part[0]) and names.isdisjoint(map(defined_name, document.lines))


def _start(part: list[str], document: Document, floor: int) -> int | None:
    passage = document.encode(part).replace(BLANK, "")
    lines = [line for line in range(floor, len(document.lines)) if document.lines[line].rstrip() == part[0].rstrip()]
    for length in range(2, min(len(passage), 8) + 1):
        if len(lines) > 1:
            lines = [line for line in lines if document.solid.startswith(passage[:length], document.rank_at(line))]
    return lines[0] if len(lines) == 1 else None


def _end(part: list[str], document: Document, start: int, gap_below: str, *, closes: bool) -> int | None:
    solid = [line for line in part if line.strip()]
    reach = range(start, min(start + 3 * len(part) + 20, len(document.lines)))
    same = [line + 1 for line in reach if document.lines[line].rstrip() == solid[-1].rstrip()]
    if len(same) == 1 and is_telling(solid[-1]) and sum(loose(line) == loose(solid[-1]) for line in solid) == 1:
        return same[0]
    depth = min(len(indent(line)) for line in solid)
    heads = [line for line in solid if len(indent(line)) == depth and not _closes_block(line)]
    if heads and defined_name(heads[-1]) and len(indent(gap_below)) <= depth and heads[-1] is not solid[-1]:
        found = [line for line in reach if defined_name(document.lines[line]) == defined_name(heads[-1])]
        return _block_end(found[0], document) if len(found) == 1 else None
    last = next(document.solid_lines(len(document.lines) - 1, -1)) + 1
    if closes and last in same:
        return last
    passage = document.encode(solid[-3:])
    same = [end for end in same if document.solid.endswith(passage, 0, document.rank_at(end))]
    return same[0] if len(same) == 1 else None


def _closes_block(line: str) -> bool:
    return line.strip()[0] in ")]}{" or line.strip() == "end"


def _block_end(head: int, document: Document) -> int:
    depth, end = len(indent(document.lines[head])), head + 1
    for line in document.solid_lines(head + 1):
        text = document.lines[line]
        if len(indent(text)) < depth or (len(indent(text)) == depth and not _closes_block(text)):
            break
        end = line + 1
    return end


def _drops_code(part: list[str], replaced: list[str]) -> bool:
    """A part that skips a definition, or most of a passage, left it out rather than deleted it."""
    names = set(map(defined_name, part))
    return any(defined_name(line) not in {None, *names} for line in replaced) or len(replaced) > 2 * len(part) + 3
