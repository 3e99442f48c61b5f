"""What a check says about one cell, and the short list that those remarks are merged into."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from bidaku.fixes import Fix
from bidaku.options import Path, setting_name
from bidaku.study.cells import Cell
from bidaku.study.files.editing import inline
from bidaku.study.settings.check_catalogue import SEVERITY, TITLES, Severity
from bidaku.study.study import Study

_EXAMPLES = 6


@dataclass(frozen=True)
class Remark:
    """Remarks that differ only in their examples and figures become one finding."""

    name: str
    path: Path
    problem: str
    remedy: str = ""
    examples: Collection[str] = ()
    figures: str = ""
    fix: Fix | None = None
    """In place of a `remedy` in words, or besides it. Its paths are the cell's, as `path` is."""


@dataclass(frozen=True)
class Finding:
    name: str
    severity: Severity
    title: str
    message: str
    remedy: str
    figures: Sequence[str]
    """A line for each cell, or for each group of cells that agree."""
    place: str
    """The file and line, where a setting is at the root of it."""
    cells: Sequence[str]
    """The cells or levels that it is about, unless it is about all."""
    accepted: str
    """The study's reason for living with it."""
    path: Path = ()
    """The setting at the root of it, with phases numbered as in the file."""
    fix: Fix | None = None

    def __str__(self) -> str:
        where = f"(In: {'; '.join(self.cells)}.)" if self.cells else ""
        said = [self.place and f"{self.place}:", self.message, where, self.remedy]
        return " ".join(filter(None, [*said, written_out(self.fix) if self.fix else ""]))


def written_out(fix: Fix) -> str:
    """Return a remedy as what to type in the study file."""

    def step(path: Path, value: object) -> str:
        if fix.inserts:
            return f"put `{inline(value)}` before `{setting_name(path)}`"
        group = f" under `{setting_name(path[:-1])}`" * (len(path) > 1)
        if value is None:
            return f"remove `{path[-1]}`{group}"
        return f"write `{path[-1]}: {inline(value)}`{group}"

    return f"{fix.label}: {', and '.join(step(*each) for each in fix.changes.items())}."


def merge(study: Study, remarks: Iterable[tuple[Cell | None, Remark]]) -> list[Finding]:
    """Merge the remarks into findings, gravest first. One with no cell is about the study."""
    groups: dict[tuple[str, str, str], list[tuple[Cell | None, Remark]]] = {}
    for cell, remark in remarks:
        groups.setdefault((remark.name, remark.problem, remark.remedy), []).append((cell, remark))
    findings = [_finding(study, group) for group in groups.values()]
    names, severities = list(SEVERITY), list(TITLES)
    return sorted(
        findings,
        key=lambda f: (severities.index(f.severity), bool(f.accepted), names.index(f.name)),
    )


def span(values: Iterable[float], form: str = ".2f") -> str:
    """Return the lowest and highest, or just the one if they read alike."""
    ordered = sorted(values)
    ends = dict.fromkeys(format(each, form) for each in ordered[:1] + ordered[-1:])
    return (" to " if ordered and ordered[0] < 0 else "–").join(ends).replace("-", "−")


def first_few(examples: Sequence[str]) -> str:
    """Return the first few, and how many more there are."""
    first = ", ".join(each if len(each) < 80 else f"{each:.70}…" for each in examples[:_EXAMPLES])
    return first + f" and {len(examples) - _EXAMPLES:,} more" * (len(examples) > _EXAMPLES)


def _finding(study: Study, group: Sequence[tuple[Cell | None, Remark]]) -> Finding:
    first_cell, first = group[0]
    examples = list(dict.fromkeys(each for _, remark in group for each in remark.examples))
    figures: dict[str, list[Cell]] = {}
    for cell, remark in group:
        if remark.figures:
            figures.setdefault(remark.figures, []).extend([cell] if cell else [])
    lines = (first_cell or study.cells[0]).lines
    paths = (first.path[:length] for length in range(len(first.path), 0, -1))
    line = next((lines.of_path[path] for path in paths if path in lines.of_path), None)
    return Finding(
        name=first.name,
        severity=(severity := SEVERITY[first.name]),
        title=TITLES[severity][first.name],
        message=f"{first.problem}: {first_few(examples)}." if examples else f"{first.problem}.",
        remedy=first.remedy,
        figures=[
            f"{'; '.join(names)}: {text}" if (names := _named(study, cells)) else text
            for text, cells in figures.items()
        ],
        place=f"{lines.file}:{line}" if line else "",
        cells=_named(study, [cell for cell, _ in group if cell]),
        accepted=study.shared.checks.accept.get(first.name, ""),
        path=lines.in_file(first.path),
        fix=lines.fix_in_file(first.fix),
    )


def _named(study: Study, cells: Sequence[Cell]) -> list[str]:
    """Name some of the cells, leaving out each factor that makes no difference to which."""
    labels = list(dict.fromkeys(cell.label for cell in cells))
    if len(labels) in (0, len(study.cells)):
        return []
    factors = kept = list(study.cells[0].levels)
    for factor in factors:
        others = [each for each in kept if each != factor]
        wanted = {_levels(cell, others) for cell in cells}
        if sum(_levels(cell, others) in wanted for cell in study.cells) == len(labels):
            kept = others
    return labels if kept == factors else list(dict.fromkeys(_levels(x, kept) for x in cells))


def _levels(cell: Cell, factors: Sequence[str]) -> str:
    return ", ".join(f"{factor} {cell.levels[factor]}" for factor in factors)
